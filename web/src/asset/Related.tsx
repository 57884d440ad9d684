import { found } from "../api/client";
import { useApi } from "../api/queries";
import { ChangeList } from "../connection/Changes";
import { AssetChangesDocument, NeighboursDocument, type AssetRefFragment } from "../generated/graphql";
import { Loaded } from "../ui/Loaded";
import { Section } from "../ui/Page";
import { AssetList } from "./AssetLink";

/** One step of lineage, each way. */
export function Neighbours({ urn }: { urn: string }) {
  const query = useApi(NeighboursDocument, { urn }, { select: (data) => found(data.asset, "asset") });
  const others = (nodes: AssetRefFragment[]) => nodes.filter((node) => node.urn !== urn);
  return (
    <Loaded query={query}>
      {({ upstream, downstream }) => (
        <div className="columns">
          <AssetList title="Comes from" assets={others(upstream.nodes)} empty="Nothing is known to feed it" />
          <AssetList title="Used by" assets={others(downstream.nodes)} empty="Nothing is known to read it" />
        </div>
      )}
    </Loaded>
  );
}

export function AssetChanges({ urn, title, first }: { urn: string; title: string; first: number }) {
  const query = useApi(
    AssetChangesDocument,
    { urn, first },
    { select: ({ asset }) => (asset && "changes" in asset ? asset.changes : []) },
  );
  return (
    <Section
      title={title}
      actions={query.data?.length === first && <span className="muted">The latest {first.toLocaleString("en")}</span>}
    >
      <Loaded query={query}>{(changes) => <ChangeList changes={changes} empty="No change is recorded" />}</Loaded>
    </Section>
  );
}
