import { inspect } from "./support/inspect";
import { button, expect, input, link, row, runExample, test, title } from "./support/test";

test("a reload shows the same tenant, whatever another tab has chosen", async ({ page, gateway, context }) => {
  await (await gateway.newTenant("first-tab")).newKey("PRODUCER");
  await page.goto(gateway.operator.link("/t/first-tab/admin"));
  await expect(row(page, "Producer")).toBeVisible();

  const other = await context.newPage();
  await other.goto(`${gateway.url}/t/first-tab/`);
  await input(other, "Tenant").selectOption("demo");
  await expect(other).toHaveURL(`${gateway.url}/t/demo/`);
  await other.close();

  await page.reload();
  await expect(input(page, "Tenant")).toHaveValue("first-tab");
  await expect(row(page, "Producer")).toBeVisible();
  await expect(link(page, "Browse")).toHaveAttribute("href", "/t/first-tab/search");
  await link(page, "GraphiQL").click();
  await expect(page).toHaveURL(`${gateway.url}/t/first-tab/graphiql`);
  await expect(await runExample(page, "Sources")).toContainText('"nodes": []');

  await page.goto(`${gateway.url}/t/never-made/admin`);
  await expect(title(page)).toHaveText("There is no such tenant");
});

test("a link without a tenant gets one, and another tenant's link shows nothing of one's own", async ({
  page,
  gateway,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 401/);
  const theirs = await gateway.newTenant("theirs");
  await page.goto(gateway.demo.link("/search?q=orders"));
  await expect(page).toHaveURL(`${gateway.url}/t/demo/search?q=orders`);

  await page.goto(`${gateway.url}/t/theirs/admin`);
  await expect(title(page)).toHaveText("This page is another tenant’s");
  await inspect(page, "other-tenant");
  await button(page, "Sign in with another key").click();
  await input(page, "Key").fill(theirs.key);
  await button(page, "Sign in").click();
  await expect(button(page, "Make the key")).toBeVisible();
  await expect(page).toHaveURL(`${gateway.url}/t/theirs/admin`);
});
