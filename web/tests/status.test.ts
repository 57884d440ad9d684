import { EventEmitter, once } from "node:events";
import { connect, createServer, type AddressInfo } from "node:net";
import { updateConnection } from "./support/forms";
import { assetPath } from "./support/gateway";
import { inspect } from "./support/inspect";
import { startMetabase } from "./support/metabase";
import { button, expect, link, row, table, test, title } from "./support/test";

/** Lets nothing through to a port on loopback until it is opened. */
async function startGate(port: number) {
  const gate = new EventEmitter();
  const opened = once(gate, "open");
  const server = createServer((client) => {
    client.on("error", () => client.destroy());
    void opened.then(() => {
      const database = connect(port, "127.0.0.1").on("error", () => client.destroy());
      client.pipe(database).pipe(client);
    });
  }).listen(0, "127.0.0.1");
  await once(server.unref(), "listening");
  return { port: (server.address() as AddressInfo).port, open: () => gate.emit("open") };
}

test("a pull shows its progress and its outcome, and a failing source is not green", async ({
  page,
  gateway,
  postgres,
}) => {
  const admin = await gateway.newTenant("progress");
  const settings = postgres.createDatabase("progress", "create table orders (id int)");
  const gate = await startGate(settings.port);
  await admin.graphql(`mutation($input: ConnectionInput!) { createConnection(input: $input) { name } }`, {
    input: { ...settings, port: gate.port, pull: { maxAge: "1d" } },
  });
  await page.goto(admin.link("/search?q=orders"));
  await expect(page.getByText("Not searched, as no pull has recorded it: progress")).toBeVisible();

  await page.goto(admin.link("/connections/progress/pulls"));
  await button(page, "Pull now").click();
  await expect(page.getByRole("progressbar", { name: "A pull is under way" })).toBeVisible();
  await expect(page.getByText("Listing the tables…")).toBeVisible();
  await inspect(page, "pull-progress");
  gate.open();
  await expect(page.getByRole("status").filter({ hasText: "The pull recorded a change" })).toContainText("1 table");
  await expect(page.locator(".dot")).toHaveClass(/good/);

  await updateConnection(admin, "progress", { password: "wrong" });
  for (let pulls = 0; pulls < 21; pulls++) await admin.pull("progress");
  await page.reload();
  await expect(page.getByRole("alert")).toContainText("The last pull failed");
  await expect(table(page, "Pulls").locator("time")).toHaveCount(20);
  await inspect(page, "pull-failed");
  await button(page, "Show more").click();
  await expect(table(page, "Pulls").locator("time")).toHaveCount(22);
  await expect(table(page, "Pulls").getByRole("row").last()).toContainText("Version 1");

  await link(page, "Home").click();
  await expect(table(page, "Sources").locator(".dot")).toHaveClass(/bad/);
  await table(page, "Open alerts").getByRole("link").click();
  await expect(page).toHaveURL(/\/connections\/progress\/pulls$/);
});

test("a pull takes the place of an older live read, and a change leads to its asset", async ({
  page,
  gateway,
  postgres,
}) => {
  const admin = await gateway.newTenant("overtaken");
  await admin.connect(postgres.createDatabase("overtaken", "create table orders (id int, memo text)"));
  await page.goto(admin.link("/connections/overtaken"));
  await button(page, "Refresh live").click();
  await expect(page.getByText("Read from the database")).toBeVisible();
  postgres.run("overtaken", "create table later (id int); alter table orders drop memo");
  await button(page, "Pull now").click();
  await expect(link(page, "later")).toBeVisible();
  await expect(page.getByText("Read from the database")).toHaveCount(0);

  await link(page, "Home").click();
  await link(page, "orders.memo").click();
  await expect(title(page)).toHaveText("memo");
  await expect(page.getByText("The database no longer has this")).toBeVisible();
});

