import { useInfiniteQuery } from "@tanstack/react-query";
import { found, nextCursor, request } from "../api/client";
import { VersionsDocument } from "../generated/graphql";
import { DataTable } from "../ui/DataTable";
import { Loaded } from "../ui/Loaded";
import { More } from "../ui/More";
import { Empty } from "../ui/Notice";
import { Section } from "../ui/Page";
import { count } from "../ui/text";
import { Time } from "../ui/Time";
import { ChangeLine } from "./Changes";

export function History({ name }: { name: string }) {
  const query = useInfiniteQuery({
    queryKey: ["versions", name],
    queryFn: async ({ pageParam, signal }) =>
      found((await request(VersionsDocument, { name, after: pageParam || null }, signal)).connection, "connection")
        .versions,
    initialPageParam: "",
    getNextPageParam: nextCursor,
    select: ({ pages }) => pages.flatMap(({ nodes }) => nodes),
  });
  return (
    <Loaded query={query}>
      {(versions) => (
        <>
          {versions.length === 0 && <Empty title="No version is recorded yet">The first pull records one.</Empty>}
          {versions.map(({ number, capturedAt, changes }) => (
            <Section
              key={number}
              title={`Version ${number}`}
              actions={
                <span className="muted">
                  {changes.length > 0 &&
                    `${count(changes.length, "change")}, ${changes.filter(({ breaking }) => breaking).length} breaking · `}
                  <Time at={capturedAt} />
                </span>
              }
            >
              <DataTable
                bare
                label={`Changes in version ${number}`}
                rows={changes}
                empty={
                  number === 1 ? "The first recorded structure" : "No table or field differs from the version before"
                }
                columns={[{ title: "Change", width: "1fr", cell: (change) => <ChangeLine change={change} /> }]}
              />
            </Section>
          ))}
          <More query={query} />
        </>
      )}
    </Loaded>
  );
}
