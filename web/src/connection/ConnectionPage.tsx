import { lazy, Suspense } from "react";
import { found, request } from "../api/client";
import { useApi } from "../api/queries";
import { Browse } from "../browse/Browse";
import {
  ConfirmPullDocument,
  ConnectionDocument,
  StartPullDocument,
  type ConnectionFragment,
} from "../generated/graphql";
import { paths } from "../shell/paths";
import { Link, useParameter } from "../shell/router";
import { useSession } from "../shell/SessionGate";
import { ActionButton } from "../ui/ActionButton";
import { Loaded, Loading, NoSuchPage } from "../ui/Loaded";
import { PageHeader } from "../ui/Page";
import { Freshness } from "./Freshness";
import { History } from "./History";
import { pollInterval, PullNotices } from "./PullNotices";
import { ConnectionPulls } from "./PullRuns";
import { Settings } from "./Settings";

const SchemaDiagram = lazy(() => import("../diagram/SchemaDiagram"));

export function ConnectionPage({ name, tab }: { name: string; tab: string }) {
  const { isAdmin, canEdit, titleOf } = useSession();
  const [schema] = useParameter("schema");
  const query = useApi(
    ConnectionDocument,
    { name },
    {
      select: (data) => found(data.connection, "connection"),
      refetchInterval: ({ state }) => pollInterval(state.data?.connection),
    },
  );
  const content = (connection: ConnectionFragment) => {
    if (tab === "") return <Browse name={name} />;
    if (tab === "diagram")
      return (
        <Suspense fallback={<Loading />}>
          <SchemaDiagram connection={name} />
        </Suspense>
      );
    if (tab === "history") return <History name={name} />;
    if (tab === "pulls") return <ConnectionPulls name={name} plan={connection.pull} />;
    return tab === "settings" && isAdmin ? <Settings name={name} /> : <NoSuchPage />;
  };
  return (
    <Loaded query={query}>
      {(connection) => (
        <>
          <PageHeader
            title={name}
            icon="database"
            facts={
              <>
                <span>{titleOf(connection.engine)}</span>
                {connection.host && (
                  <span>{`${connection.host}${connection.port ? `:${connection.port}` : ""}/${connection.database}`}</span>
                )}
                {connection.owner && <span>Owned by {connection.owner}</span>}
                <Freshness source={connection} />
              </>
            }
            actions={
              <>
                <Link className="button" to={paths.check(name)}>
                  Check a migration
                </Link>
                {canEdit && <ActionButton action={() => request(StartPullDocument, { name })}>Pull now</ActionButton>}
              </>
            }
            tabs={[
              { title: "Contents", to: paths.connection(name) },
              { title: "Diagram", to: paths.diagram(name, schema) },
              { title: "History", to: paths.connection(name, "history") },
              { title: "Pulls", to: paths.connection(name, "pulls") },
              isAdmin && { title: "Settings", to: paths.connection(name, "settings") },
            ]}
          />
          <div className="sections">
            <PullNotices source={connection} onHold={isAdmin && <ConfirmPull name={name} />} />
            {content(connection)}
          </div>
        </>
      )}
    </Loaded>
  );
}

function ConfirmPull({ name }: { name: string }) {
  const confirm = {
    question: `Are the tables of ${name} really gone?`,
    consequence: "It is pulled again, and whatever is missing then is recorded as removed.",
  };
  return (
    <ActionButton confirm={confirm} action={() => request(ConfirmPullDocument, { name })}>
      Confirm the pull
    </ActionButton>
  );
}
