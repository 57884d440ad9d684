const withQuery = (path: string, query: Record<string, string>) => `${path}?${new URLSearchParams(query).toString()}`;

// A URN or a table's name may hold slashes and dots, which proxies rewrite in a path.
export const paths = {
  asset: (urn: string, tab = "") => withQuery(tab ? `/asset/${tab}` : "/asset", { urn }),
  connection: (name: string, tab = "") => `/connections/${encodeURIComponent(name)}${tab && `/${tab}`}`,
  schema: (connection: string, schema: string, show = "") =>
    withQuery(`/connections/${encodeURIComponent(connection)}`, { ...(schema && { schema }), ...(show && { show }) }),
  check: (connection: string) => withQuery("/check", { connection }),
  compare: (pair: { from: string; to?: string }) => withQuery("/compare", pair),
  diagram: (connection: string, schema: string) =>
    withQuery(`/connections/${encodeURIComponent(connection)}/diagram`, { ...(schema && { schema }) }),
  liveTable: (connection: string, table: string) =>
    withQuery(`/connections/${encodeURIComponent(connection)}/live`, { table }),
  biSource: (name: string, tab = "") => `/bi/${encodeURIComponent(name)}${tab && `/${tab}`}`,
  search: (query: Record<string, string>) => withQuery("/search", query),
  jobs: (namespace: string) => withQuery("/jobs", { namespace }),
  mapping: (name: string) => withQuery("/mappings", { name }),
};
