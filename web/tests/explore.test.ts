import { readFileSync } from "node:fs";
import { button, expect, input, link, row, runExample, table, test, title } from "./support/test";

test("search, table, annotate, lineage, impact", async ({ page, gateway }) => {
  await page.goto(gateway.demo.link());
  await expect(title(page)).toHaveText("Demo shop");
  await page.keyboard.press("/");
  await page.keyboard.type("orders");
  await page.getByRole("option", { name: /^orders Table in shop/ }).click();
  await expect(title(page)).toHaveText("orders");
  await expect(row(page, "customer_id").first()).toContainText("customers.id");

  await button(page, "Describe placed_at").click();
  await input(page, "Description").fill("When the basket was checked out, in Reykjavík.");
  await input(page, "Tags").fill("time, core");
  await button(page, "Save").click();
  await expect(row(page, "placed_at").first()).toContainText("When the basket was checked out");

  await link(page, "Lineage").click();
  await button(page, "Fields of orders").click();
  await page.getByRole("group", { name: "orders", exact: true }).getByRole("button", { name: "total_cents" }).click();
  await expect(
    page.getByRole("group", { name: "unpaid_orders" }).getByRole("button", { name: "total_cents" }),
  ).toBeVisible();
  await expect(
    page
      .getByRole("group", { name: "daily_revenue", exact: true })
      .getByRole("button", { name: "revenue", exact: true }),
  ).toBeVisible();

  await link(page, "What breaks if it changes").click();
  await expect(row(page, "invoice-export")).toContainText("finance team");
  const download = page.waitForEvent("download");
  await button(page, "Export CSV").click();
  expect(readFileSync(await (await download).path(), "utf8")).toContain(
    '"Mapping","invoice-export","","finance team",1,"yes"',
  );

  await page.keyboard.press("/");
  await page.keyboard.type("reykjavik");
  await page.keyboard.press("Enter");
  await expect(title(page)).toHaveText("placed_at");
  await page.goBack();
  await expect(table(page, "Affected")).toBeVisible();
});

test("the arrow keys choose a result", async ({ page, gateway }) => {
  await page.goto(gateway.demo.link());
  await page.getByRole("combobox").fill("pay");
  await expect(page.getByRole("option").first()).toContainText("payment");
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/\/search\?q=pay$/);
  await button(page, "Tables").click();
  await expect(row(page, "payment_id")).toHaveCount(0);
  await expect(link(page, "payments")).toBeVisible();
});

test("a broken mapping shows its issues, and suggestions mend it", async ({ page, gateway }) => {
  await page.goto(gateway.demo.link("/mappings"));
  await page.getByRole("textbox").fill('{"shop": {"customers": ["id", "emial"], "ordrs": ["id"]}}');
  await button(page, "Check").click();
  await expect(table(page, "Issues")).toContainText("Field not found");
  await button(page, "Use email").click();
  await button(page, "Use orders").click();
  await expect(page.getByText("The mapping is valid")).toBeVisible();
  await button(page, "Save…").click();
  await input(page, "Name").fill("newsletter");
  await button(page, "Save").click();
  await expect(row(page, "newsletter")).toContainText("Valid");
});

test("GraphiQL opens on examples, and each one runs", async ({ page, gateway }) => {
  await page.goto(gateway.demo.link("/graphiql"));
  const answers = {
    Sources: "warehouse",
    Search: "email",
    RecentChanges: "fax",
    TablesRightNow: "SOURCE",
    CheckAMapping: "FIELD_NOT_FOUND",
    WhatBreaks: "distance",
  };
  for (const [name, answer] of Object.entries(answers)) {
    const result = await runExample(page, name);
    await expect(result).toContainText(answer);
    await expect(result).not.toContainText('"errors"');
  }
});

test("a skeleton says why it is thin", async ({ page, gateway }) => {
  const admin = await gateway.newTenant("thin");
  await admin.sendEvent({
    job: { namespace: "cron", name: "load" },
    outputs: [{ namespace: "postgres://far.example:5432", name: "crm.public.leads" }],
  });
  await page.goto(admin.link("/search?q=leads&kind=TABLE"));
  await table(page, "Results").getByRole("link").click();
  await expect(page.getByText("Only lineage has named this table")).toBeVisible();
});
