import type { AssetFragment } from "../generated/graphql";
import { Notice } from "../ui/Notice";
import { capitalized } from "../ui/text";
import { tableOf } from "./describe";

/** Why a page shows less than the whole truth. */
export function Caveats({ asset }: { asset: AssetFragment }) {
  const table = tableOf(asset);
  return (
    <>
      {table?.skeleton && (
        <Notice title="Only lineage has named this table">
          So it has just the fields that jobs and BI tools mention, and no keys, comments or history.{" "}
          {table.connection
            ? `It fills in once a pull of ${table.connection.name} finds it.`
            : `It fills in once a connection to ${table.namespace ?? "its database"}, or one with that address as an alias, is pulled.`}
        </Notice>
      )}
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

function Problem({ problem }: { problem: string }) {
  const [, faults] = problem.split(/^it fails as it stands: /);
  return faults ? (
    <Notice tone="bad" title="It fails as it stands">
      {faults}
    </Notice>
  ) : (
    <Notice tone="warn" title="Its lineage is incomplete">
      {capitalized(problem)}
    </Notice>
  );
}
