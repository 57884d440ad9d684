import type { Page } from "@playwright/test";
import { card, expectInView, flawsOf, randomFrom, settled, viewOf } from "./support/drawing";
import { importDbt } from "./support/dbt";
import { assetPath, type Caller } from "./support/gateway";
import { inspect, photograph } from "./support/inspect";
import type { Postgres } from "./support/postgres";
import { button, expect, input, link, table, test } from "./support/test";

type Run = [job: string, from: string, to: string];

/** Makes the tables that the runs name, and reports the runs. */
async function connectJobs(admin: Caller, postgres: Postgres, name: string, runs: Run[]) {
  const tables = new Set(runs.flatMap(([, from, to]) => [from, to]));
  const database = postgres.createDatabase(name, [...tables].map((one) => `create table ${one} (id int);`).join(""));
  await admin.connect(database);
  const dataset = (one: string) => ({
    namespace: `postgres://127.0.0.1:${database.port}`,
    name: `${name}.public.${one}`,
  });
  for (const [job, from, to] of runs) {
    await admin.sendEvent({ job: { namespace: "cron", name: job }, inputs: [dataset(from)], outputs: [dataset(to)] });
  }
}

const openLineage = async (page: Page, admin: Caller, connection: string, name: string, query = "") =>
  page.goto(admin.link(assetPath(await admin.urn(connection, name), "lineage") + query));

const cards = (page: Page) => page.locator(".lineage-card");

test("lines go around cards, a return reads as one, and every job is named", async ({ page, gateway, postgres }) => {
  const admin = await gateway.newTenant("cycle");
  const long = (word: string) => `analytics_reporting_monthly_${word}_revenue_by_region_v2`;
  const backfills = [1, 2, 3, 4, 5, 6].map((n): Run => [
    `warehouse.nightly_pipeline.backfill_step_${n}`,
    "raw",
    "clean",
  ]);
  await connectJobs(admin, postgres, "cycle", [
    ["load", "raw", "clean"],
    ...backfills,
    ["score", "clean", "scored"],
    ["rescore", "clean", "scored"],
    ["shortcut", "raw", "scored"],
    ["feed_back", "scored", "raw"],
    ["dedupe", "clean", "clean"],
    ["gross", "scored", long("gross")],
    ["net", "scored", long("net")],
  ]);
  await openLineage(page, admin, "cycle", "raw");
  await expect(cards(page)).toHaveCount(5);
  expect(await flawsOf(page)).toEqual([]);
  await expect(page.locator(".canvas .wire.returns title")).toHaveText([
    /^(scored feeds raw|clean feeds clean)$/,
    /^(scored feeds raw|clean feeds clean)$/,
  ]);
  await expect(page.getByRole("list", { name: "Legend" })).toContainText("Feeds back, in a cycle");
  await expect(card(page, long("gross")).getByRole("link")).toHaveText(/gross.*_v2$/);
  await expect(card(page, long("net")).getByRole("link")).toHaveText(/net.*_v2$/);
  await inspect(page, "lineage-cycle");

  await button(page, "3 more").click();
  const labels = page.locator(".makers").getByRole("link");
  await expect(labels).toHaveCount(14);
  await expect(labels.filter({ hasText: /^…backfill_step_\d$/ })).toHaveCount(6);
  expect(await flawsOf(page)).toEqual([]);

  await input(page, "Filter steps").fill("score");
  await expect(table(page, "Steps")).toHaveAttribute("aria-rowcount", "7");
  await input(page, "Filter steps").fill("shortcut");
  await table(page, "Steps").getByRole("link", { name: "shortcut" }).click();
  await link(page, "Lineage").click();
  await expect(page.locator(".canvas .wire title")).toContainText(["raw feeds shortcut"]);
  await expect(page.locator(".canvas .wire title")).toContainText(["shortcut feeds scored"]);
});

