import { request } from "../api/client";
import { useAction, useApi } from "../api/queries";
import { AssetList } from "../asset/AssetLink";
import { ToolLink } from "../asset/AssetPage";
import { pollInterval, PullRuns } from "../connection/PullRuns";
import { TestResult } from "../connection/TestResult";
import {
  BiSourcesDocument,
  DashboardsDocument,
  DeleteBiSourceDocument,
  RunBiPullDocument,
  TestBiSourceDocument,
  type BiSourceFragment,
} from "../generated/graphql";
import { navigate } from "../shell/router";
import { useSession } from "../shell/SessionGate";
import { ActionButton } from "../ui/ActionButton";
import { Loaded, NoSuchPage } from "../ui/Loaded";
import { ErrorNotice } from "../ui/Notice";
import { PageHeader } from "../ui/Page";
import { label } from "../ui/text";

export const useBiSources = () =>
  useApi(
    BiSourcesDocument,
    {},
    {
      select: ({ tenant }) => tenant.biSources,
      refetchInterval: ({ state }) => pollInterval(state.data?.tenant.biSources.flatMap(({ pullRuns }) => pullRuns)),
    },
  );

export function BiSourcePage({ name }: { name: string }) {
  return (
    <Loaded query={useBiSources()}>
      {(sources) => {
        const source = sources.find((source) => source.name === name);
        return source ? <BiSource source={source} /> : <NoSuchPage message="there is no such BI tool" />;
      }}
    </Loaded>
  );
}

function BiSource({ source: { name, tool, url, owner, declaredBy, pull, pullRuns } }: { source: BiSourceFragment }) {
  const { isAdmin, canEdit } = useSession();
  const dashboards = useApi(
    DashboardsDocument,
    {},
    { select: ({ tenant }) => tenant.biSources.find((source) => source.name === name)?.dashboards ?? null },
  );
  const test = useAction(async () => (await request(TestBiSourceDocument, { name })).testBiSource);
  const remove = async () => {
    await request(DeleteBiSourceDocument, { name });
    navigate("/");
  };
  const actions = (
    <>
      <ToolLink url={url} />
      {canEdit && <ActionButton action={() => request(RunBiPullDocument, { name })}>Pull now</ActionButton>}
      {isAdmin && (
        <button aria-disabled={test.isPending} onClick={() => test.mutate()}>
          Test
        </button>
      )}
      {isAdmin && declaredBy !== "FILE" && (
        <ActionButton
          action={remove}
          confirm={{
            question: `Delete ${name}?`,
            consequence: "Its dashboards, charts and datasets leave the catalog. The tool is not touched.",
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
        facts={[label(tool), url, owner].map((fact, index) => fact && <span key={index}>{fact}</span>)}
        actions={actions}
      />
      <div className="sections">
        <ErrorNotice error={test.error} />
        <TestResult result={test.data} />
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
        <PullRuns plan={pull} runs={pullRuns} />
      </div>
    </>
  );
}
