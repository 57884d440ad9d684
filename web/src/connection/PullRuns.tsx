import type { PlanFragment, PullRunFragment } from "../generated/graphql";
import { DataTable } from "../ui/DataTable";
import { Section } from "../ui/Page";
import { capitalized } from "../ui/text";
import { duration, Time } from "../ui/Time";
import { PullBadge } from "./Freshness";

/** How soon to ask again about a source. */
export const pollInterval = (runs: PullRunFragment[] = []) => (runs.some(({ endedAt }) => !endedAt) ? 1000 : 30_000);

export function PullRuns({ plan, runs }: { plan: PlanFragment | null; runs: PullRunFragment[] }) {
  const schedule = plan?.schedule ? (
    <span className="muted">
      Schedule <code>{plan.schedule}</code> {plan.timezone ?? "UTC"}
      {plan.window && `, within ${plan.window}`}
      {plan.nextRunAt && (
        <>
          , next <Time at={plan.nextRunAt} />
        </>
      )}
    </span>
  ) : (
    <span className="muted">Pulled only when asked</span>
  );
  return (
    <Section title="Latest pulls" actions={schedule}>
      <DataTable
        label="Pulls"
        rows={runs}
        empty="It has not been pulled yet"
        columns={[
          { title: "Outcome", width: "7rem", cell: (run) => <PullBadge status={run.status} /> },
          { title: "Started", width: "9rem", cell: (run) => run.startedAt && <Time at={run.startedAt} /> },
          { title: "Took", width: "5rem", cell: (run) => duration(run.startedAt, run.endedAt) },
          {
            title: "Message",
            width: "1fr",
            cell: (run) => run.message && <span className="muted">{capitalized(run.message)}</span>,
          },
        ]}
      />
    </Section>
  );
}
