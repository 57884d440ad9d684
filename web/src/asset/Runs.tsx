import { request } from "../api/client";
import { useRuns } from "../api/useRuns";
import { JobRunsDocument, type RunState } from "../generated/graphql";
import { DataTable } from "../ui/DataTable";
import { Loaded } from "../ui/Loaded";
import { More } from "../ui/More";
import { Badge, type Tone } from "../ui/Notice";
import { Section } from "../ui/Page";
import { duration, Moment } from "../ui/Time";

// A run whose end was never received may have died long ago.
const states: Record<RunState, [Tone, string]> = {
  RUNNING: ["plain", "No end yet"],
  COMPLETED: ["good", "Completed"],
  FAILED: ["bad", "Failed"],
  ABORTED: ["warn", "Aborted"],
};

export function Runs({ urn }: { urn: string }) {
  const query = useRuns(["runs", urn], async (page, signal) => {
    const { asset } = await request(JobRunsDocument, { urn, ...page }, signal);
    return asset?.__typename === "Job" ? asset.runs : [];
  });
  return (
    <Section title="Latest runs">
      <Loaded query={query}>
        {(runs) => (
          <DataTable
            label="Runs"
            rows={runs}
            empty="No run is on record"
            columns={[
              {
                title: "State",
                width: "7rem",
                cell: ({ state }) => <Badge tone={states[state][0]}>{states[state][1]}</Badge>,
              },
              { title: "When", width: "13rem", cell: (run) => <Moment at={run.startedAt ?? run.lastEventAt} /> },
              { title: "Took", width: "5rem", cell: (run) => duration(run.startedAt, run.endedAt) },
              { title: "Id", width: "1fr", cell: (run) => <code>{run.id}</code> },
            ]}
          />
        )}
      </Loaded>
      <More query={query} />
    </Section>
  );
}
