import { AssetLink } from "../asset/AssetLink";
import { placeOf } from "../asset/describe";
import { DataTable } from "../ui/DataTable";
import { Badge } from "../ui/Notice";
import { sentence } from "../ui/sentence";
import { Time } from "../ui/Time";
import { reasonOf, stepsOf, type Affected } from "./describe";

function Why({ row }: { row: Affected }) {
  const earlier = stepsOf(row).slice(1, -2);
  return (
    <>
      <p>{reasonOf(row)}</p>
      {earlier.length > 0 && <p className="muted small">By way of {earlier.join(" → ")}</p>}
      {row.fault && <p className="muted small">{sentence(row.fault)}</p>}
      {row.silentSince && (
        <p className="muted small">
          Silent: a job on this path was last heard from <Time at={row.silentSince} />
        </p>
      )}
    </>
  );
}

export function AffectedTable({ rows }: { rows: Affected[] }) {
  return (
    <DataTable
      label="Affected"
      rows={rows}
      empty="Nothing in the list matches the filter"
      columns={[
        { title: "Affected", width: "4fr", cell: (row) => <AssetLink asset={row.asset} /> },
        { title: "Kind", width: "2.5fr", cell: ({ asset }) => <span className="muted">{placeOf(asset)}</span> },
        { title: "Owner", width: "2fr", cell: (row) => row.asset.owner },
        { title: "Why", width: "4fr", cell: (row) => <Why row={row} /> },
        {
          title: "Breaks",
          width: "5.5rem",
          cell: (row) => <Badge tone={row.certain ? "bad" : "warn"}>{row.certain ? "Certainly" : "Possibly"}</Badge>,
        },
      ]}
    />
  );
}