test("no line crosses a card in a tangle", async ({ page, gateway, postgres }) => {
  const admin = await gateway.newTenant("tangle");
  const random = randomFrom(7);
  const runs = Array.from({ length: 45 }, (_, n): Run => [
    `job_${n}`,
    `t${n < 19 ? random(n + 1) : random(20)}`,
    `t${n < 19 ? n + 1 : random(20)}`,
  ]);
  await connectJobs(admin, postgres, "tangle", runs);
  for (const start of ["t0", "t11"]) {
    await openLineage(page, admin, "tangle", start, "&depth=12");
    await expect(table(page, "Steps")).toBeVisible();
    expect(await flawsOf(page)).toEqual([]);
    expect(await page.locator(".canvas .wire").count()).toBeGreaterThan(15);
    await expectInView(page, start);
  }
  // The check itself notices lines that are out of place.
  await page.locator(".sheet > svg").evaluate((lines) => (lines.style.left = "100px"));
  expect((await flawsOf(page)).join()).toContain("crosses");
});

test("a chain of 30 is followed to its end by keyboard, on a phone", async ({ page, gateway, postgres }) => {
  const admin = await gateway.newTenant("chain");
  const script = `
    create table v0 (id int); create table side (id int);
    select format('create view v%s as select id from v%s', i, i - 1) from generate_series(1, 29) i \\gexec
    create view v30 as select id from v29 join side using (id)`;
  await admin.connect(postgres.createDatabase("chain", script));
  await page.setViewportSize({ width: 390, height: 800 });
  await openLineage(
    page,
    admin,
    "chain",
    "v0",
    `&depth=6&field=${encodeURIComponent(await admin.urn("chain", "v0", "id"))}`,
  );
  await expectInView(page, "v0");
  expect((await viewOf(page, "v0")).zoom).toBeGreaterThanOrEqual(0.6);
  for (const last of [6, 12, 18, 24]) {
    await button(page, `More downstream of v${last}`).press("Enter");
    await expectInView(page, `v${last + 1}`);
    await expect(button(page, `More downstream of v${last}`)).toBeFocused();
  }
  await expect(card(page, "v30").locator(".lit")).toHaveText("id");
  await expect(button(page, "More downstream of v30")).toHaveCount(0);
  await button(page, "More upstream of v30").press("Enter");
  await expectInView(page, "side");
  expect(await flawsOf(page)).toEqual([]);
  await photograph(page, "lineage-chain");

  await page.reload();
  await expect(cards(page)).toHaveCount(32);
  await page.getByRole("group", { name: "Lineage graph" }).press("0");
  await expectInView(page, "v30");
  await button(page, "More downstream of v12").press("Enter");
  await expect(cards(page)).toHaveCount(13);
  await button(page, "Start over").click();
  await expect(cards(page)).toHaveCount(7);
});

test("300 readers fold into a group with a filter", async ({ page, gateway, postgres }) => {
  const admin = await gateway.newTenant("hub");
  const script = `
    select format('create table hub (%s)', string_agg('c' || i || ' int', ',')) from generate_series(1, 40) i \\gexec
    select format('create view reader_%s as select c40 from hub', i) from generate_series(1, 299) i \\gexec
    create view rare as select c39 from hub;
    select format('create view report_%s as select c40 from reader_%1$s', i) from generate_series(201, 250) i \\gexec`;
  await admin.connect(postgres.createDatabase("hub", script));
  await openLineage(page, admin, "hub", "hub");
  await expect(table(page, "Steps")).toHaveAttribute("aria-rowcount", "351");
  await expect(cards(page)).toHaveCount(3);
  await expect(card(page, "300 readers")).toContainText("and 294 more");

  await input(page, "Filter 300 readers").pressSequentially("_217");
  await expect(card(page, "300 readers").getByRole("button")).toHaveCount(1);
  await button(page, "Give reader_217 its own card").press("Enter");
  await expect(card(page, "reader_217").getByRole("link")).toBeFocused();
  await expect(card(page, "report_217")).toBeVisible();
  await input(page, "Filter 299 readers").fill("");

  await button(page, "Fields of hub").click();
  await page.getByPlaceholder("Filter 40 fields").pressSequentially("c39");
  await button(page, "c39").click();
  await expect(card(page, "rare").locator(".lit")).toHaveText("c39");
  expect(await flawsOf(page)).toEqual([]);
  await inspect(page, "lineage-crowd");
});

