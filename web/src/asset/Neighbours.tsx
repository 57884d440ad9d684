import { found } from "../api/client";
import { useApi } from "../api/queries";
import { NeighboursDocument, type AssetRefFragment, type NeighbourhoodFragment } from "../generated/graphql";
import { useDirectUsers } from "../impact/useDirectUsers";
import { Loaded, Loading } from "../ui/Loaded";
import { Badge } from "../ui/Notice";
import { AssetList } from "./AssetLink";
import { tableOf } from "./describe";

type Uses = NonNullable<ReturnType<typeof useDirectUsers>["data"]>;

/** One step each way. */
export function Neighbours({ urn }: { urn: string }) {
  const query = useApi(NeighboursDocument, { urn }, { select: (data) => found(data.asset, "asset") });
  const asset = query.data;
  const changeable = asset && "dropped" in asset && !asset.dropped;
  const uses = useDirectUsers(changeable ? asset : undefined);
  // Where the impact cannot be had, as of a partition, lineage is still worth showing.
  const known = uses.data ?? { users: [], gaps: uses.error ? [uses.error.message] : [] };
  return (
    <Loaded query={query}>
      {(asset) => (uses.isLoading ? <Loading /> : <Lists asset={asset} {...asset} uses={known} />)}
    </Loaded>
  );
}

interface ListsProps {
  asset: AssetRefFragment;
  upstream: NeighbourhoodFragment;
  downstream: NeighbourhoodFragment;
  uses: Uses;
}

function Lists({ asset, upstream, downstream, uses: { users, gaps } }: ListsProps) {
  const isTable = asset.__typename === "Table";
  // A table lists the foreign keys to it by themselves.
  const listed = users.filter((user) => !(isTable && user.reason === "REFERS" && user.asset.__typename === "Table"));
  const list = (title: string, verb: string, { nodes, edges }: NeighbourhoodFragment, others: Uses["users"]) => {
    const shown = new Set([
      ...[asset, ...nodes].flatMap((node) => [node.urn, tableOf(node)?.urn]),
      ...edges.flatMap(({ job, code }) => [job?.urn, code?.urn]),
    ]);
    const more = others.filter((user) => !shown.has(user.asset.urn));
    // That a job writes a table is known, even where it is not known that it would break.
    const unsure = more.filter(({ certain, reason }) => !certain && !(isTable && reason === "WRITES"));
    const possible = new Set(unsure.map((user) => user.asset.urn));
    return (
      <AssetList
        title={title}
        assets={[...nodes.filter(({ urn }) => urn !== asset.urn), ...more.map((user) => user.asset)]}
        mark={({ urn }) => possible.has(urn) && <Badge tone="warn">Possibly</Badge>}
        empty={
          gaps.length > 0
            ? `Nothing was found to ${verb} it, but not all is known: Impact says what is missing`
            : `Nothing is known to ${verb} it`
        }
      />
    );
  };
  const writes = ({ reason }: Uses["users"][number]) => reason === "WRITES";
  return (
    <div className="columns">
      {list("Comes from", "feed", upstream, listed.filter(writes))}
      {list(
        "Used by",
        "read",
        downstream,
        listed.filter((user) => !writes(user)),
      )}
    </div>
  );
}
