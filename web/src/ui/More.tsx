export function More({
  query,
}: {
  query: { hasNextPage: boolean; isFetchingNextPage: boolean; fetchNextPage: () => unknown };
}) {
  return (
    query.hasNextPage && (
      <button
        className="more"
        aria-disabled={query.isFetchingNextPage}
        onClick={() => query.isFetchingNextPage || query.fetchNextPage()}
      >
        Show more
      </button>
    )
  );
}
