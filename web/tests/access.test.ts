import { assetPath } from "./support/gateway";
import { button, expect, input, link, row, runExample, test, title } from "./support/test";

test("a link signs in and leaves the key nowhere that a script can read", async ({ page, gateway }) => {
  await page.goto(gateway.demo.link());
  await expect(title(page)).toHaveText("Demo shop");
  expect(page.url()).toBe(`${gateway.url}/t/demo/`);
  expect(await page.evaluate(() => [document.cookie, localStorage.length, sessionStorage.length])).toEqual(["", 0, 0]);
  expect(await page.context().cookies()).toMatchObject([{ httpOnly: true, sameSite: "Strict" }]);
});

test("a key is made, signs in as a reader, and is revoked", async ({ page, gateway, expectedErrors }) => {
  expectedErrors.push(/status of 401/);
  await page.goto(gateway.demo.link("/admin"));
  await input(page, "Name").fill("analyst");
  await button(page, "Make the key").click();
  const key = await page.getByRole("status").getByRole("code").innerText();
  await button(page, "Sign out").click();

  await input(page, "Key").fill("wrong");
  await button(page, "Sign in").click();
  await expect(page.getByRole("alert")).toBeVisible();
  await input(page, "Key").fill(key);
  await button(page, "Sign in").click();
  await link(page, "Browse").waitFor();
  await expect(link(page, "Admin")).toHaveCount(0);
  await page.goto(gateway.url + assetPath(await gateway.demo.urn("shop", "orders")));
  await expect(title(page)).toHaveText("orders");
  await expect(page.getByRole("button", { name: /Edit|Describe/ })).toHaveCount(0);

  await page.goto(gateway.demo.link("/admin"));
  await button(page, "Revoke analyst").click();
  await button(page, "Revoke").click();
  await expect(row(page, "analyst")).toHaveCount(0);
  await link(page, "Audit log").click();
  await expect(row(page, "analyst")).toHaveCount(2);
  await page.goto(gateway.as(key).link());
  await expect(page.getByRole("alert")).toBeVisible();
});

test("the operator switches tenant, for GraphiQL too", async ({ page, gateway }) => {
  await page.goto(gateway.operator.link("/admin/tenants"));
  await input(page, "Slug").fill("a-new-one");
  await button(page, "Make the tenant").click();
  await expect(page.getByText("No database is connected yet")).toBeVisible();
  await input(page, "Tenant").selectOption("demo");
  await expect(title(page)).toHaveText("Demo shop");
  await link(page, "GraphiQL").click();
  await expect(await runExample(page, "Sources")).toContainText("warehouse");
});

test("a server that cannot be reached is an error that can be retried", async ({ page, gateway, expectedErrors }) => {
  expectedErrors.push(/ERR_FAILED/);
  await page.goto(gateway.demo.link());
  await expect(row(page, "warehouse-staging")).toBeVisible();
  await page.route("**/graphql", (route) => route.abort());
  await link(page, "Browse").click();
  await expect(page.getByRole("alert")).toContainText("The server cannot be reached");
  await page.unrouteAll();
  await button(page, "Try again").click();
  await expect(link(page, "customers")).toBeVisible();
});
