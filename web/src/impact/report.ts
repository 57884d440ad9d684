import { fullNameOf, kindOf, sourceOf } from "../asset/describe";
import type { AssetRefFragment } from "../generated/graphql";
import { sentence } from "../ui/sentence";
import { toCsv } from "./csv";
import { gapsOf, reasonOf, stepsOf, unfollowedMeans, type Findings } from "./describe";

const columns = [
  "Change",
  "Kind",
  "Name",
  "Source",
  "Owner",
  "Distance",
  "Certain",
  "Reason",
  "Silent since",
  "Remark",
  "Path",
  "URN",
] as const;

type Row = Partial<Record<(typeof columns)[number], string | number | null>>;

const named = (asset: AssetRefFragment): Row => ({
  Kind: kindOf(asset),
  Name: fullNameOf(asset),
  Source: sourceOf(asset),
  URN: asset.urn,
});

/** One table, so that it can be sorted and joined with others: each row names the change, and gaps come first. */
export function reportOn(change: string, findings: Findings) {
  const rows: Row[] = [
    ...gapsOf(findings).map((gap) => ({ Kind: "Gap", Remark: gap })),
    ...findings.affected.map((row) => ({
      ...named(row.asset),
      Owner: row.asset.owner,
      Distance: row.distance,
      Certain: row.certain ? "yes" : "no",
      Reason: reasonOf(row),
      "Silent since": row.silentSince,
      Remark: row.fault,
      Path: stepsOf(row).join(" → "),
    })),
    ...(findings.affected.length > 0 ? [] : [{ Kind: "Note", Remark: "Nothing was found that breaks" }]),
    ...findings.unfollowed.map((code) => ({ ...named(code), Kind: "Not followed", Remark: unfollowedMeans })),
    ...findings.notes.map((note) => ({ Kind: "Note", Remark: sentence(note) })),
  ];
  const cellsOf = (row: Row) => columns.map((column) => (column === "Change" ? change : (row[column] ?? "")));
  return toCsv([[...columns], ...rows.map(cellsOf)]);
}
