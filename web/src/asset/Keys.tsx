import { useApi } from "../api/queries";
import { ReferrersDocument, type ForeignKeyFragment, type ObjectsFragment } from "../generated/graphql";
import { DataTable } from "../ui/DataTable";
import { groupedBy } from "../ui/groupedBy";
import { Loaded } from "../ui/Loaded";
import { Badge } from "../ui/Notice";
import { Section } from "../ui/Page";
import { count } from "../ui/text";
import { ObjectLink } from "./Objects";

interface Row {
  key: ForeignKeyFragment;
  /** How many partitions have such a key, where it is not the whole table's. */
  copies: number;
  /** The table at the key's other end. It has no URN where it has no page. */
  other: { name: string; urn?: string };
}

/** Puts together the keys that differ only in their partition and their name. */
function alikeKeys<Key extends ForeignKeyFragment>(keys: Key[]) {
  const likeness = (key: Key) =>
    key.partition
      ? JSON.stringify([key.fields, key.referencedTable, key.referencedFields, key.onDelete, key.onUpdate])
      : key;
  return [...groupedBy(keys, likeness).values()];
}

const nameOf = ({ key, copies }: Row) =>
  copies > 1
    ? `only on ${count(copies, "partition")}`
    : [key.name, key.partition && `only on ${key.partition}`].filter(Boolean).join(", ");

function Action({ event, action }: { event: string; action: string | null }) {
  const text = `on ${event} ${action?.toLowerCase() ?? "unknown"}`;
  const changesRows = action !== null && action !== "NO ACTION" && action !== "RESTRICT";
  return changesRows ? <Badge tone="warn">{text}</Badge> : <small>{text}</small>;
}

function KeyList({ title, rows }: { title: string; rows: Row[] }) {
  if (rows.length === 0) return null;
  const table = ({ other }: Row) => <ObjectLink icon="Table" name={other.name} urn={other.urn} />;
  const pairs = ({ key }: Row) => (
    <code>
      {key.fields.join(", ")} → {key.referencedFields.join(", ") || "its primary key"}
    </code>
  );
  const actions = ({ key }: Row) => (
    <div className="definition">
      <Action event="delete" action={key.onDelete} />
      <Action event="update" action={key.onUpdate} />
    </div>
  );
  return (
    <Section title={title} total={rows.length}>
      <DataTable<Row>
        bare
        label={title}
        rows={rows}
        empty=""
        columns={[
          { title: "Table", width: "2.5fr", cell: table },
          { title: "Fields", width: "2.5fr", cell: pairs },
          { title: "Actions", width: "4fr", cell: actions },
          rows.some(({ key }) => key.name || key.partition) && {
            title: "Name",
            width: "3fr",
            cell: (row) => <small>{nameOf(row)}</small>,
          },
        ]}
      />
    </Section>
  );
}

export function References({ keys, live }: { keys: ObjectsFragment["foreignKeys"]; live?: boolean }) {
  const rows = alikeKeys(keys).map(([key, ...rest]) => ({
    key,
    copies: 1 + rest.length,
    other: { name: key.referencedTable, urn: live ? undefined : key.target?.urn },
  }));
  return <KeyList title="Refers to" rows={rows} />;
}

/** The foreign keys to a table or, if one is named, to its field. */
export function Referrers({ table, field }: { table: { urn: string; name: string }; field?: string }) {
  const query = useApi(
    ReferrersDocument,
    { urn: table.urn },
    { select: ({ asset }) => (asset?.__typename === "Table" ? asset.referencedBy : []) },
  );
  const leadsHere = (key: ForeignKeyFragment) =>
    key.referencedTable === table.name && (field === undefined || key.referencedFields.includes(field));
  return (
    <Loaded query={query}>
      {(tables) => (
        <KeyList
          title="Referred to by"
          rows={tables.flatMap((other) =>
            alikeKeys(other.foreignKeys.filter(leadsHere)).map(([key, ...rest]) => ({
              key,
              copies: 1 + rest.length,
              other,
            })),
          )}
        />
      )}
    </Loaded>
  );
}