test("the notice of a held pull goes with its cause", async ({ page, gateway, postgres }) => {
  const admin = await gateway.newTenant("released");
  const names = Array.from({ length: 30 }, (_, index) => `t${index}`);
  const create = names.map((name) => `create table ${name} (id int);`).join("");
  await admin.connect(postgres.createDatabase("released", `${create} create table kept (id int)`));
  const held = page.getByText("The last pull is held");
  const hold = async () => {
    postgres.run("released", `drop table ${names.join()}`);
    await button(page, "Pull now").click();
    await expect(held).toBeVisible();
  };
  await page.goto(admin.link("/connections/released"));
  await hold();
  await expect(page.locator(".dot")).toContainText("Pull held");
  postgres.run("released", create);
  await button(page, "Refresh live").click();
  await expect(held).toHaveCount(0);

  await hold();
  await updateConnection(admin, "released", { exclude: ["t*"] });
  await expect(held).toHaveCount(0);
});

test("a dashboard owns up to its charts' problems, and its skeletons give advice that can be taken", async ({
  page,
  gateway,
  postgres,
}) => {
  const admin = await gateway.newTenant("charts");
  const database = postgres.createDatabase("charts", "create table orders (id int, total int)");
  await admin.connect(database);
  const metabase = await startMetabase(database);
  const native = (id: number, name: string, query: string) => ({
    id,
    name,
    type: "question",
    database_id: id,
    dataset_query: { type: "native", database: id, native: { query } },
  });
  Object.assign(metabase.replies, {
    "/api/card": [
      native(1, "Revenue", "select total from orders where ) ("),
      native(2, "Leads", "select * from leads"),
    ],
    "/api/database/2": { name: "Sales CRM", engine: "postgres" },
  });
  try {
    await admin.graphql(
      `mutation($url: String!) {
        createBiSource(input: { name: "metabase", tool: METABASE, url: $url, secret: "key", owner: "analysts", pull: { after: ["charts"] } }) { name }
        runBiPull(name: "metabase", wait: true) { id }
      }`,
      { url: metabase.url },
    );
  } finally {
    metabase.stop();
  }
  await page.goto(admin.link("/search?q=analysts"));
  await expect(link(page, "Leads")).toBeVisible();
  await page.goto(admin.link("/search?q=weekly"));
  await link(page, "Weekly sales").click();
  await expect(page.getByRole("status").filter({ hasText: "incomplete" })).toContainText('Chart "Revenue": ');
  await inspect(page, "dashboard-problem");
  await page.getByRole("navigation", { name: "Breadcrumb" }).getByRole("link", { name: "metabase" }).click();
  await button(page, "Pull now").click();
  await expect(page.getByRole("alert")).toContainText("The last pull failed");
  await expect(page.locator(".dot")).toHaveClass(/bad/);
  await button(page, "Delete").click();
  await expect(page.getByRole("dialog")).toContainText("breaks its 1 dashboard");
  await button(page, "Cancel").click();
  await link(page, "Home").click();
  await expect(table(page, "Open alerts")).toContainText("pull of BI tool metabase failed");
  await table(page, "Open alerts").getByRole("link").click();
  await expect(page).toHaveURL(/\/bi\/metabase$/);
  await page.goto(admin.link("/connections/charts/settings"));
  await button(page, "Delete").click();
  await expect(page.getByRole("dialog").getByRole("link")).toHaveText(["Revenue", "Weekly sales"]);
  await expect(page.getByRole("dialog")).toContainText("The pulls of metabase wait for it");

  await admin.sendEvent({
    job: { namespace: "cron", name: "load" },
    inputs: [
      { namespace: "s3://lake", name: "clicks" },
      { namespace: "postgres://far.example:5432", name: "crm.public.visits" },
      { namespace: `postgres://127.0.0.1:${database.port}`, name: "charts.public.scratch" },
    ],
  });
  for (const [name, advice] of Object.entries({
    leads: 'only the name "sales-crm"',
    clicks: "cannot connect to where it is kept",
    visits: '"crm" at far.example:5432',
    scratch: 'pull of connection "charts" did not find it',
  })) {
    await page.goto(admin.link(`/search?q=${name}&kind=TABLE`));
    await table(page, "Results").getByRole("link").click();
    await expect(page.getByRole("status").filter({ hasText: "Only lineage" })).toContainText(advice);
  }
  await inspect(page, "skeleton");
});

