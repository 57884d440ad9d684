import { useInfiniteQuery } from "@tanstack/react-query";

const pageSize = 20;

/** A list of runs, newest first. Each page follows the id of the last run before it. */
export function useRuns<Run extends { id: string }>(
  queryKey: string[],
  load: (page: { first: number; after: string | null }, signal: AbortSignal) => Promise<Run[]>,
) {
  return useInfiniteQuery({
    queryKey,
    // One more than is shown tells whether there is another page.
    queryFn: ({ pageParam, signal }) => load({ first: pageSize + 1, after: pageParam || null }, signal),
    initialPageParam: "",
    getNextPageParam: (runs) => (runs.length > pageSize ? runs[pageSize - 1]?.id : null),
    select: ({ pages }) => pages.flatMap((runs) => runs.slice(0, pageSize)),
  });
}
