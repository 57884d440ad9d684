import { fullNameOf, sourceOf } from "../asset/describe";
import type { AssetRefFragment, ImpactQuery, ProposedChangeKind } from "../generated/graphql";
import { sentence } from "../ui/sentence";
import { label } from "../ui/text";

export type Findings = ImpactQuery["impact"];
export type Affected = Findings["affected"][number];

/** None where nothing can depend on the asset. */
export function changesOf({ __typename: kind }: AssetRefFragment): ProposedChangeKind[] {
  if (kind === "Field") return ["DROP", "RENAME", "RETYPE"];
  if (kind === "Table" || kind === "Routine") return ["DROP", "RENAME"];
  return ["Job", "Trigger", "BiDataset", "Chart"].includes(kind) ? ["DROP"] : [];
}

/** Such as "Drop orders.total in shop". */
export const titleOfChange = (asset: AssetRefFragment, kind: ProposedChangeKind) =>
  [`${label(kind)} ${fullNameOf(asset)}`, sourceOf(asset)].filter(Boolean).join(" in ");

export const stepsOf = ({ path }: Affected) =>
  path.map((step) => (step.__typename === "Field" ? `${step.table.name}.${step.name}` : step.name));

export const verbs: Record<Affected["reason"], string> = {
  READS: "Reads",
  WRITES: "Writes",
  REFERS: "Refers to",
  CALLS: "Calls",
  COMPUTED_FROM: "Is computed from",
  FOLLOWS: "Follows",
};

/** How it depends on the step before it. */
export const reasonOf = (row: Affected) => `${verbs[row.reason]} ${row.distance > 1 ? stepsOf(row).at(-2) : "it"}`;

/** Every reason for which the list may be short. */
export const gapsOf = ({ gaps, truncated }: Findings) => [
  ...(truncated ? ["More is affected than can be listed"] : []),
  ...gaps.map(sentence),
];

export const unfollowedMeans =
  "It builds SQL from values, and its text names nothing that changes, so what it reads is not known";
