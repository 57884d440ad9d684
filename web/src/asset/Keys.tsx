import { useApi } from "../api/queries";
import { ReferrersDocument, type ForeignKeyFragment, type ObjectsFragment } from "../generated/graphql";
import { DataTable } from "../ui/DataTable";
import { Loaded } from "../ui/Loaded";
import { Badge } from "../ui/Notice";
import { Section } from "../ui/Page";
import { ObjectLink } from "./Objects";

interface Row {
  key: ForeignKeyFragment;
  /** The table at the key's other end. It has no URN where it has no page. */
  other: { name: string; urn?: string };
}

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
            cell: ({ key }) => (
              <small>{[key.name, key.partition && `only on ${key.partition}`].filter(Boolean).join(", ")}</small>
            ),
          },
        ]}
      />
    </Section>
  );
}

export function References({ keys, live }: { keys: ObjectsFragment["foreignKeys"]; live?: boolean }) {
  const rows = keys.map((key) => ({
    key,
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
          rows={tables.flatMap((other) => other.foreignKeys.filter(leadsHere).map((key) => ({ key, other })))}
        />
      )}
    </Loaded>
  );
}
