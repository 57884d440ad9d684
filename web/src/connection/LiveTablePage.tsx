import { found } from "../api/client";
import { onlyWhenAsked, useApi } from "../api/queries";
import { Fields } from "../asset/Fields";
import { References } from "../asset/Keys";
import { StorageFacts, TableObjects, Unread } from "../asset/Objects";
import { LiveTableDocument } from "../generated/graphql";
import { paths } from "../shell/paths";
import { Loaded } from "../ui/Loaded";
import { Notice } from "../ui/Notice";
import { PageHeader } from "../ui/Page";
import { Time } from "../ui/Time";

export function LiveTablePage({ connection, table }: { connection: string; table: string }) {
  const query = useApi(
    LiveTableDocument,
    { connection, table },
    { ...onlyWhenAsked, select: (data) => found(data.connection?.table, "table in the database now") },
  );
  const again = (
    <button aria-disabled={query.isFetching} onClick={() => void query.refetch({ cancelRefetch: false })}>
      Refresh live
    </button>
  );
  return (
    <>
      <PageHeader
        title={table}
        icon="Table"
        trail={[{ title: connection, to: paths.connection(connection) }]}
        facts={
          query.data && (
            <>
              {query.data.comment && <span>{query.data.comment}</span>}
              <StorageFacts table={query.data} />
            </>
          )
        }
        actions={again}
      />
      <div className="sections">
        <Loaded query={query}>
          {(live) => (
            <>
              <Notice>
                Read from the database <Time at={new Date(query.dataUpdatedAt).toISOString()} />. Search, history and
                lineage follow the recorded version.
              </Notice>
              <Unread table={live} />
              <Fields table={live} live />
              <References keys={live.foreignKeys} live />
              <TableObjects table={live} live />
            </>
          )}
        </Loaded>
      </div>
    </>
  );
}
