import type { ReactNode } from "react";
import type { ObjectsFragment, PolicyFragment, TriggerFragment, UnreadFragment } from "../generated/graphql";
import { paths } from "../shell/paths";
import { Link } from "../shell/router";
import { DataTable } from "../ui/DataTable";
import { Gaps } from "../ui/Gaps";
import { Icon, type IconName } from "../ui/Icon";
import { Badge } from "../ui/Notice";
import { Section } from "../ui/Page";
import { capitalized, count, label } from "../ui/text";
import { Clause } from "./DataType";

/** An empty list is left out of a page, so this must say where that does not mean "none". */
export function Unread({ table: { objectsRead, warnings } }: { table: UnreadFragment }) {
  const gaps = warnings.map(({ message }) => message);
  if (objectsRead) return <Gaps title="Not all could be read" gaps={gaps} />;
  const unread = "This version was recorded without them, so there may be some. A pull reads them.";
  return <Gaps title="Its indexes, defaults and the like are not known" gaps={[unread, ...gaps]} />;
}

interface ListProps<Row> {
  title: string;
  rows: Row[];
  note?: ReactNode;
  name: (row: Row) => ReactNode;
  kind: (row: Row) => string;
  definition: (row: Row) => ReactNode;
}

/** All kinds share their columns, which so line up down the page. */
function ObjectList<Row extends { partition: string | null }>({
  title,
  rows,
  note,
  name,
  kind,
  definition,
}: ListProps<Row>) {
  if (rows.length === 0) return null;
  const named = (row: Row) => (
    <div className="row">
      {name(row)}
      {row.partition && <small>only on {row.partition}</small>}
    </div>
  );
  return (
    <Section title={title} total={rows.length} actions={note}>
      <DataTable
        bare
        label={title}
        rows={rows}
        empty=""
        columns={[
          { title: "Name", width: "3fr", cell: named },
          { title: "Kind", width: "3fr", cell: (row) => <span className="muted">{kind(row)}</span> },
          { title: "Definition", width: "5fr", cell: (row) => <div className="definition">{definition(row)}</div> },
        ]}
      />
    </Section>
  );
}

const off = <Badge tone="warn">Switched off</Badge>;

export function Indexes({ indexes }: Pick<ObjectsFragment, "indexes">) {
  return (
    <ObjectList
      title="Indexes"
      rows={indexes}
      name={({ name, valid }) => (
        <>
          <span className="name">{name}</span>
          {!valid && <Badge tone="bad">Not usable</Badge>}
        </>
      )}
      kind={({ unique, method }) => capitalized([unique && "unique", method].filter(Boolean).join(" ") || "index")}
      definition={({ keys, predicate }) => (
        <>
          <code>{keys.join(", ")}</code>
          <Clause word="where" code={predicate} />
        </>
      )}
    />
  );
}

export function Constraints({ constraints }: Pick<ObjectsFragment, "constraints">) {
  return (
    <ObjectList
      title="Constraints"
      rows={constraints}
      name={({ name, enabled }) => (
        <>
          {name ? <span className="name">{name}</span> : <span className="muted">Unnamed</span>}
          {!enabled && off}
        </>
      )}
      kind={({ kind }) => label(kind)}
      definition={({ expression, fields }) => <code>{expression ?? fields.join(", ")}</code>}
    />
  );
}

export const firingOf = ({ timing, events, forEachRow }: TriggerFragment) =>
  label(`${timing} ${events.join(" or ")}, for each ${forEachRow ? "row" : "statement"}`);

export const scopeOf = ({ command, roles }: PolicyFragment) =>
  `${command === "ALL" ? "All commands" : label(command)}, for ${roles.join(", ") || "everyone"}`;

/** What a live read found may be in no recorded version, and so leads nowhere. */
export function ObjectLink({ icon, urn, name, live }: { icon: IconName; urn?: string; name: string; live?: boolean }) {
  if (live || !urn) return <span className="name">{name}</span>;
  return (
    <Link to={paths.asset(urn)} className="asset-link">
      <Icon name={icon} />
      {name}
    </Link>
  );
}

export function Triggers({ triggers, live }: Pick<ObjectsFragment, "triggers"> & { live?: boolean }) {
  return (
    <ObjectList
      title="Triggers"
      rows={triggers}
      name={({ urn, name, enabled }) => (
        <>
          <ObjectLink icon="Trigger" urn={urn} name={name} live={live} />
          {!enabled && off}
        </>
      )}
      kind={firingOf}
      definition={({ routine, condition }) => (
        <>
          {routine && (
            <ObjectLink icon="Routine" urn={routine.urn} name={routine.name + routine.signature} live={live} />
          )}
          <Clause word="when" code={condition} />
        </>
      )}
    />
  );
}

export function Policies({ table: { policies, rowSecurity }, live }: { table: ObjectsFragment; live?: boolean }) {
  // A partition has a switch of its own, for the policies that were declared on it.
  const areIdle = rowSecurity === false && policies.every(({ partition }) => !partition);
  return (
    <ObjectList
      title="Policies"
      rows={policies}
      note={areIdle && <Badge tone="warn">Not in force: row security is off</Badge>}
      name={({ urn, name, restrictive, enabled }) => (
        <>
          <ObjectLink icon="Policy" urn={urn} name={name} live={live} />
          {restrictive && <Badge>Restrictive</Badge>}
          {!enabled && off}
        </>
      )}
      kind={scopeOf}
      definition={({ command, expression, check }) => (
        <>
          <Clause word="using" code={command === "INSERT" && check ? null : expression} />
          <Clause word="with check" code={check} />
        </>
      )}
    />
  );
}

export function TableObjects({ table, live }: { table: ObjectsFragment; live?: boolean }) {
  return (
    <>
      <Indexes indexes={table.indexes} />
      <Constraints constraints={table.constraints} />
      <Triggers triggers={table.triggers} live={live} />
      <Policies table={table} live={live} />
    </>
  );
}

export function StorageFacts({ table: { estimatedRows, partitionKey, rowSecurity } }: { table: ObjectsFragment }) {
  return (
    <>
      {estimatedRows !== null && (
        <span title="From the engine’s statistics, which may be a week old">
          {estimatedRows > 0 ? `About ${count(estimatedRows, "row")}` : "Empty when last counted"}
        </span>
      )}
      {partitionKey && (
        <span>
          Partitioned by <code>{partitionKey}</code>
        </span>
      )}
      {rowSecurity && <span>Row security is on</span>}
    </>
  );
}
