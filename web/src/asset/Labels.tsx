import type { AssetFragment, LabelFragment } from "../generated/graphql";
import { paths } from "../shell/paths";
import { Link } from "../shell/router";
import { Tags } from "./Annotation";

const reporters: Partial<Record<AssetFragment["__typename"], string>> = {
  Mapping: "saved with the mapping",
  Dashboard: "from the BI tool",
  Chart: "from the BI tool",
  BiDataset: "from the BI tool",
  BiQuery: "from the BI tool",
};

function originOf({ origin, pattern, inherited }: LabelFragment, asset: AssetFragment) {
  const origins = {
    ANNOTATION: "set here",
    PATTERN: `from the config file’s pattern ${pattern}`,
    REPORT: reporters[asset.__typename] ?? "from its producer",
    CONNECTION: "from the connection",
  };
  if (inherited && origin === "ANNOTATION") return "set on its table";
  return origins[origin] + (inherited ? ", for its table" : "");
}

/** An asset's owner and tags, each with where it comes from. */
export function Labels({ asset }: { asset: AssetFragment }) {
  const owner = asset.labels.find(({ kind }) => kind === "OWNER");
  const tags = asset.labels.filter(({ kind }) => kind === "TAG");
  const origins = [...new Set(tags.map((tag) => originOf(tag, asset)))];
  if (asset.labels.length === 0) return null;
  return (
    <ul className="labels" aria-label="Owner and tags">
      {owner && (
        <li>
          Owned by <Link to={paths.search({ owner: owner.value })}>{owner.value}</Link>{" "}
          <small>{originOf(owner, asset)}</small>
        </li>
      )}
      {origins.map((origin) => (
        <li key={origin}>
          <Tags tags={tags.filter((tag) => originOf(tag, asset) === origin).map(({ value }) => value)} />
          <small>{origin}</small>
        </li>
      ))}
    </ul>
  );
}
