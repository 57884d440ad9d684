import type { ReactNode } from "react";
import type { AssetRefFragment } from "../generated/graphql";
import { Highlighted } from "../search/Highlighted";
import { paths } from "../shell/paths";
import { Link } from "../shell/router";
import { DataTable } from "../ui/DataTable";
import { Icon } from "../ui/Icon";
import { Section } from "../ui/Page";
import { fullNameOf, kindOf, sourceOf } from "./describe";

export function AssetLink({
  asset,
  name = fullNameOf(asset),
  match = "",
}: {
  asset: AssetRefFragment;
  name?: string;
  match?: string;
}) {
  return (
    <Link to={paths.asset(asset.urn)} className="asset-link">
      <Icon name={asset.__typename} />
      <span>
        <Highlighted text={name} match={match} />
      </span>
    </Link>
  );
}

/** Without a text for when it is empty, an empty list is left out. */
export function AssetList({
  title,
  assets,
  total = assets.length,
  empty,
  about,
  mark,
}: {
  title: string;
  assets: AssetRefFragment[];
  total?: number;
  empty?: string;
  about?: string;
  /** What stands beside a name. */
  mark?: (asset: AssetRefFragment) => ReactNode;
}) {
  if (assets.length === 0 && !empty) return null;
  return (
    <Section
      title={title}
      total={total}
      actions={total > assets.length && <span className="muted">The first {assets.length.toLocaleString("en")}</span>}
    >
      {about && <p className="muted">{about}</p>}
      <DataTable
        bare
        label={title}
        rows={assets}
        empty={empty ?? ""}
        columns={[
          {
            title: "Name",
            width: "1fr",
            cell: (asset) => (
              <>
                <AssetLink asset={asset} /> {mark?.(asset)}
              </>
            ),
          },
          {
            title: "Where",
            width: "fit-content(45%)",
            cell: (asset) => <small>{sourceOf(asset) || kindOf(asset)}</small>,
          },
        ]}
      />
    </Section>
  );
}
