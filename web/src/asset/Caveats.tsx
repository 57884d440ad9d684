import { useApi } from "../api/queries";
import { WhySkeletonDocument, type AssetFragment } from "../generated/graphql";
import { Notice } from "../ui/Notice";
import { sentence } from "../ui/sentence";
import { tableOf } from "./describe";

/** Why a page shows less than the whole truth. */
export function Caveats({ asset }: { asset: AssetFragment }) {
  const table = tableOf(asset);
  return (
    <>
      {table?.skeleton && <Skeleton urn={table.urn} />}
      {"dropped" in asset && asset.dropped && (
        <Notice tone="warn" title="The database no longer has this">
          It is shown as it last was.
        </Notice>
      )}
      {"sampled" in asset && asset.sampled && (
        <Notice>These fields were inferred from a sample of the collection, so rare ones may be missing.</Notice>
      )}
      {"problem" in asset && asset.problem && <Problem problem={asset.problem} />}
    </>
  );
}

function Skeleton({ urn }: { urn: string }) {
  const asset = useApi(WhySkeletonDocument, { urn }).data?.asset;
  return (
    <Notice title="Only lineage has named this table">
      So it has just the fields that jobs, dbt and BI tools tell of, and no keys or history.{" "}
      {asset?.__typename === "Table" && asset.whySkeleton && `${sentence(asset.whySkeleton)}.`}
    </Notice>
  );
}

function Problem({ problem }: { problem: string }) {
  const [, faults] = problem.split(/^it fails as it stands: /);
  return faults ? (
    <Notice tone="bad" title="It fails as it stands">
      {faults}
    </Notice>
  ) : (
    <Notice tone="warn" title="Its lineage is incomplete">
      {sentence(problem)}
    </Notice>
  );
}
