import { useState } from "react";
import { found } from "../api/client";
import { onlyWhenAsked, useApi } from "../api/queries";
import { Casualties, Unfollowed } from "../check/Casualties";
import { ConnectionSelect, OriginChoice, WithConnections, type Origin } from "../check/Connections";
import { CompareDocument, CompareImpactDocument, type SourceFragment } from "../generated/graphql";
import { paths } from "../shell/paths";
import { Link, useParameter } from "../shell/router";
import { Gaps } from "../ui/Gaps";
import { Loaded, Loading } from "../ui/Loaded";
import { Empty, ErrorNotice, Notice } from "../ui/Notice";
import { PageHeader, Section } from "../ui/Page";
import { Time } from "../ui/Time";
import { Differences } from "./Differences";
import "../check/check.css";
import "./compare.css";

export default function ComparePage() {
  return (
    <>
      <PageHeader title="Compare" facts="How do two databases differ? Tables and objects are paired by their names." />
      <WithConnections>{(connections) => <Pairing connections={connections} />}</WithConnections>
    </>
  );
}

function Pairing({ connections }: { connections: SourceFragment[] }) {
  const [chosen, setFrom] = useParameter("from");
  const [to, setTo] = useParameter("to");
  const from = chosen || (connections[0]?.name ?? "");
  // Only the pair for which someone asked is read live.
  const [livePair, setLivePair] = useState("");
  const pair = `${from} ${to}`;
  const policy: Origin = livePair === pair ? "LIVE" : "STORED";
  const [first, second] = [from, to].map((name) => connections.find((connection) => connection.name === name));
  const others = connections.filter(({ name, engine }) => name !== from && engine === first?.engine);
  return (
    <div className="sections">
      <div className="row pairing">
        <ConnectionSelect
          label="From"
          among={connections}
          value={from}
          onChange={(name) => {
            setFrom(name);
            if (name === to) setTo("");
          }}
        />
        <ConnectionSelect label="To" among={others} value={to} onChange={setTo} />
        {to && (
          <>
            <Link className="button" to={paths.compare({ from: to, to: from })}>
              Swap
            </Link>
            <OriginChoice value={policy} onChange={(origin) => setLivePair(origin === "LIVE" ? pair : "")} />
          </>
        )}
      </div>
      {to ? (
        <>
          {policy === "STORED" && (
            <small className="pairing-age">
              {[first, second].map((side, index) => side && <LastPulled key={index} connection={side} />)}
            </small>
          )}
          <Comparison key={`${pair} ${policy}`} from={from} to={to} policy={policy} />
        </>
      ) : (
        <Empty
          title={others.length > 0 ? `Choose what to compare ${from} with` : "There is nothing to compare it with"}
        >
          {others.length > 0
            ? "Production and its staging copy, say."
            : "It takes another connection of the same engine."}
        </Empty>
      )}
    </div>
  );
}

function LastPulled({ connection: { name, lastCheckedAt, stale } }: { connection: SourceFragment }) {
  if (!lastCheckedAt) return <span>{name} was never pulled. </span>;
  return (
    <span>
      {name} was pulled <Time at={lastCheckedAt} />
      {stale && ", and is stale"}.{" "}
    </span>
  );
}

interface Props {
  from: string;
  to: string;
  policy: Origin;
}

function Comparison(props: Props) {
  const { from, to, policy } = props;
  const query = useApi(CompareDocument, props, {
    ...(policy === "LIVE" && onlyWhenAsked),
    select: (data) => found(data.connection, "connection").compare,
  });
  // An older answer must not stay under the error, where it could say "no difference".
  if (query.error) return <ErrorNotice error={query.error} />;
  if (!query.data) return <Loading />;
  const { differences, gaps } = query.data;
  return (
    <>
      {policy === "LIVE" && (
        <small className="pairing-age">
          Both were read <Time at={new Date(query.dataUpdatedAt).toISOString()} />.
        </small>
      )}
      <Gaps title="Not all could be compared" gaps={gaps} />
      {differences.length > 0 && (
        <>
          <Differences differences={differences} from={from} to={to} />
          <Breakage {...props} />
        </>
      )}
      {differences.length === 0 &&
        (gaps.length > 0 ? (
          <Empty title="No difference in what could be compared" />
        ) : (
          <Notice tone="good" title="They have the same structure">
            Rows and grants are not compared.
          </Notice>
        ))}
    </>
  );
}

function Breakage(props: Props) {
  const query = useApi(CompareImpactDocument, props, {
    ...(props.policy === "LIVE" && onlyWhenAsked),
    select: (data) => found(data.connection, "connection").compare.impact,
  });
  return (
    <Section title={`What breaks if ${props.from} becomes ${props.to}`} total={query.data?.affected.length}>
      <Loaded query={query}>
        {({ affected, gaps, unfollowed }) => (
          <>
            <Gaps title="This list may be short" gaps={gaps} />
            {affected.length > 0 ? (
              <div className="card padded">
                <Casualties affected={affected} />
              </div>
            ) : (
              <Empty
                title={gaps.length > 0 ? "Nothing was found, but this is no all-clear" : "Nothing that is known"}
              />
            )}
            <Unfollowed code={unfollowed} />
          </>
        )}
      </Loaded>
    </Section>
  );
}
