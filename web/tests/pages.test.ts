import { assetPath, type Caller } from "./support/gateway";
import { inspect } from "./support/inspect";
import { startMetabase } from "./support/metabase";
import { button, expect, input, link, table, test, title } from "./support/test";

async function firstOf(caller: Caller, kind: string) {
  const { assets } = await caller.graphql<{ assets: { nodes: [{ urn: string }] } }>(
    `{ assets(filter: { kinds: [${kind}] }) { nodes { urn } } }`,
  );
  return assetPath(assets.nodes[0].urn);
}

test("every page is accessible in both themes, and fits a phone", async ({ page, gateway }) => {
  test.slow();
  const [orders, total] = await Promise.all([
    gateway.demo.urn("shop", "orders"),
    gateway.demo.urn("shop", "orders", "total_cents"),
  ]);
  const pages: [name: string, path: string, readyText: string, act?: () => Promise<void>][] = [
    ["home", "/", "Recent changes"],
    ["search-box", "/", "See ", () => page.getByRole("combobox").fill("ord")],
    ["browse", "/search?q=cust", "customers"],
    ["connection", "/connections/shop", "payments"],
    ["history", "/connections/shop/history", "Version 2"],
    ["pulls", "/connections/shop/pulls", "Latest pulls"],
    ["settings", "/connections/shop/settings", "More settings"],
    ["live-table", "/connections/shop/live?table=orders", "total_cents"],
    ["table", assetPath(orders), "Used by"],
    ["editor", assetPath(orders), "Describe orders", () => button(page, "Edit").click()],
    ["field", assetPath(total), "Used by"],
    ["lineage", assetPath(total, "lineage"), "The path of"],
    ["table-history", assetPath(orders, "history"), "coupon_code"],
    ["impact", assetPath(total, "impact"), "invoice-export"],
    ["job", await firstOf(gateway.demo, "JOB"), "Latest runs"],
    ["mapping", await firstOf(gateway.demo, "MAPPING"), "Against the recorded"],
    ["checker", "/mappings?name=crm-sync", "Field not found", () => button(page, "Check").click()],
    ["new-connection", "/new-connection", "Password"],
    ["new-bi-source", "/new-bi-source", "Password"],
    ["keys", "/admin", "Revoke"],
    ["audit", "/admin/audit", "connection.create"],
    ["not-found", "/connections/none", "Not found"],
    ["graphiql", "/graphiql", "Sources"],
  ];
  await page.goto(gateway.demo.link());
  await page.getByRole("banner").waitFor();
  for (const [name, path, readyText, act] of pages) {
    await page.goto(gateway.url + path);
    await act?.();
    await page.getByText(readyText).first().waitFor();
    await inspect(page, name);
  }
});

test("so are the sign-in and the operator's pages", async ({ page, gateway, expectedErrors }) => {
  expectedErrors.push(/status of 401/);
  await page.goto(gateway.url);
  await button(page, "Sign in").waitFor();
  await inspect(page, "sign-in");
  await page.goto(gateway.operator.link("/admin/tenants"));
  await page.getByText("Demo shop").waitFor();
  await inspect(page, "tenants");
});

test("a BI tool is added, and leads from a dashboard to the field behind it", async ({ page, gateway, postgres }) => {
  const admin = await gateway.newTenant("reports");
  const database = postgres.createDatabase(
    "sales",
    "create table orders (id int, total int); comment on column orders.total is 'In cents.'",
  );
  await admin.connect(database);
  const metabase = await startMetabase(database);
  try {
    await page.goto(admin.link("/new-bi-source"));
    await input(page, "Name").fill("metabase");
    await input(page, "Tool").selectOption("METABASE");
    await input(page, "Address").fill(metabase.url);
    await input(page, "Password or API key").fill("key");
    await button(page, "Test and add").click();
    await page.getByText("Added and pulled").waitFor();
    await link(page, "Open metabase").click();
  } finally {
    metabase.stop();
  }
  await link(page, "Weekly sales").waitFor();
  await inspect(page, "bi-source");
  await link(page, "Weekly sales").click();
  await link(page, "Revenue").waitFor();
  await inspect(page, "dashboard");
  await link(page, "Revenue").click();
  await expect(title(page)).toHaveText("Revenue");
  await inspect(page, "chart");
  await expect(link(page, "Open in the BI tool ↗")).toHaveAttribute("href", `${metabase.url}/question/1`);
  await link(page, "orders.total").click();
  await expect(page.getByText("In cents.")).toBeVisible();
  await link(page, "Impact").click();
  await expect(table(page, "Affected")).toContainText("Weekly sales");
  await page.goto(gateway.url + (await firstOf(admin, "BI_DATASET")));
  await expect(title(page)).toHaveText("Order model");
  await inspect(page, "bi-dataset");
});
