import { memo, useMemo, useState } from "react";
import type { TableOutlineFragment } from "../generated/graphql";
import { paths } from "../shell/paths";
import { Link } from "../shell/router";
import { DataTable } from "../ui/DataTable";
import { Filter } from "../ui/Form";
import { Badge } from "../ui/Notice";
import { Section } from "../ui/Page";
import { count, label, matching } from "../ui/text";
import type { Key } from "./schema";

function End({ name, table, fields }: { name: string; table?: TableOutlineFragment | null; fields: string[] }) {
  return (
    <>
      {table ? (
        <Link to={paths.asset(table.urn)} className="name">
          {name}
        </Link>
      ) : (
        name
      )}{" "}
      <span className="muted">{fields.join(", ")}</span>
    </>
  );
}

function Notes({ of: { onDelete, isOptional, partitions, target } }: { of: Key }) {
  return (
    <div className="row">
      {isOptional && <Badge>May be null</Badge>}
      {onDelete && onDelete !== "NO ACTION" && <Badge>On delete {label(onDelete).toLowerCase()}</Badge>}
      {partitions.length > 0 && (
        <span title={partitions.join(", ")}>
          <Badge tone="warn">Only on {count(partitions.length, "partition")}</Badge>
        </span>
      )}
      {!target && <Badge>Outside this connection</Badge>}
    </div>
  );
}

/** The diagram as a list. */
export const Keys = memo(function Keys({ keys }: { keys: Key[] }) {
  const [filter, setFilter] = useState("");
  const rows = useMemo(() => matching(keys, filter, (key) => [key.from.name, key.to, ...key.fields]), [keys, filter]);
  return (
    <Section
      title="Foreign keys"
      total={keys.length}
      actions={keys.length > 0 && <Filter label="Filter keys" value={filter} onChange={setFilter} />}
    >
      <DataTable<Key>
        label="Foreign keys"
        rows={rows}
        empty={keys.length > 0 ? "No key matches" : "No foreign key is declared here"}
        columns={[
          {
            title: "From",
            width: "1fr",
            cell: ({ from, fields }) => <End name={from.name} table={from} fields={fields} />,
          },
          {
            title: "Refers to",
            width: "1fr",
            cell: ({ to, target, referencedFields }) => <End name={to} table={target} fields={referencedFields} />,
          },
          { title: "Notes", width: "1fr", cell: (key) => <Notes of={key} /> },
        ]}
      />
    </Section>
  );
});
