import { lazy, Suspense } from "react";
import { found } from "../api/client";
import { useApi } from "../api/queries";
import { AssetDocument, type AssetFragment } from "../generated/graphql";
import { changesOf } from "../impact/describe";
import { Impact } from "../impact/Impact";
import { paths } from "../shell/paths";
import { Link } from "../shell/router";
import { Loaded, Loading, NoSuchPage } from "../ui/Loaded";
import { PageHeader } from "../ui/Page";
import { About } from "./Annotation";
import { Caveats } from "./Caveats";
import { placeOf, tableOf } from "./describe";
import { Labels } from "./Labels";
import { StorageFacts } from "./Objects";
import { Overview } from "./Overview";
import { AssetChanges } from "./Related";
import "./asset.css";

const TableDiagram = lazy(() => import("../diagram/TableDiagram"));
const Lineage = lazy(() => import("../lineage/Lineage"));

export function AssetPage({ urn, tab }: { urn: string; tab: string }) {
  const query = useApi(AssetDocument, { urn }, { select: (data) => found(data.asset, "asset") });
  return (
    <Loaded query={query}>
      {(asset) => (
        <>
          <Header asset={asset} />
          <div className="sections">
            <Tab asset={asset} tab={tab} />
          </div>
        </>
      )}
    </Loaded>
  );
}

function Tab({ asset, tab }: { asset: AssetFragment; tab: string }) {
  switch (tab) {
    case "":
      return (
        <>
          <Caveats asset={asset} />
          <About asset={asset} />
          <Overview asset={asset} />
        </>
      );
    case "lineage":
      return (
        <Suspense fallback={<Loading />}>
          <Lineage asset={asset} />
        </Suspense>
      );
    case "diagram":
      return (
        <Suspense fallback={<Loading />}>
          {asset.__typename === "Table" ? <TableDiagram table={asset} /> : <NoSuchPage />}
        </Suspense>
      );
    case "impact":
      return <Impact asset={asset} />;
    case "history":
      return <AssetChanges urn={asset.urn} title="Changes" first={1000} />;
    default:
      return <NoSuchPage />;
  }
}

function Header({ asset }: { asset: AssetFragment }) {
  const table = tableOf(asset);
  const holder = "table" in asset ? asset.table : asset;
  const connection = "connection" in holder ? holder.connection?.name : undefined;
  const schema = "namespace" in holder && !table?.skeleton ? holder.namespace : null;
  const isField = asset.__typename === "Field";
  const tab = (title: string, name: string) => ({ title, to: paths.asset(asset.urn, name) });
  return (
    <PageHeader
      title={asset.name}
      icon={asset.__typename}
      trail={[
        ...(connection ? [{ title: connection, to: paths.connection(connection) }] : []),
        ...("source" in asset && asset.source
          ? [{ title: asset.source.name, to: paths.biSource(asset.source.name) }]
          : []),
        ...(asset.__typename === "Job" && schema ? [{ title: schema, to: paths.jobs(schema) }] : []),
        ...(connection && schema ? [{ title: schema, to: paths.schema(connection, schema) }] : []),
        ...("table" in asset ? [{ title: asset.table.name, to: paths.asset(asset.table.urn) }] : []),
      ]}
      facts={
        <>
          <span>{placeOf(asset)}</span>
          {isField && asset.type && <code>{asset.type}</code>}
          {isField && asset.nullable !== null && <span>{asset.nullable ? "Nullable" : "Not null"}</span>}
          {asset.__typename === "Table" && <StorageFacts table={asset} />}
          <Labels asset={asset} />
        </>
      }
      actions={
        <>
          {asset.__typename === "Table" && connection && (
            <Link className="button" to={paths.liveTable(connection, asset.name)}>
              Read live
            </Link>
          )}
          {asset.__typename === "Mapping" && (
            <Link className="button" to={paths.mapping(asset.name)}>
              Open in the checker
            </Link>
          )}
          {"url" in asset && <ToolLink url={asset.url} />}
        </>
      }
      tabs={[
        tab("Overview", ""),
        asset.__typename === "Table" && !asset.skeleton && tab("Diagram", "diagram"),
        tab("Lineage", "lineage"),
        changesOf(asset).length > 0 && tab("Impact", "impact"),
        table?.skeleton === false && tab("History", "history"),
      ]}
    />
  );
}

export function ToolLink({ url }: { url: string }) {
  return (
    /^https?:\/\//i.test(url) && (
      <a className="button" href={url} target="_blank" rel="noreferrer">
        Open in the BI tool ↗
      </a>
    )
  );
}
