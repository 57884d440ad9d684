import { request } from "../api/client";
import { useApi } from "../api/queries";
import { useRuns } from "../api/useRuns";
import { AssetList } from "../asset/AssetLink";
import { ToolLink } from "../asset/AssetPage";
import { Freshness } from "../connection/Freshness";
import { PullNotices } from "../connection/PullNotices";
import { PullRuns } from "../connection/PullRuns";
import {
  BiPullsDocument,
  DashboardsDocument,
  DeleteBiSourceDocument,
  StartBiPullDocument,
  type BiSourceFragment,
} from "../generated/graphql";
import { paths } from "../shell/paths";
import { navigate } from "../shell/router";
import { useSession } from "../shell/SessionGate";
import { ActionButton } from "../ui/ActionButton";
import { Loaded, NoSuchPage } from "../ui/Loaded";
import { Notice } from "../ui/Notice";
import { PageHeader } from "../ui/Page";
import { count, label } from "../ui/text";
import { BiSettings } from "./BiSettings";
import { useBiSources } from "./useBiSources";

export function BiSourcePage({ name, tab }: { name: string; tab: string }) {
  return (
    <Loaded query={useBiSources()}>
      {(sources) => {
        const source = sources.find((source) => source.name === name);
        return source ? <BiSource source={source} tab={tab} /> : <NoSuchPage message="there is no such BI tool" />;
      }}
    </Loaded>
  );
}

function BiSource({ source, tab }: { source: BiSourceFragment; tab: string }) {
  const { name, tool, url, owner, declaredBy, pull } = source;
  const { isAdmin, canEdit } = useSession();
  const dashboards = useApi(
    DashboardsDocument,
    {},
    { select: ({ tenant }) => tenant.biSources.find((source) => source.name === name)?.dashboards ?? null },
  );
  const runs = useRuns(["BI pulls", name], async (page, signal) => {
    const { tenant } = await request(BiPullsDocument, page, signal);
    return tenant.biSources.find((source) => source.name === name)?.pullRuns ?? [];
  });
  const remove = async () => {
    await request(DeleteBiSourceDocument, { name });
    navigate("/");
  };
  const actions = (
    <>
      <ToolLink url={url} />
      {canEdit && <ActionButton action={() => request(StartBiPullDocument, { name })}>Pull now</ActionButton>}
      {isAdmin && declaredBy !== "FILE" && (
        <ActionButton
          action={remove}
          confirm={{
            question: `Delete ${name}?`,
            consequence: "Its dashboards, charts and datasets leave the catalog. The tool is not touched.",
            details: Boolean(dashboards.data?.totalCount) && (
              <Notice tone="warn">
                Impact and migration checks will no longer tell when a change breaks its{" "}
                {count(dashboards.data?.totalCount ?? 0, "dashboard")}.
              </Notice>
            ),
          }}
        >
          Delete
        </ActionButton>
      )}
    </>
  );
  return (
    <>
      <PageHeader
        title={name}
        icon="Dashboard"
        facts={
          <>
            {[label(tool), url, owner && `Owned by ${owner}`].map(
              (fact, index) => fact && <span key={index}>{fact}</span>,
            )}
            <Freshness source={source} />
          </>
        }
        actions={actions}
        tabs={
          isAdmin
            ? [
                { title: "Dashboards", to: paths.biSource(name) },
                { title: "Settings", to: paths.biSource(name, "settings") },
              ]
            : undefined
        }
      />
      <div className="sections">
        <PullNotices source={source} />
        {tab === "settings" && isAdmin ? (
          <BiSettings name={name} />
        ) : tab ? (
          <NoSuchPage />
        ) : (
          <>
            <Loaded query={dashboards}>
              {(page) => (
                <AssetList
                  title="Dashboards"
                  assets={page?.nodes ?? []}
                  total={page?.totalCount}
                  empty="No dashboard has been pulled"
                />
              )}
            </Loaded>
            <PullRuns plan={pull} query={runs} />
          </>
        )}
      </div>
    </>
  );
}
