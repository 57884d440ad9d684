import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

/** A stand-in for Metabase, with one dashboard, one question and one model over the table orders. */
export async function startMetabase({ host, port, database }: { host: string; port: number; database: string }) {
  const query = (clauses: object) => ({ type: "query", database: 1, query: { "source-table": 1, ...clauses } });
  const creator = { id: 1, common_name: "sales team" };
  const replies: Record<string, unknown> = {
    "/api/user/current": creator,
    "/api/session/properties": { version: { tag: "v0.50.0" } },
    "/api/dashboard": [{ id: 1 }],
    "/api/dashboard/1": { id: 1, name: "Weekly sales", creator, dashcards: [{ card_id: 1 }] },
    "/api/card": [
      {
        id: 1,
        name: "Revenue",
        type: "question",
        creator,
        database_id: 1,
        dataset_query: query({ aggregation: [["sum", ["field", 1, null]]] }),
      },
      { id: 2, name: "Order model", type: "model", creator, database_id: 1, dataset_query: query({}) },
    ],
    "/api/database/1": { name: database, engine: "postgres", details: { host, port, dbname: database } },
    "/api/table/1": { db_id: 1, schema: "public", name: "orders" },
    "/api/field/1": { name: "total", table_id: 1 },
  };
  const server = createServer((request, response) => {
    const reply = replies[request.url ?? ""];
    response
      .writeHead(reply ? 200 : 404, { "Content-Type": "application/json", Connection: "close" })
      .end(JSON.stringify(reply));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return { replies, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, stop: () => server.close() };
}
