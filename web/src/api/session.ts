import { sweepDrafts } from "../edit/drafts";
import {
  SessionDocument,
  TenantNameDocument,
  TenantsDocument,
  type EngineInfoFragment,
  type Role,
} from "../generated/graphql";
import { putTenantInAddress, tenantInAddress, withoutTenant, withTenant } from "../shell/tenantAddress";
import { actAsTenant, allPages, ApiError, bodyOf, hasCode, request, send } from "./client";

export interface Session {
  /** As the audit log calls the caller. */
  user: string;
  role: Role;
  operator: boolean;
  engines: EngineInfoFragment[];
  /** Null for a producer's key, and for an operator who has made no tenant yet. */
  tenant: { slug: string; name: string } | null;
  /** The tenant that the address names, where that is not the one above. */
  unreachable?: string;
}

const tenantStorageKey = "schemagate:tenant";

export const listTenants = () => allPages(async (after) => (await request(TenantsDocument, { after })).tenants);

async function tenantOf({ operator, role }: Pick<Session, "operator" | "role">) {
  if (!operator) return role === "PRODUCER" ? null : (await request(TenantNameDocument, {})).tenant;
  const tenants = await listTenants();
  const named = (wanted?: string | null) => tenants.find(({ slug }) => slug === wanted);
  return named(tenantInAddress()) ?? named(localStorage.getItem(tenantStorageKey)) ?? tenants[0] ?? null;
}

/** Null where nobody is signed in. */
export async function loadSession(): Promise<Session | null> {
  try {
    const { viewer, engines } = await request(SessionDocument, {});
    sweepDrafts(viewer.user);
    const tenant = await tenantOf(viewer);
    const session = { ...viewer, engines, tenant };
    if (!tenant) return session;
    const wanted = tenantInAddress() ?? tenant.slug;
    if (wanted !== tenant.slug) return { ...session, unreachable: wanted };
    actAsTenant(wanted);
    putTenantInAddress(wanted);
    return session;
  } catch (error) {
    if (hasCode(error, "UNAUTHENTICATED")) return null;
    throw error;
  }
}

async function changeSession(method: string, body?: unknown) {
  const response = await send("/session", method, body);
  if (response.ok) return;
  const { code, message } = await bodyOf<{ code: string; message: string }>(response);
  throw new ApiError(code, message);
}

export const signIn = (key: string) => changeSession("POST", { key });

// Whatever changes the caller loads the page anew, so that nothing of one tenant is shown to the next.

export async function signOut(next = "/") {
  await changeSession("DELETE");
  sweepDrafts();
  for (const key of Object.keys(localStorage)) {
    if (key.startsWith("graphiql:") || key === tenantStorageKey) localStorage.removeItem(key);
  }
  location.assign(next);
}

export function switchTenant(slug: string) {
  localStorage.setItem(tenantStorageKey, slug);
  location.assign(withTenant(withoutTenant(location.pathname) === "/graphiql" ? "/graphiql" : "/", slug));
}

/** Takes the key out of a link such as /#key=KEY, and out of the tab's history. */
export function takeKeyFromAddress() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (key !== null) history.replaceState(null, "", location.pathname + location.search);
  return key;
}
