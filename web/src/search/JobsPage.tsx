import { useInfiniteQuery } from "@tanstack/react-query";
import { nextCursor, request } from "../api/client";
import { JobsDocument } from "../generated/graphql";
import { Loaded } from "../ui/Loaded";
import { More } from "../ui/More";
import { PageHeader } from "../ui/Page";
import { count } from "../ui/text";
import { Hits } from "./Hits";

/** What one producer has reported. */
export function JobsPage({ namespace }: { namespace: string }) {
  const query = useInfiniteQuery({
    queryKey: ["jobs", namespace],
    queryFn: async ({ pageParam, signal }) =>
      (await request(JobsDocument, { namespace, after: pageParam || null }, signal)).tenant.jobs,
    initialPageParam: "",
    getNextPageParam: nextCursor,
  });
  const total = query.data?.pages[0]?.totalCount;
  return (
    <>
      <PageHeader title={namespace} icon="Job" facts={total ? `A producer of ${count(total, "job")}` : undefined} />
      <div className="stack">
        <Loaded query={query}>
          {({ pages }) => (
            <Hits label="Jobs" hits={pages.flatMap(({ nodes }) => nodes)} empty="No job of it is on record" />
          )}
        </Loaded>
        <More query={query} />
      </div>
    </>
  );
}
