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

test("the bundled libraries' licences are served", async ({ gateway }) => {
  const text = await (await fetch(`${gateway.url}/assets/licenses.txt`)).text();
  expect(text).toMatch(/## elkjs.*Eclipse Public License - v 2\.0.*Its source code is available/s);
  const licences = Array.from(text.matchAll(/^## \S+ - \S+ \((.*)\)$/gm), ([, licence]) => licence);
  const allowed = /^(MIT|ISC|0BSD|BSD-[23]-Clause|Apache-2\.0|EPL-2\.0 OR .*)$/;
  expect(licences.length).toBeGreaterThan(50);
  expect(licences.filter((licence = "") => !allowed.test(licence))).toEqual([]);
});
