import { useApi } from "../api/queries";
import { AlertsDocument, type AlertsQuery } from "../generated/graphql";
import { paths } from "../shell/paths";
import { Link } from "../shell/router";
import { DataTable } from "../ui/DataTable";
import { Loaded } from "../ui/Loaded";
import { Badge } from "../ui/Notice";
import { Section } from "../ui/Page";
import { sentence } from "../ui/sentence";
import { Time } from "../ui/Time";

type Alert = AlertsQuery["tenant"]["alerts"][number];

const titles: Record<Alert["kind"], string> = {
  STALE_SNAPSHOT: "Stale",
  PULL_FAILED: "Pull failed",
  PULL_HELD: "Pull held",
  MAPPING_BROKEN: "Mapping broken",
  STALE_LINEAGE: "Uses what is gone",
  MISSING_RUNS: "Missing runs",
  SILENT_PRODUCER: "Silent producer",
};

function pathOf({ kind, subject, urn, connection, biSource }: Alert) {
  if (urn) return paths.asset(urn);
  if (connection) return paths.connection(connection, "pulls");
  if (biSource) return paths.biSource(biSource);
  if (kind === "MISSING_RUNS" || kind === "SILENT_PRODUCER") return paths.jobs(subject);
  const counted = /^run count (.+)/.exec(subject)?.[1];
  return counted && paths.jobs(counted);
}

function Subject({ alert }: { alert: Alert }) {
  const [subject, to] = [alert.biSource ?? alert.subject, pathOf(alert)];
  return to ? (
    <Link to={to} className="name">
      {subject}
    </Link>
  ) : (
    <span className="name">{subject}</span>
  );
}

export function Alerts() {
  const query = useApi(AlertsDocument, {}, { select: ({ tenant }) => tenant.alerts, refetchInterval: 30_000 });
  const cell = (alert: Alert) => (
    <div className="stack tight">
      <div className="row">
        <Subject alert={alert} />
        <Badge tone={alert.kind === "PULL_FAILED" || alert.kind === "MAPPING_BROKEN" ? "bad" : "warn"}>
          {titles[alert.kind]}
        </Badge>
        <small className="push">
          {alert.owner && `${alert.owner} · `}
          <Time at={alert.since} />
        </small>
      </div>
      <p className="muted">{sentence(alert.message)}</p>
    </div>
  );
  return (
    <Section title="Open alerts" total={query.data?.length}>
      <Loaded query={query}>
        {(alerts) => (
          <DataTable
            bare
            label="Open alerts"
            rows={alerts}
            empty="No alert is open"
            columns={[{ title: "Alert", width: "1fr", cell }]}
          />
        )}
      </Loaded>
    </Section>
  );
}
