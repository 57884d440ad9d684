import type { TypedDocumentString } from "../generated/graphql";

export type Operation<Result, Variables> = TypedDocumentString<Result, Variables>;

/** A refusal by the gateway. Its message is written for people. */
export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export const hasCode = (error: unknown, code: string) => error instanceof ApiError && error.code === code;

let tenantHeader: Record<string, string> = {};

/**
 * Names the tenant in every request. The operator must. For anyone else it makes the gateway refuse this tab's
 * requests once another tab has signed in to another tenant.
 */
export function actAsTenant(slug: string) {
  tenantHeader = { "X-Tenant": slug };
}

export const callerHeaders = () => tenantHeader;

export async function send(path: string, method: string, body?: unknown, signal?: AbortSignal) {
  const headers = { "Content-Type": "application/json", ...tenantHeader };
  const response = await fetch(path, { method, headers, body: JSON.stringify(body), signal }).catch(
    (error: unknown) => {
      throw signal?.aborted ? error : new ApiError("UNAVAILABLE", "the server cannot be reached");
    },
  );
  if (!response.ok && !response.headers.get("Content-Type")?.includes("json")) {
    throw new ApiError("UNAVAILABLE", `the server answered with status ${response.status}`);
  }
  return response;
}

/** A reply may break off, or be a proxy's. */
export async function bodyOf<Body>(response: Response, signal?: AbortSignal) {
  try {
    return (await response.json()) as Body;
  } catch (error) {
    throw signal?.aborted ? error : new ApiError("UNAVAILABLE", "the server’s answer broke off, or could not be read");
  }
}

interface Reply<Result> {
  data: Result;
  errors?: { message: string; extensions?: { code?: string } }[];
}

export async function request<Result, Variables>(
  operation: Operation<Result, Variables>,
  variables: NoInfer<Variables>,
  signal?: AbortSignal,
) {
  const response = await send("/graphql", "POST", { query: operation.toString(), variables }, signal);
  const { data, errors } = await bodyOf<Reply<Result>>(response, signal);
  if (errors?.[0]) throw new ApiError(errors[0].extensions?.code ?? "INTERNAL", errors[0].message);
  if (!response.ok) throw new ApiError("UNAVAILABLE", `the server answered with status ${response.status}`);
  return data;
}

export interface Page<Node> {
  nodes: Node[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

export const nextCursor = ({ pageInfo }: Page<unknown>) => (pageInfo.hasNextPage ? pageInfo.endCursor : null);

export async function allPages<Node>(fetchPage: (after: string | null) => Promise<Page<Node>>) {
  let nodes: Node[] = [];
  let after: string | null = null;
  do {
    const page: Page<Node> = await fetchPage(after);
    nodes = nodes.concat(page.nodes);
    after = nextCursor(page);
  } while (after);
  return nodes;
}

/** The API gives null for some things that are not there, and NOT_FOUND for others. */
export function found<T>(value: T | null | undefined, what: string): T {
  if (value == null) throw new ApiError("NOT_FOUND", `there is no such ${what}`);
  return value;
}
