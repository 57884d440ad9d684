// The main paths, in a stock Firefox. Over WebDriver BiDi, React does not notice fill() and Playwright reports no
// download, so these tests press keys and read the folder of downloads.
import type { Locator } from "@playwright/test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { card, expectInView, flawsOf } from "./support/drawing";
import { test } from "./support/firefox";
import { button, expect, input, link, row, table, title } from "./support/test";

async function type(field: Locator, text: string) {
  await field.press("ControlOrMeta+a");
  await field.pressSequentially(text);
}

test("search, annotate, lineage, impact", async ({ page, gateway }) => {
  await page.goto(gateway.demo.link());
  await expect(title(page)).toHaveText("Demo shop");
  await page.keyboard.type("/orders");
  await page.getByRole("option", { name: /^orders Table in shop/ }).click();

  await button(page, "Describe placed_at").click();
  await type(input(page, "Description"), "At checkout.");
  await button(page, "Save").click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await page.reload();
  await expect(table(page, "Fields")).toContainText("At checkout.");

  await link(page, "Lineage").click();
  await expectInView(page, "orders");
  await button(page, "Fields of orders").click();
  await card(page, "orders").getByRole("button", { name: "total_cents" }).click();
  await expect(card(page, "daily_revenue").locator(".lit")).toHaveText("revenue");
  expect(await flawsOf(page)).toEqual([]);

  await link(page, "What breaks if it changes").click();
  await expect(row(page, "invoice-export")).toContainText("finance team");
});

test("add PostgreSQL, save its diagram, see a change", async ({ page, gateway, postgres, launchOptions }) => {
  const { host, port, user, password } = postgres.createDatabase(
    "billing",
    "create table payers (id int primary key); create table invoices (payer int references payers, memo text)",
  );
  await page.goto((await gateway.newTenant("acme")).link());
  await link(page, "Add a connection").click();
  const typed = {
    Name: "billing",
    Host: host,
    Port: String(port),
    Database: "billing",
    User: user,
    Password: password,
  };
  for (const [label, value] of Object.entries(typed)) await type(input(page, label), value);
  await button(page, "Test and add").click();
  await link(page, "Open billing").click();
  await expect(link(page, "invoices")).toBeVisible();

  await link(page, "Diagram").click();
  await expectInView(page, "invoices");
  expect(await flawsOf(page)).toEqual([]);
  await button(page, "Save as SVG").click();
  const file = join(launchOptions.downloadsPath ?? "", "diagram-billing.svg");
  await expect.poll(() => existsSync(file) && readFileSync(file, "utf8")).toContain(">payers</text>");
  expect(readFileSync(file, "utf8")).not.toMatch(/var\(|currentcolor/i);

  postgres.run("billing", "alter table invoices drop memo");
  await button(page, "Pull now").click();
  await link(page, "History").click();
  await expect(row(page, "invoices.memo")).toContainText("field removed");
});

test("check a migration and a mapping", async ({ page, gateway }) => {
  await page.goto(gateway.demo.link("/check?connection=shop"));
  await type(input(page, "SQL"), "alter table orders drop total_cents");
  await page.keyboard.press("Control+Enter");
  await expect(page.getByRole("region", { name: "Result" })).toContainText("unpaid_orders");

  await link(page, "Mappings").click();
  await type(page.getByRole("textbox"), "shop: {customers: [emial]}");
  await button(page, "Check").click();
  await button(page, "Use email").click();
  await expect(page.getByText("The mapping is valid")).toBeVisible();
});
