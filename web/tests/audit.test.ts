import { auditServer } from "graphql-http";
import { expect, test } from "./support/test";

test("/graphql passes graphql-http's audit", async ({ gateway }) => {
  const results = await auditServer({
    url: `${gateway.url}/graphql`,
    fetchFn: (url: string, init?: RequestInit) => {
      const headers = new Headers(init?.headers);
      headers.set("Authorization", `Bearer ${gateway.demo.key}`);
      return fetch(url, { ...init, headers });
    },
  });
  const failures = results.flatMap((result) => (result.status === "ok" ? [] : [`${result.name}: ${result.reason}`]));
  console.log([`${results.length - failures.length} of ${results.length} audits pass`, ...failures].join("\n"));
  expect(results.filter(({ name }) => name.startsWith("MUST")).length).toBeGreaterThan(10);
  expect(failures.filter((failure) => failure.startsWith("MUST"))).toEqual([]);
});
