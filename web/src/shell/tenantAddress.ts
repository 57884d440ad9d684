// Every address starts with /t/SLUG, so that a reload, a bookmark or a second tab shows the same tenant. The rest of
// the catalog writes and reads paths without it.

const prefix = /^\/t\/([^/]+)\/?/;

/** Undefined in an address such as /, or a link from before tenants were in it. */
export const tenantInAddress = () => prefix.exec(location.pathname)?.[1];

export const withoutTenant = (pathname: string) => pathname.replace(prefix, "/");

export const withTenant = (path: string, slug = tenantInAddress()) => (slug ? `/t/${slug}${path}` : path);

export function putTenantInAddress(slug: string) {
  const { pathname, search, hash } = location;
  history.replaceState(null, "", withTenant(withoutTenant(pathname), slug) + search + hash);
}
