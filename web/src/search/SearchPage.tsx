import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { nextCursor, request } from "../api/client";
import { BrowseDocument, SearchDocument, type AssetKind } from "../generated/graphql";
import { useParameter } from "../shell/router";
import { Choice, Filter, oneOf } from "../ui/Form";
import { Loaded } from "../ui/Loaded";
import { More } from "../ui/More";
import { Notice } from "../ui/Notice";
import { PageHeader } from "../ui/Page";
import { count, label, plural } from "../ui/text";
import { Filters } from "./Filters";
import { Hits } from "./Hits";
import { Unsearched } from "./Unsearched";

const kinds: AssetKind[] = [
  "TABLE",
  "FIELD",
  "JOB",
  "DASHBOARD",
  "CHART",
  "BI_DATASET",
  "BI_QUERY",
  "EXPOSURE",
  "MAPPING",
  "ROUTINE",
  "TRIGGER",
  "POLICY",
  "STATEMENT",
];

export function SearchPage() {
  const [typed, setTyped] = useParameter("q");
  const [kindText, setKind] = useParameter("kind");
  const [connection] = useParameter("connection");
  const [tag] = useParameter("tag");
  const [owner] = useParameter("owner");
  const text = typed.trim();
  const kind = oneOf(kinds, kindText);
  const filter = {
    kinds: kind && [kind],
    tags: tag ? [tag] : undefined,
    owner: owner || undefined,
    connection: connection || undefined,
  };
  const query = useInfiniteQuery({
    queryKey: ["search", text, filter],
    queryFn: async ({ pageParam, signal }) => {
      const variables = { filter, first: 100, after: pageParam || null };
      return (
        await (text
          ? request(SearchDocument, { ...variables, text }, signal)
          : request(BrowseDocument, variables, signal))
      ).page;
    },
    initialPageParam: "",
    getNextPageParam: nextCursor,
    placeholderData: keepPreviousData,
  });
  return (
    <>
      <PageHeader title="Browse" />
      <div className="stack">
        <div role="search" className="large">
          <Filter label="Search the catalog" value={typed} onChange={setTyped} />
        </div>
        <div className="row">
          <Choice
            label="Kind"
            value={kind ?? ""}
            onChange={setKind}
            options={[["", "All"], ...kinds.map((kind): [string, string] => [kind, plural(label(kind))])]}
          />
        </div>
        <div className="row filters">
          <Filters />
          <span className="muted push" role="status">
            {query.data && count(query.data.pages[0]?.totalCount ?? 0, "result")}
          </span>
        </div>
        {query.data?.pages[0]?.partial && (
          <Notice title="Nothing has all of these words">These results have some of them, the most first.</Notice>
        )}
        <Loaded query={query}>
          {({ pages }) => (
            <Hits
              label="Results"
              hits={pages.flatMap(({ nodes }) => nodes)}
              match={text}
              empty="Nothing matches. Search knows what pulls have recorded and what lineage has named."
            />
          )}
        </Loaded>
        <More query={query} />
        <Unsearched />
      </div>
    </>
  );
}
