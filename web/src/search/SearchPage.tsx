import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { nextCursor, request } from "../api/client";
import { Meaning } from "../asset/Annotation";
import { AssetLink } from "../asset/AssetLink";
import { meaningOf, placeOf } from "../asset/describe";
import { BrowseDocument, SearchDocument, type AssetKind } from "../generated/graphql";
import { useParameter } from "../shell/router";
import { DataTable } from "../ui/DataTable";
import { Choice, Filter, oneOf } from "../ui/Form";
import { Loaded } from "../ui/Loaded";
import { More } from "../ui/More";
import { Notice } from "../ui/Notice";
import { PageHeader } from "../ui/Page";
import { count, label } from "../ui/text";
import { Filters } from "./Filters";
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
            options={[
              ["", "All"],
              ...kinds.map((kind): [string, string] => [kind, `${label(kind).replace(/y$/, "ie")}s`]),
            ]}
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
            <DataTable
              label="Results"
              rows={pages.flatMap(({ nodes }) => nodes)}
              empty="Nothing matches. Search knows what pulls have recorded and what lineage has named."
              columns={[
                { title: "Name", width: "3fr", cell: (hit) => <AssetLink asset={hit} name={hit.name} match={text} /> },
                { title: "Where", width: "3fr", cell: (hit) => <span className="muted">{placeOf(hit)}</span> },
                {
                  title: "Description",
                  width: "5fr",
                  cell: (hit) => <Meaning text={meaningOf(hit)} tags={hit.tags} />,
                },
                {
                  title: "Owner",
                  width: "2fr",
                  cell: (hit) => hit.owner && <span className="muted">{hit.owner}</span>,
                },
              ]}
            />
          )}
        </Loaded>
        <More query={query} />
        <Unsearched />
      </div>
    </>
  );
}
