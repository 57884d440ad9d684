import { useMemo } from "react";
import { AssetLink } from "../asset/AssetLink";
import { fullNameOf } from "../asset/describe";
import type { Evidence, StepFragment } from "../generated/graphql";
import { useParameter } from "../shell/router";
import { DataTable } from "../ui/DataTable";
import { Filter } from "../ui/Form";
import { Badge } from "../ui/Notice";
import { Section } from "../ui/Page";
import { matching } from "../ui/text";
import { Time } from "../ui/Time";
import { makerOf } from "./walk";

const evidenceNames: Record<Evidence, string> = {
  EVENT: "A job’s event",
  VIEW: "The view’s definition",
  QUERY_LOG: "The query log",
  BI: "The BI tool",
  MAPPING: "The saved mapping",
  DBT: "The dbt project",
  CODE: "The database’s own code",
};

const textsOf = (step: StepFragment) => [
  fullNameOf(step.from),
  fullNameOf(step.to),
  makerOf(step)?.name ?? evidenceNames[step.evidence],
];

function KnownFrom({ step }: { step: StepFragment }) {
  const maker = makerOf(step);
  return (
    <div className="row">
      {maker ? <AssetLink asset={maker} /> : <span className="muted">{evidenceNames[step.evidence]}</span>}
      {step.kind === "INDIRECT" && <Badge>Indirect</Badge>}
      {step.stale && <Badge tone="warn">Stale</Badge>}
    </div>
  );
}

/** The graph as a list, with how each step is known. */
export function Steps({ steps, empty }: { steps: StepFragment[]; empty: string }) {
  const [filter, setFilter] = useParameter("filter");
  const rows = useMemo(() => matching(steps, filter, textsOf), [steps, filter]);
  return (
    <Section
      title="Steps"
      total={steps.length}
      actions={steps.length > 0 && <Filter label="Filter steps" value={filter} onChange={setFilter} />}
    >
      <DataTable
        label="Steps"
        rows={rows}
        empty={steps.length > 0 ? "No step matches" : empty}
        columns={[
          { title: "From", width: "1fr", cell: (step) => <AssetLink asset={step.from} /> },
          { title: "To", width: "1fr", cell: (step) => <AssetLink asset={step.to} /> },
          { title: "Known from", width: "1fr", cell: (step) => <KnownFrom step={step} /> },
          {
            title: "Last seen",
            width: "8rem",
            cell: (step) => (
              <span className="muted">
                <Time at={step.lastSeenAt} />
              </span>
            ),
          },
        ]}
      />
    </Section>
  );
}
