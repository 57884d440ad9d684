import { useQuery } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { found, nextCursor, request } from "../api/client";
import { onlyWhenAsked } from "../api/queries";
import { Meaning } from "../asset/Annotation";
import { TablesDocument, type CachePolicy } from "../generated/graphql";
import { paths } from "../shell/paths";
import { Link, useParameter } from "../shell/router";
import { DataTable } from "../ui/DataTable";
import { Filter } from "../ui/Form";
import { Icon } from "../ui/Icon";
import { Loaded } from "../ui/Loaded";
import { Empty, ErrorNotice, Notice } from "../ui/Notice";
import { Section } from "../ui/Page";
import { count, label, matching } from "../ui/text";
import { Time } from "../ui/Time";

async function loadSnapshot(name: string, policy: CachePolicy, signal: AbortSignal) {
  const load = async (after: string | null) =>
    found((await request(TablesDocument, { name, policy, after }, signal)).connection, "connection").snapshot;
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
  const fresh = isLive && !live.error ? live.data : undefined;
  const differs = Boolean(fresh && fresh.digest !== stored.data?.digest);
  const refresh = () => {
    setLive(true);
    void live.refetch({ cancelRefetch: false });
  };
  return (
    <Loaded query={stored}>
      {(recorded) => {
        const snapshot = differs ? fresh : recorded;
        const actions = (
          <>
            {snapshot && <Filter label="Filter tables" value={filter} onChange={setFilter} />}
            <button aria-disabled={live.isFetching} onClick={refresh}>
              {live.isFetching ? "Reading…" : "Refresh live"}
            </button>
          </>
        );
        return (
          <Section title="Tables" total={snapshot?.tables.length} actions={actions}>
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
                  : "It matches the recorded version."}
              </Notice>
            )}
            {snapshot ? (
              <TableList
                snapshot={snapshot}
                filter={filter}
                pathOf={(table) => (differs ? paths.liveTable(name, table.name) : paths.asset(table.urn))}
              />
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

function TableList({
  snapshot: { tables, warnings },
  filter,
  pathOf,
}: {
  snapshot: Snapshot;
  filter: string;
  pathOf: (table: Snapshot["tables"][number]) => string;
}) {
  const rows = useMemo(
    () => matching(tables, filter, (table) => [table.name, table.comment, table.annotation?.description]),
    [tables, filter],
  );
  return (
    <>
      {warnings.length > 0 && (
        <details className="notice warn">
          <summary>{count(warnings.length, "object")} could not be read in full</summary>
          {warnings.map(({ table, message }, index) => (
            <p key={index}>{table ? `${table}: ${message}` : message}</p>
          ))}
        </details>
      )}
      <DataTable
        label="Tables"
        rows={rows}
        empty={filter ? "No table matches" : "The account sees no table here"}
        columns={[
          {
            title: "Name",
            width: "2fr",
            cell: (table) => (
              <Link to={pathOf(table)} className="asset-link">
                <Icon name="Table" />
                {table.name}
              </Link>
            ),
          },
          { title: "Kind", width: "9rem", cell: (table) => <span className="muted">{label(table.kind)}</span> },
          {
            title: "Description",
            width: "4fr",
            cell: ({ annotation, comment }) => (
              <Meaning text={annotation?.description ?? comment} tags={annotation?.tags} />
            ),
          },
        ]}
      />
    </>
  );
}
