import type { AssetFragment, AssetRefFragment, HitFragment, TableRefFragment } from "../generated/graphql";
import { label } from "../ui/text";

export type AssetOf<Kind extends AssetFragment["__typename"]> = Extract<AssetFragment, { __typename: Kind }>;

export function tableOf(asset: AssetRefFragment): TableRefFragment | undefined {
  if (asset.__typename === "Field") return asset.table;
  return asset.__typename === "Table" ? asset : undefined;
}

export function fullNameOf(asset: AssetRefFragment) {
  if (asset.__typename === "Routine") return asset.name + asset.signature;
  return "table" in asset ? `${asset.table.name}.${asset.name}` : asset.name;
}

export function kindOf(asset: AssetRefFragment) {
  if (asset.__typename === "BiQuery") return label(asset.purpose);
  if (asset.__typename === "Statement" && asset.account) return `Statement of ${asset.account}`;
  if (asset.__typename !== "Table") return label(asset.__typename);
  return asset.skeleton ? "Skeleton" : label(asset.kind === "UNKNOWN" ? "TABLE" : asset.kind);
}

// Where a BI tool does not show a database's address, its name stands in a host that cannot exist.
const hiddenAddress = /^[^:]+:\/\/(.+)\.invalid(?::\d+)?$/;

/** The connection, the BI tool or the dbt project, or else the namespace that a producer gave. */
export function sourceOf(asset: AssetRefFragment) {
  if (asset.__typename === "Routine" || asset.__typename === "Statement") return asset.connection?.name ?? "";
  if (asset.__typename === "Exposure") return asset.project;
  if ("source" in asset) return asset.source?.name ?? "";
  const table = "table" in asset ? asset.table : tableOf(asset);
  const namespace = table?.namespace?.replace(hiddenAddress, "$1");
  return (asset.__typename === "Job" ? asset.namespace : (table?.connection?.name ?? namespace)) ?? "";
}

/** Such as "View in shop", or "Field of orders in shop". */
export function placeOf(asset: AssetRefFragment) {
  const what = "table" in asset ? `${kindOf(asset)} of ${asset.table.name}` : kindOf(asset);
  return sourceOf(asset) ? `${what} in ${sourceOf(asset)}` : what;
}

export const meaningOf = (hit: HitFragment) =>
  hit.annotation?.description ??
  ("comment" in hit ? hit.comment : null) ??
  ("documentation" in hit ? hit.documentation : null);
