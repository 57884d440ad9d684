import { useApi } from "../api/queries";
import { useBiSources } from "../bi/BiSourcePage";
import { AlertsDocument, type AlertsQuery } from "../generated/graphql";
import { paths } from "../shell/paths";
import { Link } from "../shell/router";
import { DataTable } from "../ui/DataTable";
import { Loaded } from "../ui/Loaded";
import { Badge } from "../ui/Notice";
import { Section } from "../ui/Page";
import { capitalized, label } from "../ui/text";
import { Time } from "../ui/Time";

type Alert = AlertsQuery["tenant"]["alerts"][number];

function Subject({ alert: { kind, subject } }: { alert: Alert }) {
  const isBiSource = useBiSources().data?.some(({ name }) => name === subject);
  const isPull = kind === "STALE_SNAPSHOT" || kind === "PULL_FAILED" || kind === "PULL_HELD";
  const source = isBiSource ? paths.biSource(subject) : paths.connection(subject, "pulls");
  const to = isPull ? source : kind === "MAPPING_BROKEN" ? paths.mapping(subject) : undefined;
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
          {label(alert.kind)}
        </Badge>
        <small className="push">
          {alert.owner && `${alert.owner} · `}
          <Time at={alert.since} />
        </small>
      </div>
      <p className="muted">{capitalized(alert.message)}</p>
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
            empty="Nothing is wrong"
            columns={[{ title: "Alert", width: "1fr", cell }]}
          />
        )}
      </Loaded>
    </Section>
  );
}
