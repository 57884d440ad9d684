import type { AssetFragment, LabelFragment } from "../generated/graphql";
import { paths } from "../shell/paths";
import { Link } from "../shell/router";
import { Tags } from "./Annotation";

const reporters: Partial<Record<AssetFragment["__typename"], string>> = {
  Mapping: "saved with the mapping",
  Exposure: "from dbt",
  Dashboard: "from the BI tool",
  Chart: "from the BI tool",
  BiDataset: "from the BI tool",
  BiQuery: "from the BI tool",
};

function originOf({ origin, pattern, inherited }: LabelFragment, asset: AssetFragment) {
  const origins = {
    ANNOTATION: "set here",
    PATTERN: `from the config file’s pattern “${pattern}”`,
    REPORT: reporters[asset.__typename] ?? "from its producer",
    CONNECTION: "from the connection",
  };
  if (inherited && origin === "ANNOTATION") return "set on its table";
  return origins[origin] + (inherited ? ", for its table" : "");
}

/** An asset's owner and tags, each with where it comes from. */
export function Labels({ asset }: { asset: AssetFragment }) {
  const origins = [...new Set(asset.labels.map((label) => originOf(label, asset)))];
  if (origins.length === 0) return null;
  const group = (origin: string) => {
    const labels = asset.labels.filter((label) => originOf(label, asset) === origin);
    const owner = labels.find(({ kind }) => kind === "OWNER")?.value;
    return (
      <li key={origin}>
        {owner && (
          <>
            Owned by <Link to={paths.search({ owner })}>{owner}</Link>{" "}
          </>
        )}
        <Tags tags={labels.filter(({ kind }) => kind === "TAG").map(({ value }) => value)} />
        <small>{origin}</small>
      </li>
    );
  };
  return (
    <ul className="labels" aria-label="Owner and tags">
      {origins.map(group)}
    </ul>
  );
}
