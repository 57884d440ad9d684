import { Meaning } from "../asset/Annotation";
import { AssetLink } from "../asset/AssetLink";
import { meaningOf, placeOf } from "../asset/describe";
import type { HitFragment } from "../generated/graphql";
import { DataTable } from "../ui/DataTable";

export function Hits(props: { label: string; hits: HitFragment[]; match?: string; empty: string }) {
  const { label, hits, match, empty } = props;
  return (
    <DataTable
      label={label}
      rows={hits}
      empty={empty}
      columns={[
        { title: "Name", width: "3fr", cell: (hit) => <AssetLink asset={hit} name={hit.name} match={match} /> },
        { title: "Where", width: "3fr", cell: (hit) => <span className="muted">{placeOf(hit)}</span> },
        { title: "Description", width: "5fr", cell: (hit) => <Meaning text={meaningOf(hit)} tags={hit.tags} /> },
        { title: "Owner", width: "2fr", cell: (hit) => hit.owner && <span className="muted">{hit.owner}</span> },
      ]}
    />
  );
}
