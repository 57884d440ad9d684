import type { AssetFragment, RunState } from "../generated/graphql";
import { Verdict } from "../mapping/Verdict";
import { DataTable } from "../ui/DataTable";
import { Badge, type Tone } from "../ui/Notice";
import { Section } from "../ui/Page";
import { label } from "../ui/text";
import { duration, Time } from "../ui/Time";
import { AssetList } from "./AssetLink";
import { PolicyOverview, RoutineOverview, StatementOverview, TriggerOverview } from "./Code";
import type { AssetOf } from "./describe";
import { FieldObjects } from "./FieldObjects";
import { Fields } from "./Fields";
import { References, Referrers } from "./Keys";
import { TableObjects, Unread } from "./Objects";
import { AssetChanges, Neighbours } from "./Related";

/** What is particular to each kind of asset. */
export function Overview({ asset }: { asset: AssetFragment }) {
  switch (asset.__typename) {
    case "Table":
      return (
        <>
          {!asset.skeleton && <Unread table={asset} />}
          <Fields table={asset} />
          <References keys={asset.foreignKeys} />
          {!asset.skeleton && <Referrers table={asset} />}
          <TableObjects table={asset} />
          <Neighbours urn={asset.urn} />
          <AssetList title="Partitions" assets={asset.partitions.nodes} total={asset.partitions.totalCount} />
        </>
      );
    case "Field":
      return (
        <>
          {!asset.table.skeleton && <FieldObjects field={asset} />}
          <Neighbours urn={asset.urn} />
          <AssetChanges urn={asset.urn} title="Recent changes" first={10} />
        </>
      );
    case "Job":
      return (
        <>
          <div className="columns">
            <AssetList title="Reads" assets={asset.inputs} empty="It reports no input" />
            <AssetList title="Writes" assets={asset.outputs} empty="It reports no output" />
          </div>
          <Runs runs={asset.runs} />
        </>
      );
    case "Mapping":
      return <MappedTables mapping={asset} />;
    case "Dashboard":
    case "Chart":
      return (
        <div className="columns">
          <AssetList title="Reads" assets={asset.dependencies} empty="Nothing is known to feed it" />
          {"charts" in asset ? (
            <AssetList title="Charts" assets={asset.charts} empty="It has no chart" />
          ) : (
            <AssetList title="Dashboards" assets={asset.dashboards} empty="It is on no dashboard" />
          )}
        </div>
      );
    case "BiQuery":
      return <AssetList title="Reads" assets={asset.dependencies} empty="Nothing is known to feed it" />;
    case "Statement":
      return <StatementOverview statement={asset} />;
    case "Routine":
      return <RoutineOverview routine={asset} />;
    case "Trigger":
      return <TriggerOverview trigger={asset} />;
    case "Policy":
      return <PolicyOverview policy={asset} />;
    case "BiDataset":
      return <Neighbours urn={asset.urn} />;
  }
}

const runTones: Record<RunState, Tone> = { RUNNING: "plain", COMPLETED: "good", FAILED: "bad", ABORTED: "warn" };

function Runs({ runs }: Pick<AssetOf<"Job">, "runs">) {
  return (
    <Section title="Latest runs">
      <DataTable
        label="Runs"
        rows={runs}
        empty="No run has been reported"
        columns={[
          {
            title: "State",
            width: "7rem",
            cell: (run) => <Badge tone={runTones[run.state]}>{label(run.state)}</Badge>,
          },
          { title: "Started", width: "9rem", cell: (run) => run.startedAt && <Time at={run.startedAt} /> },
          { title: "Took", width: "5rem", cell: (run) => duration(run.startedAt, run.endedAt) },
          { title: "Id", width: "1fr", cell: (run) => <code>{run.id}</code> },
        ]}
      />
    </Section>
  );
}

function MappedTables({ mapping }: { mapping: AssetOf<"Mapping"> }) {
  const rows = Object.entries(mapping.mappedFields).flatMap(([source, tables]) =>
    Object.entries(tables).map(([table, fields]) => ({ source, table, fields })),
  );
  return (
    <>
      <Section title="Against the recorded versions">
        <Verdict validation={mapping.validation} />
      </Section>
      <Section title="Reads">
        <DataTable
          label="Mapped tables"
          rows={rows}
          empty="It names no table"
          columns={[
            { title: "Source", width: "1fr", cell: (row) => row.source },
            { title: "Table", width: "1fr", cell: (row) => <span className="name">{row.table}</span> },
            { title: "Fields", width: "3fr", cell: (row) => <code>{row.fields.join(", ") || "*"}</code> },
          ]}
        />
      </Section>
    </>
  );
}