test("alerts lead to their assets, runs have a time, and a deletion says what depends on the source", async ({
  page,
  gateway,
  postgres,
}) => {
  const admin = await gateway.newTenant("depended");
  const database = postgres.createDatabase(
    "depended",
    "create table orders (id int, total int); create view big as table orders",
  );
  await admin.connect(database);
  await admin.graphql(
    `mutation { saveMapping(name: "export", owner: "finance", input: { mappedFields: { depended: { orders: ["gone"] } } }) { name } }`,
  );
  const orders = { namespace: `postgres://127.0.0.1:${database.port}`, name: "depended.public.orders" };
  const columnLineage = { fields: { sum: { inputFields: [{ ...orders, field: "gone" }] } } };
  for (let day = 1; day <= 25; day++) {
    await admin.sendEvent({
      eventTime: new Date(Date.UTC(2026, 0, day, 12)),
      job: { namespace: "cron", name: "sums" },
      inputs: [orders],
      outputs: [{ namespace: "s3://lake", name: "sums", facets: { columnLineage } }],
    });
  }
  await page.goto(admin.link());
  await link(page, "cron/sums").click();
  await expect(table(page, "Runs").locator("time").first()).toContainText("Jan 25, 2026");
  await button(page, "Show more").click();
  await expect(table(page, "Runs").locator("time")).toHaveCount(25);
  await expect(table(page, "Runs").locator("time").last()).toContainText("Jan 1, 2026");
  await inspect(page, "job-runs");

  await admin.graphql(
    `mutation { reportRunCount(namespace: "cron", from: "2026-01-01T00:00:00Z", to: "2026-02-01T00:00:00Z", count: 31) { received } }`,
  );
  await page.goto(admin.link());
  await row(page, "Missing runs").getByRole("link").click();
  await expect(table(page, "Jobs").getByRole("link")).toHaveText(["sums"]);
  await inspect(page, "producer");

  await page.goto(admin.link("/connections/depended/settings"));
  await button(page, "Delete").click();
  await expect(page.getByRole("dialog")).toContainText("It is used by 2 assets");
  await expect(page.getByRole("dialog").getByRole("link")).toHaveText(["export", "sums"]);
  await inspect(page, "delete-connection");
});

test("the gateway's and the browser's words give way to the page's", async ({ page, gateway }) => {
  const admin = await gateway.newTenant("words");
  await gateway.operator.graphql(`mutation { updateTenant(slug: "words", input: { allowedNetworks: [] }) { slug } }`);
  await admin.connect({
    name: "shut",
    engine: "POSTGRESQL",
    host: "127.0.0.1",
    database: "d",
    user: "u",
    pull: { maxAge: "1s" },
  });
  await page.goto(admin.link());
  await expect(row(page, "Pull failed").last()).toContainText("outside the tenant’s allowed networks");
  await expect(async () => {
    await page.reload();
    await expect(table(page, "Open alerts")).toContainText("its freshness limit of 1s", { timeout: 2000 });
  }).toPass();
  await inspect(page, "home-alerts");

  await page.goto(admin.link(assetPath("nothing")));
  await expect(page.getByText("Nothing in the catalog has this address")).toBeVisible();
  await page.route("**/graphql", (route) => route.fulfill({ contentType: "application/json", body: '{"data": {' }));
  await link(page, "Mappings").click();
  await expect(page.getByRole("alert")).toContainText("The server’s answer broke off");
});
