import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { found, nextCursor, request } from "../api/client";
import { onlyWhenAsked } from "../api/queries";
import { inSchema } from "../browse/outline";
import { TableList } from "../browse/TableList";
import { TablesDocument, type CachePolicy } from "../generated/graphql";
import { paths } from "../shell/paths";
import { useParameter } from "../shell/router";
import { Filter } from "../ui/Form";
import { Loaded } from "../ui/Loaded";
import { Empty, ErrorNotice, Notice } from "../ui/Notice";
import { Section } from "../ui/Page";
import { sentence } from "../ui/sentence";
import { count } from "../ui/text";
import { Time } from "../ui/Time";

async function loadSnapshot(name: string, policy: CachePolicy, signal: AbortSignal) {
  const load = async (after: string | null) =>
    found(
      (await request(TablesDocument, { name, policy, sizes: policy === "STORED", after }, signal)).connection,
      "connection",
    ).snapshot;
  const snapshot = await load(null);
  if (!snapshot) return null;
  let tables = snapshot.tables.nodes;
  for (let after = nextCursor(snapshot.tables); after;) {
    const page = found(await load(after), "version").tables;
    tables = tables.concat(page.nodes);
    after = nextCursor(page);
  }
  return { ...snapshot, tables };
}

type Snapshot = NonNullable<Awaited<ReturnType<typeof loadSnapshot>>>;

export function Tables({ name }: { name: string }) {
  const [isLive, setLive] = useState(false);
  const [filter, setFilter] = useParameter("filter");
  const [schema] = useParameter("schema");
  const stored = useQuery({
    queryKey: ["tables", name],
    queryFn: ({ signal }) => loadSnapshot(name, "STORED", signal),
    structuralSharing: false,
  });
  const live = useQuery({
    queryKey: ["live tables", name],
    queryFn: ({ signal }) => loadSnapshot(name, "LIVE", signal),
    ...onlyWhenAsked,
    enabled: false,
  });
  const read = isLive && !live.error ? live.data : undefined;
  const overtaken = read && stored.data && Date.parse(stored.data.capturedAt) > Date.parse(read.capturedAt);
  const fresh = overtaken ? undefined : read;
  const differs = Boolean(fresh && fresh.digest !== stored.data?.digest);
  const refresh = () => {
    setLive(true);
    void live.refetch({ cancelRefetch: false });
  };
  return (
    <Loaded query={stored}>
      {(recorded) => {
        const snapshot = differs ? fresh : recorded;
        const tables = inSchema(snapshot?.tables ?? [], schema);
        const actions = (
          <>
            {snapshot && <Filter label="Filter tables" value={filter} onChange={setFilter} />}
            <button aria-disabled={live.isFetching} onClick={refresh}>
              {live.isFetching ? "Reading…" : "Refresh live"}
            </button>
          </>
        );
        return (
          <Section title="Tables" total={tables.length} actions={actions}>
            <ErrorNotice error={live.error} />
            {fresh && (
              <Notice
                tone={differs ? "warn" : "good"}
                actions={
                  differs && recorded && <button onClick={() => setLive(false)}>Show the recorded version</button>
                }
              >
                Read from the database <Time at={fresh.capturedAt} />.{" "}
                {differs
                  ? "This structure is not recorded yet: a pull records it."
                  : "Its tables and fields match the recorded version."}
              </Notice>
            )}
            {snapshot ? (
              <>
                <Warnings warnings={snapshot.warnings} />
                <TableList
                  tables={tables}
                  filter={filter}
                  pathOf={(table) => (differs ? paths.liveTable(name, table.name) : paths.asset(table.urn))}
                />
              </>
            ) : (
              <Empty title="No version is recorded yet">
                A pull records the structure and makes it searchable. A live refresh only shows it.
              </Empty>
            )}
          </Section>
        );
      }}
    </Loaded>
  );
}

function Warnings({ warnings }: Pick<Snapshot, "warnings">) {
  return (
    warnings.length > 0 && (
      <details className="notice warn">
        <summary>{count(warnings.length, "object")} could not be read in full</summary>
        {warnings.map(({ table, message }, index) => (
          <p key={index}>{table ? `${table}: ${message}` : sentence(message)}</p>
        ))}
      </details>
    )
  );
}
