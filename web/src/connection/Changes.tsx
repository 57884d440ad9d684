import type { ChangeFragment, DatedChangeFragment } from "../generated/graphql";
import { paths } from "../shell/paths";
import { Link } from "../shell/router";
import { DataTable } from "../ui/DataTable";
import { Badge } from "../ui/Notice";
import { label } from "../ui/text";
import { Time } from "../ui/Time";

/** One line of a diff. */
export function ChangeLine({ change }: { change: Omit<ChangeFragment, "urn"> & { urn?: string | null } }) {
  const { urn, kind, table, field, object, objectKind, before, after, breaking } = change;
  const [sign, tone] = kind.endsWith("_ADDED")
    ? ["+", "good"]
    : kind.endsWith("_REMOVED")
      ? ["−", "bad"]
      : ["~", "warn"];
  const name = [table, field ?? object].filter(Boolean).join(".");
  return (
    <div className="change">
      <span className={`sign ${tone}`} aria-hidden>
        {sign}
      </span>
      <div className="row">
        {urn ? (
          <Link to={paths.asset(urn)} className="name">
            {name}
          </Link>
        ) : (
          <span className="name">{name}</span>
        )}
        <span className="muted">{label(kind.replace("OBJECT", objectKind ?? "OBJECT")).toLowerCase()}</span>
        {before && <del>{before}</del>}
        {before && after && <span className="muted">→</span>}
        {after && <ins>{after}</ins>}
        {breaking && <Badge tone="bad">Breaking</Badge>}
      </div>
    </div>
  );
}

export function ChangeList({
  changes,
  empty,
  withConnection,
}: {
  changes: DatedChangeFragment[];
  empty: string;
  withConnection?: boolean;
}) {
  const when = ({ version: { connection, number, capturedAt } }: DatedChangeFragment) => (
    <Link to={paths.connection(connection.name, "history")} className="muted small">
      {withConnection ? connection.name : `Version ${number}`} · <Time at={capturedAt} />
    </Link>
  );
  return (
    <DataTable
      bare
      label="Changes"
      rows={changes}
      empty={empty}
      columns={[
        { title: "Change", width: "1fr", cell: (change) => <ChangeLine change={change} /> },
        { title: "When", width: "auto", cell: when },
      ]}
    />
  );
}
