import type { AssetFragment } from "../generated/graphql";
import { Verdict } from "../mapping/Verdict";
import { DataTable } from "../ui/DataTable";
import { Section } from "../ui/Page";
import { AssetList } from "./AssetLink";
import { PolicyOverview, RoutineOverview, StatementOverview, TriggerOverview } from "./Code";
import type { AssetOf } from "./describe";
import { ExposureOverview } from "./Exposure";
import { FieldObjects } from "./FieldObjects";
import { Fields } from "./Fields";
import { References, Referrers } from "./Keys";
import { Neighbours } from "./Neighbours";
import { TableObjects, Unread } from "./Objects";
import { AssetChanges } from "./Related";
import { Runs } from "./Runs";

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
          {!asset.table.skeleton && <AssetChanges urn={asset.urn} title="Recent changes" first={10} />}
        </>
      );
    case "Job":
      return (
        <>
          <div className="columns">
            <AssetList title="Reads" assets={asset.inputs} empty="No completed run has named an input" />
            <AssetList title="Writes" assets={asset.outputs} empty="No completed run has named an output" />
          </div>
          <Runs urn={asset.urn} />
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
            <AssetList title="Charts" assets={asset.charts} empty="The last pull found no chart on it" />
          ) : (
            <AssetList title="Dashboards" assets={asset.dashboards} empty="It is on no dashboard that was pulled" />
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
    case "Exposure":
      return <ExposureOverview exposure={asset} />;
    case "BiDataset":
      return <Neighbours urn={asset.urn} />;
  }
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