test("a group makes no cycle of what is none", async ({ page, gateway, postgres }) => {
  const admin = await gateway.newTenant("acyclic");
  const crowd = Array.from({ length: 10 }, (_, n): Run => [`load_${n}`, "hub", `reader_${n}`]);
  const detour: Run[] = [
    ["away", "reader_1", "between"],
    ["back", "between", "reader_2"],
  ];
  await connectJobs(admin, postgres, "acyclic", [...crowd, ...detour]);
  await openLineage(page, admin, "acyclic", "hub");
  await expect(page.locator(".canvas .wire title")).toContainText(["between feeds 10 readers"]);
  await expect(page.locator(".canvas .wire.returns")).toHaveCount(0);
});

test("routines, triggers, policies, exposures and statements are cards", async ({ page, gateway, postgres }) => {
  const admin = await gateway.newTenant("code");
  const script = `
    create table orders (id int, total int); create table audit (total int); create table members (id int);
    create function log_order() returns trigger language plpgsql as $$ begin insert into audit values (new.total); return new; end $$;
    create trigger on_order after insert on orders for each row execute function log_order();
    create function revenue() returns bigint language sql as 'select sum(total) from orders';
    create view summary as select revenue();
    create policy buyers on members using (id in (select id from orders));
    create extension pg_stat_statements; create role till; grant select on orders to till;
    set role till; select total from orders where id = 1; select total from orders where id = 2`;
  await admin.connect(postgres.createDatabase("code", script));
  const source = { resource_type: "source", name: "orders", database: "code", schema: "public", identifier: "orders" };
  const exposure = { resource_type: "exposure", name: "board", depends_on: { nodes: ["source.shop.db.orders"] } };
  await importDbt(admin, "code", "shop", {
    sources: { "source.shop.db.orders": source },
    exposures: { "exposure.shop.board": exposure },
  });
  await openLineage(page, admin, "code", "orders");
  await settled(page);
  await inspect(page, "lineage-code");
  await expect(card(page, "revenue")).toContainText("Routine");
  await expect(card(page, "buyers")).toContainText("Policy");
  await expect(card(page, "board")).toContainText("Exposure");
  expect(await flawsOf(page)).toEqual([]);
  await page.locator(".canvas").getByRole("link", { name: "on_order" }).click();
  await link(page, "Lineage").click();
  await expect(card(page, "on_order")).toContainText("Trigger");
  await expect(page.locator(".canvas .wire title")).toContainText([/on_order feeds audit/]);

  await page.goto(gateway.url + assetPath(await admin.urn("code", "orders"), "impact"));
  await table(page, "Affected").getByRole("link", { name: "SELECT orders" }).first().click();
  await link(page, "Lineage").click();
  await expect(card(page, "SELECT orders")).toContainText("Statement");
  await expect(page.locator(".canvas .wire title")).toContainText(["orders feeds SELECT orders"]);
});

test("a layout that cannot be loaded says so, and can be tried again", async ({ page, gateway, expectedErrors }) => {
  expectedErrors.push(/Failed to load|Failed to fetch/);
  await page.route(/elk-worker/, (route) => route.abort(), { times: 1 });
  await openLineage(page, gateway.demo, "shop", "orders");
  await expect(page.getByRole("alert")).toContainText("could not be loaded");
  await expect(table(page, "Steps")).toBeVisible();
  await button(page, "Try again").click();
  await expectInView(page, "orders");
});

test("the layout is loaded only for a drawing, which the pointer and the keys move", async ({ page, gateway }) => {
  const requested: string[] = [];
  page.on("request", (request) => requested.push(request.url()));
  await page.goto(gateway.demo.link(assetPath(await gateway.demo.urn("shop", "orders"))));
  await table(page, "Fields").waitFor();
  expect(requested.join()).not.toContain("elk-worker");
  await link(page, "Lineage").click();
  await settled(page);
  expect(requested.join()).toContain("elk-worker");

  const left = async () => Math.round((await card(page, "orders").boundingBox())?.x ?? NaN);
  const opened = await left();
  await page.mouse.move(600, 600);
  await page.mouse.down();
  await page.mouse.move(700, 600, { steps: 3 });
  await page.mouse.up();
  expect(await left()).toBe(opened + 100);
  await page.getByRole("group", { name: "Lineage graph" }).press("ArrowRight");
  expect(await left()).toBe(opened + 20);
  const { zoom } = await viewOf(page, "orders");
  await page.keyboard.press("+");
  expect((await viewOf(page, "orders")).zoom).toBeGreaterThan(zoom);
});
