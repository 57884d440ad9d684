import { useMemo } from "react";
import { Meaning } from "../asset/Annotation";
import type { ListedTableFragment } from "../generated/graphql";
import { Link } from "../shell/router";
import { DataTable } from "../ui/DataTable";
import { Icon } from "../ui/Icon";
import { compact, label, matching } from "../ui/text";

interface Props {
  tables: ListedTableFragment[];
  filter: string;
  pathOf: (table: ListedTableFragment) => string;
}

const meaningOf = (table: ListedTableFragment) => table.annotation?.description ?? table.comment ?? table.documentation;

export function TableList({ tables, filter, pathOf }: Props) {
  const rows = useMemo(
    () =>
      matching(tables, filter, (table) => [table.name, table.comment, meaningOf(table), table.owner, ...table.tags]),
    [tables, filter],
  );
  return (
    <DataTable
      label="Tables"
      rows={rows}
      empty={filter ? "No table matches" : "No table here is both visible to the account and included"}
      columns={[
        {
          title: "Name",
          width: "3fr",
          cell: (table) => (
            <Link to={pathOf(table)} className="asset-link">
              <Icon name="Table" />
              {table.name}
            </Link>
          ),
        },
        { title: "Kind", width: "8rem", cell: (table) => <span className="muted">{label(table.kind)}</span> },
        tables.some(({ estimatedRows }) => estimatedRows != null) && {
          title: "Estimated size",
          width: "6.5rem",
          cell: ({ estimatedRows }) =>
            estimatedRows != null && <span className="muted">{compact(estimatedRows, "row")}</span>,
        },
        tables.some(({ owner }) => owner !== tables[0]?.owner) && {
          title: "Owner",
          width: "2fr",
          cell: ({ owner }) => owner && <span className="muted">{owner}</span>,
        },
        { title: "Description", width: "5fr", cell: (table) => <Meaning text={meaningOf(table)} tags={table.tags} /> },
      ]}
    />
  );
}
