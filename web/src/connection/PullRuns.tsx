import { found, request } from "../api/client";
import { useRuns } from "../api/useRuns";
import { ConnectionPullsDocument, type PlanFragment, type PullRunFragment } from "../generated/graphql";
import { DataTable } from "../ui/DataTable";
import { Loaded } from "../ui/Loaded";
import { More } from "../ui/More";
import { Section } from "../ui/Page";
import { sentence } from "../ui/sentence";
import { duration, Moment, Time } from "../ui/Time";
import { PullBadge } from "./Freshness";

export function ConnectionPulls({ name, plan }: { name: string; plan: PlanFragment | null }) {
  const query = useRuns(["pulls", name], async (page, signal) => {
    const { connection } = await request(ConnectionPullsDocument, { name, ...page }, signal);
    return found(connection, "connection").pullRuns;
  });
  return <PullRuns plan={plan} query={query} />;
}

function Schedule({ plan }: { plan: PlanFragment | null }) {
  if (!plan?.schedule) return <span className="muted">Pulled only when asked</span>;
  return (
    <span className="muted">
      Schedule <code>{plan.schedule}</code> {plan.timezone ?? "UTC"}
      {plan.window && `, within ${plan.window}`}
      {plan.nextRunAt && (
        <>
          , next due <Time at={plan.nextRunAt} />
        </>
      )}
    </span>
  );
}

export function PullRuns({
  plan,
  query,
}: {
  plan: PlanFragment | null;
  query: ReturnType<typeof useRuns<PullRunFragment>>;
}) {
  return (
    <Section title="Latest pulls" actions={<Schedule plan={plan} />}>
      <Loaded query={query}>
        {(runs) => (
          <DataTable
            label="Pulls"
            rows={runs}
            empty="It has not been pulled yet"
            columns={[
              { title: "Outcome", width: "7rem", cell: (run) => <PullBadge status={run.status} /> },
              { title: "When", width: "13rem", cell: (run) => <Moment at={run.startedAt ?? run.queuedAt} /> },
              { title: "Took", width: "5rem", cell: (run) => duration(run.startedAt, run.endedAt) },
              {
                title: "Message",
                width: "1fr",
                cell: (run) => run.endedAt && run.message && <span className="muted">{sentence(run.message)}</span>,
              },
            ]}
          />
        )}
      </Loaded>
      <More query={query} />
    </Section>
  );
}
