import { useInfiniteQuery } from "@tanstack/react-query";
import { request } from "../api/client";
import { AuditLogDocument } from "../generated/graphql";
import { DataTable } from "../ui/DataTable";
import { Loaded } from "../ui/Loaded";
import { More } from "../ui/More";
import { Time } from "../ui/Time";

const first = 200;

export function AuditLog() {
  const query = useInfiniteQuery({
    queryKey: ["audit log"],
    queryFn: async ({ pageParam, signal }) =>
      (await request(AuditLogDocument, { first, before: pageParam || null }, signal)).tenant.auditLog ?? [],
    initialPageParam: "",
    getNextPageParam: (entries) => entries[first - 1]?.at,
  });
  return (
    <Loaded query={query}>
      {({ pages }) => (
        <>
          <DataTable
            label="Audit log"
            rows={pages.flat()}
            empty="Nothing has been changed yet"
            columns={[
              { title: "When", width: "8rem", cell: (entry) => <Time at={entry.at} /> },
              { title: "Who", width: "1fr", cell: (entry) => entry.actor },
              { title: "Action", width: "11rem", cell: (entry) => <code>{entry.action}</code> },
              { title: "Subject", width: "2fr", cell: (entry) => entry.subject },
            ]}
          />
          <More query={query} />
        </>
      )}
    </Loaded>
  );
}
