import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { printed, stop } from "./programs";

export type Gateway = Awaited<ReturnType<typeof startGateway>>;
export type Caller = ReturnType<typeof callerOf>;

function callerOf(url: string, key: string, tenant?: string) {
  const headers = {
    Authorization: `Bearer ${key}`,
    "Content-Type": "application/json",
    ...(tenant && { "X-Tenant": tenant }),
  };
  async function graphql<Data = unknown>(query: string, variables?: object) {
    const response = await fetch(`${url}/graphql`, {
      method: "POST",
      headers,
      body: JSON.stringify({ query, variables }),
    });
    const { data, errors } = (await response.json()) as { data: Data; errors?: unknown };
    if (errors) throw new Error(JSON.stringify(errors));
    return data;
  }
  async function post(path: string, body: object) {
    const response = await fetch(url + path, { method: "POST", headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(await response.text());
  }
  const pull = (name: string) =>
    graphql(
      `
        mutation ($name: String!) {
          runPull(connection: $name, wait: true) {
            status
          }
        }
      `,
      { name },
    );
  return {
    key,
    graphql,
    pull,
    post,
    /** The address of a page, as a link that signs in. */
    link: (path = "/") => `${url}${path}#key=${key}`,
    async connect(input: { name: string } & Record<string, unknown>) {
      await graphql(
        `
          mutation ($input: ConnectionInput!) {
            createConnection(input: $input) {
              name
            }
          }
        `,
        { input },
      );
      await pull(input.name);
    },
    async newKey(role: string) {
      const data = await graphql<{ made: { token: string } }>(
        `
          mutation ($role: Role!) {
            made: createApiKey(name: "test", role: $role) {
              token
            }
          }
        `,
        { role },
      );
      return data.made.token;
    },
    async urn(name: string, table: string, field?: string) {
      const { connection } = await graphql<{ connection: { table: { urn: string; field: { urn: string } } } }>(
        `
          query ($name: String!, $table: String!, $field: String!) {
            connection(name: $name) {
              table(name: $table, cachePolicy: STORED) {
                urn
                field(name: $field) {
                  urn
                }
              }
            }
          }
        `,
        { name, table, field: field ?? "" },
      );
      return field ? connection.table.field.urn : connection.table.urn;
    },
    async sendEvent(event: object) {
      const body = {
        eventType: "COMPLETE",
        eventTime: new Date(),
        producer: "https://example.com",
        schemaURL: "https://example.com",
        run: { runId: randomUUID() },
        ...event,
      };
      await post("/api/v1/lineage", body);
    },
  };
}

export const assetPath = (urn: string, tab?: string) => `/asset${tab ? `/${tab}` : ""}?urn=${encodeURIComponent(urn)}`;

/** Serves the demo from the binary that `make build` wrote. */
export async function startGateway(...flags: string[]) {
  const folder = mkdtempSync(join(tmpdir(), "schemagate-web-"));
  const data = join(folder, "data");
  const server = spawn(join(import.meta.dirname, "../../../schemagate"), [
    "serve",
    "--demo",
    "--data",
    data,
    "--listen",
    "127.0.0.1:0",
    ...flags,
  ]);
  const [, url = "", demoKey = ""] = await printed(server, /Catalog +(\S+)\/#key=(\S+)\n/);
  const operatorKey = readFileSync(join(data, "operator.key"), "utf8").trim();
  const operator = callerOf(url, operatorKey);
  const adminOf = async (slug: string) => callerOf(url, await callerOf(url, operatorKey, slug).newKey("ADMIN"));
  const made = new Set<string>();
  return {
    url,
    adminOf,
    operator,
    demo: callerOf(url, demoKey),
    as: (key: string) => callerOf(url, key),
    /** The admin of an empty tenant that may reach loopback. It replaces an earlier test's of that name. */
    async newTenant(slug: string) {
      if (made.has(slug)) await operator.graphql(`mutation($slug: String!) { deleteTenant(slug: $slug) }`, { slug });
      made.add(slug);
      await operator.graphql(
        `mutation($slug: String!) { createTenant(input: { slug: $slug, allowedNetworks: ["127.0.0.0/8"] }) { slug } }`,
        { slug },
      );
      return adminOf(slug);
    },
    async stop() {
      await stop(server, "SIGTERM");
      rmSync(folder, { recursive: true });
    },
  };
}
