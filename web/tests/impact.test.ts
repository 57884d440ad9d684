import type { Page } from "@playwright/test";
import { readFileSync } from "node:fs";
import { assetPath, startGateway } from "./support/gateway";
import { inspect } from "./support/inspect";
import { button, expect, input, link, row, table, test } from "./support/test";

async function exported(page: Page) {
  const download = page.waitForEvent("download");
  await button(page, "Export CSV").click();
  return readFileSync(await (await download).path(), "utf8")
    .split("\r\n")
    .slice(1, -1);
}

const ordersIn = ({ port, database }: { port: number; database: string }) => ({
  namespace: `postgres://127.0.0.1:${port}`,
  name: `${database}.public.orders`,
});

test("a column is not called unread while something may read it", async ({ page, gateway, postgres }) => {
  const admin = await gateway.newTenant("unread");
  const database = postgres.createDatabase(
    "unread",
    `create table orders (id int, total int, memo text);
     create function revenue() returns bigint language sql as 'select sum(total) from orders'`,
  );
  await admin.connect(database);
  await page.goto(admin.link(assetPath(await admin.urn("unread", "orders", "memo"))));
  await expect(page.getByText("Nothing is known to read it")).toBeVisible();

  const lake = { namespace: "s3://lake", name: "orders" };
  await admin.sendEvent({ job: { namespace: "cron", name: "dump" }, inputs: [ordersIn(database)], outputs: [lake] });
  await admin.sendEvent({ job: { namespace: "cron", name: "load" }, inputs: [lake], outputs: [ordersIn(database)] });
  await page.goto(admin.link(assetPath(await admin.urn("unread", "orders", "total"))));
  await expect(table(page, "Used by").getByRole("row").filter({ hasText: "dump" })).toContainText("Possibly");
  await expect(table(page, "Used by")).toContainText("revenue()");
  await expect(table(page, "Comes from")).toContainText("load");
  await inspect(page, "field-users");
});

test("an impact gives its reasons and what it did not follow, and its file has its gaps", async ({
  page,
  gateway,
  postgres,
}) => {
  const admin = await gateway.newTenant("reasons");
  await admin.connect(
    postgres.createDatabase(
      "reasons",
      `create table orders (id int, total int);
       create view big as select total from orders;
       create view "=bigger" as select total from big;
       create function purge(name text) returns void language plpgsql as $$ begin execute 'delete from ' || name; end $$`,
    ),
  );
  const total = assetPath(await admin.urn("reasons", "orders", "total"), "impact");
  await page.goto(admin.link(`${total}&change=RENAME`));
  await expect(page.getByText("It is used by 1 asset, which this change is not known to harm")).toBeVisible();
  await inspect(page, "impact-harmless");
  await button(page, "Show what breaks if it is dropped").click();
  await expect(row(page, "=bigger")).toContainText("Reads big");
  await expect(table(page, "Code that was not followed")).toContainText("purge");

  await admin.graphql(
    `mutation { createBiSource(input: { name: "later", tool: METABASE, url: "http://127.0.0.1:1", secret: "key" }) { name } }`,
  );
  await page.reload();
  await expect(page.getByText('BI tool "later": it has never been pulled')).toBeVisible();
  await inspect(page, "impact-reasons");
  await input(page, "Filter the list").fill("bigger");
  await expect(table(page, "Affected").getByRole("link")).toHaveText(["=bigger"]);
  expect(await exported(page)).toEqual([
    expect.stringMatching(/^"Drop orders.total in reasons","Gap",.*it has never been pulled/),
    expect.stringMatching(/^"Drop orders.total in reasons","View","big",.*"Reads it"/),
    expect.stringMatching(/^"Drop orders.total in reasons","View","'=bigger",/),
    expect.stringMatching(/^"Drop orders.total in reasons","Not followed","purge/),
  ]);

  await button(page, "Renamed").click();
  await expect(page.getByText("this is no all-clear")).toBeVisible();
  expect((await exported(page))[0]).toMatch(/^"Rename orders.total in reasons","Gap"/);
});

test("an impact starts at a skeleton, and at a job", async ({ page, gateway }) => {
  const admin = await gateway.newTenant("lake");
  await admin.sendEvent({
    job: { namespace: "spark", name: "sessionize" },
    inputs: [{ namespace: "s3://lake", name: "clicks" }],
    outputs: [{ namespace: "s3://lake", name: "sessions" }],
  });
  await page.goto(admin.link("/search?q=clicks"));
  await link(page, "clicks").click();
  await link(page, "Impact").click();
  await expect(table(page, "Affected").getByRole("link")).toHaveText(["sessionize", "sessions"]);
  await link(page, "sessionize").click();
  await link(page, "Impact").click();
  await expect(table(page, "Affected").getByRole("link")).toHaveText(["sessions"]);
});

const forgetful = test.extend({
  gateway: [
    async ({}, use) => {
      const gateway = await startGateway("--lineage-retention", "1s");
      await use(gateway);
      await gateway.stop();
    },
    { scope: "worker" },
  ],
});

forgetful("a silent job shows its age", async ({ page, gateway, postgres }) => {
  const admin = await gateway.newTenant("silent");
  const database = postgres.createDatabase("silent", "create table orders (id int)");
  await admin.connect(database);
  await admin.sendEvent({ job: { namespace: "cron", name: "yearly" }, inputs: [ordersIn(database)] });
  await page.goto(admin.link(assetPath(await admin.urn("silent", "orders"), "impact")));
  await expect(async () => {
    await page.reload();
    await expect(row(page, "yearly")).toContainText(/last heard from just now.*Possibly/, { timeout: 2000 });
  }).toPass({ timeout: 30_000 });
});
