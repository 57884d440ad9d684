import type { Page } from "@playwright/test";
import { readFileSync } from "node:fs";
import { card, expectInView, flawsOf, randomFrom, settled, viewOf } from "./support/drawing";
import { assetPath } from "./support/gateway";
import { inspect, photograph } from "./support/inspect";
import { button, expect, input, link, row, table, test, title } from "./support/test";

const cards = (page: Page) => page.locator(".table-card");
const lineTitles = async (page: Page) => (await page.locator(".picture .wire title").allTextContents()).sort();

/** Saves the diagram, and reads the file back as XML. */
async function saved(page: Page) {
  const download = page.waitForEvent("download");
  await button(page, "Save as SVG").click();
  const text = readFileSync(await (await download).path(), "utf8");
  const read = await page.evaluate((text) => {
    const elements = [...new DOMParser().parseFromString(text, "image/svg+xml").querySelectorAll("*")];
    return {
      tags: [...new Set(elements.map(({ localName }) => localName))].sort(),
      attributes: [...new Set(elements.flatMap((element) => element.getAttributeNames()))],
      texts: elements.filter(({ localName }) => localName === "text").map(({ textContent }) => textContent),
    };
  }, text);
  return { text, name: (await download).suggestedFilename(), ...read };
}

const store = `
  create schema billing;
  create table staff (id int primary key, boss_id int references staff, name text);
  create table customers (id int primary key, email text not null, rep_id int references staff);
  create table orders (shop int, number int, customer_id int not null references customers on delete cascade, primary key (shop, number));
  create table lines (shop int not null, number int not null, sku text, foreign key (shop, number) references orders);
  create table visits (at date, customer_id int not null, staff_id int) partition by range (at);
  create table visits_1 partition of visits for values from ('2020-01-01') to ('2021-01-01');
  create table visits_2 partition of visits for values from ('2021-01-01') to ('2022-01-01');
  create table visits_3 partition of visits default;
  alter table visits add foreign key (customer_id) references customers;
  alter table visits_1 add foreign key (staff_id) references staff;
  alter table visits_2 add foreign key (staff_id) references staff;
  create table billing.plans (id int primary key);
  alter table customers add plan_id int references billing.plans;
  create table billing.invoices (id int primary key, customer_id int not null references customers);
  create table notes (body text);
  create view emails as select email from customers`;

test("a schema's keys are drawn, of every kind", async ({ page, gateway, postgres }) => {
  const admin = await gateway.newTenant("keys");
  await admin.connect(postgres.createDatabase("store", store));
  await page.goto(admin.link("/connections/store"));
  await page.getByRole("navigation", { name: "Sections" }).getByRole("link", { name: "Diagram" }).click();
  await input(page, "Schema").selectOption("public");
  await expect(page.locator(".table-card.outside")).toHaveCount(2);
  await expect(cards(page)).toHaveCount(8);
  expect(await lineTitles(page)).toEqual([
    "billing.invoices (customer_id) → customers (id)",
    "customers (plan_id) → billing.plans (id)",
    "customers (rep_id) → staff (id)",
    "lines (shop, number) → orders (shop, number)",
    "orders (customer_id) → customers (id)",
    "staff (boss_id) → staff (id)",
    "visits (customer_id) → customers (id)",
    "visits (staff_id) → staff (id)",
  ]);
  await expect(card(page, "visits")).toContainText("3 partitions");
  await expect(row(page, "staff_id")).toContainText("Only on 2 partitions");
  await expect(row(page, "orders customer_id")).toContainText("On delete cascade");
  await expect(page.locator(".frame-title")).toContainText(["No foreign keys"]);
  expect(await flawsOf(page)).toEqual([]);
  await inspect(page, "diagram-schema");

  await expect(card(page, "customers")).not.toContainText("email");
  await button(page, "All fields").click();
  await expect(card(page, "customers")).toContainText("email");
  expect(await flawsOf(page)).toEqual([]);

  await card(page, "orders").getByRole("link").focus();
  await expect(page.locator(".highlight .wire")).toHaveCount(2);
  await page.keyboard.press("Enter");
  await expect(title(page)).toHaveText("orders");
  await expect(cards(page)).toHaveCount(3);
  await link(page, "Refers to staff").click();
  await expect(title(page)).toHaveText("staff");
  await card(page, "customers").getByRole("link", { name: "customers" }).click();
  await expect(cards(page)).toHaveCount(6);
  expect(await flawsOf(page)).toEqual([]);
  await inspect(page, "diagram-table");
  await link(page, "The whole schema").click();
  await expect(input(page, "Schema")).toHaveValue("public");
  await input(page, "Filter tables").fill("nothing");
  await expect(page.getByText("No table matches")).toBeVisible();

  await page.goto(admin.link(assetPath(await admin.urn("store", "visits"))));
  await expect(table(page, "Fields").getByRole("link", { name: "→ staff.id" })).toHaveCount(1);
  await expect(table(page, "Refers to").getByRole("row").filter({ hasText: "staff" })).toHaveText([
    /only on 2 partitions/,
  ]);
});

test("a saved diagram stands alone, and names stay text", async ({ page, gateway, postgres }) => {
  const admin = await gateway.newTenant("saved");
  const script = `
    create table "<script>alert(1)</script>" ("]]><a href='x'>&amp;" int primary key);
    create table "注文" (U&"bell\\0007" int references "<script>alert(1)</script>")`;
  await admin.connect(postgres.createDatabase("odd", script));
  await page.goto(admin.link("/connections/odd/diagram"));
  await settled(page);
  const file = await saved(page);
  expect(file.name).toBe("diagram-odd.svg");
  expect(file.tags).toEqual(["g", "path", "rect", "svg", "text", "title"]);
  expect(file.attributes.filter((name) => /^on|href|class|style/.test(name))).toEqual([]);
  expect(file.text).not.toMatch(/var\(|currentcolor/i);
  for (const text of ["<script>alert(1)</script>", "]]><a href='x'>&amp;", "注文", "bell\uFFFD"]) {
    expect(file.texts.join("\n")).toContain(text);
  }
});

/** 25 subjects of 19 tables, most of which also refer to the tenants or the users, and 23 tables with no keys. */
function largeSchema() {
  const random = randomFrom(11);
  const subjects =
    "order invoice stock ship hr pay crm ticket asset lease claim risk ad mail loan fleet menu room exam lab tax audit plan vote wiki";
  const statements = [
    "create table tenants (id int primary key)",
    "create table users (id int primary key, tenant_id int not null references tenants)",
    ...Array.from({ length: 23 }, (_, n) => `create table import_${n} (line text)`),
  ];
  const made: string[] = [];
  for (const subject of subjects.split(" ")) {
    const names = Array.from({ length: 19 }, (_, n) => (n === 0 ? `${subject}s` : `${subject}_part_${n}`));
    names.forEach((name, n) => {
      const targets = new Set([
        names[n > 0 ? random(Math.min(n, 5)) : -1],
        random(4) === 0 && n > 0 && names[random(n)],
        random(2) === 0 && "tenants",
        random(4) === 0 && "users",
        random(12) === 0 && made[random(made.length + 1)],
      ]);
      const keys = [...targets].flatMap((target) => (target ? `, ${target}_id int not null references ${target}` : []));
      statements.push(`create table ${name} (id int primary key, name text, created_at timestamptz${keys.join("")})`);
    });
    made.push(...names);
  }
  return statements.join(";\n");
}

const frameTimeWhilePanning = (page: Page) =>
  page.locator(".canvas").evaluate(async (canvas) => {
    const times = [];
    for (let frame = 0, last = performance.now(); frame < 30; frame++) {
      canvas.dispatchEvent(new KeyboardEvent("keydown", { key: frame < 15 ? "ArrowDown" : "ArrowUp", bubbles: true }));
      const now = await new Promise(requestAnimationFrame);
      times.push(now - last);
      last = now;
    }
    return times.sort((a, b) => a - b)[15]?.toFixed(1);
  });

test("500 tables open as a map of groups, and no key is lost", async ({ page, gateway, postgres }) => {
  const admin = await gateway.newTenant("large");
  const script = largeSchema();
  await admin.connect(postgres.createDatabase("erp", script));
  const opened = Date.now();
  await page.goto(admin.link("/connections/erp/diagram"));
  await expect(cards(page)).toHaveCount(500);
  console.log(`500 tables: drawn after ${Date.now() - opened} ms`);
  await expectInView(page, "wikis");
  console.log(`500 tables: ${await frameTimeWhilePanning(page)} ms a frame while panning the map`);
  await photograph(page, "diagram-large");
  const fromAfar = await saved(page);

  await page
    .locator(".signs")
    .getByRole("button", { name: /^invoice/ })
    .first()
    .press("Enter");
  await expectInView(page, "invoice_part_4");
  expect((await viewOf(page, "invoices")).zoom).toBeGreaterThanOrEqual(0.8);
  expect(await flawsOf(page)).toEqual([]);
  await photograph(page, "diagram-group");

  console.log(`500 tables: ${await frameTimeWhilePanning(page)} ms a frame while panning, at the median`);
  const file = await saved(page);
  expect(file.text === fromAfar.text, "the file is the same at any zoom").toBe(true);
  await button(page, "All fields").click();
  await expect(card(page, "invoice_part_4")).toContainText("created_at");
  expect((await viewOf(page, "invoices")).zoom).toBeGreaterThanOrEqual(0.8);

  const keys = script.split(" references ").length - 1;
  const named = file.texts.filter((text) => text.startsWith("→ ")).length;
  expect((await lineTitles(page)).length + named).toBe(keys);
  await expect(table(page, "Foreign keys")).toHaveAttribute("aria-rowcount", String(keys + 1));

  await input(page, "Filter tables").fill("wiki");
  await expect(page.locator(".table-card:not(.outside)")).toHaveCount(19);

  await page.goto(gateway.url + assetPath(await admin.urn("erp", "users"), "diagram"));
  await expect(cards(page)).toHaveCount(script.split("references users").length + 1);
  await expectInView(page, "users");
  await photograph(page, "diagram-hub");
});
