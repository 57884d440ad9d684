import type { Page } from "@playwright/test";
import { holdsCredential } from "../src/edit/drafts";
import { withoutSecrets } from "../src/mapping/text";
import { annotate, clash, expectValues, fill, saveDialog, stored } from "./support/forms";
import { assetPath, type Caller } from "./support/gateway";
import { inspect } from "./support/inspect";
import { button, expect, input, link, row, test } from "./support/test";

const orders = "create table orders (id int, total int, note text)";
const reading = (...fields: string[]) => ({ shop: { orders: fields } });
const type = (page: Page, ...fields: string[]) => fill(page, { Mapping: JSON.stringify(reading(...fields)) });
const expectText = (page: Page, ...fields: string[]) =>
  expectValues(page, { Mapping: JSON.stringify(reading(...fields), null, 2) });

async function save(caller: Caller, owner: string | null, ...fields: string[]) {
  const { saveMapping } = await caller.graphql<{ saveMapping: { urn: string } }>(
    `mutation($owner: String, $fields: MappedFields!) {
      saveMapping(name: "export", owner: $owner, input: { mappedFields: $fields }) { urn }
    }`,
    { owner, fields: reading(...fields) },
  );
  return saveMapping.urn;
}

test("an old copy never replaces a colleague's mapping", async ({ page, gateway, postgres }) => {
  const admin = await gateway.newTenant("colleagues");
  await admin.connect({ ...postgres.createDatabase("colleagues", orders), name: "shop" });
  await save(admin, "ana", "id");
  await page.goto(admin.link("/mappings"));
  await link(page, "export").click();
  await save(admin, null, "id", "total");
  await link(page, "Open in the checker").click();
  await button(page, "Save…").click();
  await saveDialog(page, "Replace");
  await page.reload();
  await expectText(page, "id", "total");

  await type(page, "id", "note");
  await button(page, "Save…").click();
  await save(admin, null, "total");
  await button(page, "Replace").click();
  await expect(clash(page, "Mapping")).toContainText("total");
  await expect(button(page, "Replace")).toBeDisabled();
  await inspect(page, "mapping-clash");
  await button(page, "Cancel").click();
  await expect(button(page, "Save…")).toBeDisabled();
  await button(page, "Keep both").click();
  await button(page, "Save…").click();
  await saveDialog(page, "Replace");
  await page.reload();
  await expectText(page, "total", "id", "note");
  await expect(row(page, "export")).toContainText("ana");
});

test("a mapping's owner is kept, or changed, and its notes end with it", async ({ page, gateway, postgres }) => {
  const admin = await gateway.newTenant("mapping-owners");
  await admin.connect({ ...postgres.createDatabase("mapping_owners", orders), name: "shop" });
  const urn = await save(admin, "ana", "id");
  const saveFromBlank = async (action: string, typed: Record<string, string> = {}) => {
    await page.goto(admin.link("/mappings"));
    await type(page, "total");
    await button(page, "Save…").click();
    await fill(page, { Name: "export", ...typed });
    await saveDialog(page, action);
    await page.reload();
    await expectText(page, "total");
  };
  await saveFromBlank("Replace");
  await expect(row(page, "export")).toContainText("ana");
  await annotate(admin, urn, { owner: "bo", description: "Runs nightly" });
  await saveFromBlank("Replace", { Owner: "cy" });
  await expect(row(page, "export")).toContainText("cy");

  await button(page, "Delete export").click();
  await saveDialog(page, "Delete");
  await saveFromBlank("Save");
  await page.goto(gateway.url + assetPath(urn));
  await expect(page.getByText("Nobody has described this yet")).toBeVisible();
});

test("the verdict and the saved status agree", async ({ page, gateway, postgres }) => {
  const admin = await gateway.newTenant("verdicts");
  await admin.connect({ ...postgres.createDatabase("verdicts", orders), name: "shop" });
  postgres.run("verdicts", "alter table orders add coupon text");
  await page.goto(admin.link("/mappings"));
  await type(page, "coupon");
  await input(page, "Skip the cache").check();
  await button(page, "Check").click();
  const valid = page.getByText("The mapping is valid");
  await expect(valid).toBeVisible();
  await expect(page.getByText("What is recorded of shop is out of date")).toBeVisible();
  await button(page, "Save…").click();
  await fill(page, { Name: "coupons" });
  await saveDialog(page);
  await expect(row(page, "coupons")).toContainText("Valid");

  await button(page, "Check").click();
  await expect(page.getByText("This is by the recorded versions")).toHaveCount(0);
  await expect(valid).toBeVisible();
  postgres.run("verdicts", "alter table orders drop coupon");
  await admin.pull("shop");
  await expect(row(page, "coupons")).toContainText("Broken");
  await expect(page.getByText("Field not found")).toBeVisible();
  await expect(valid).toHaveCount(0);
});

test("the checker's draft comes back without a payload's secrets, and in its tenant alone", async ({
  page,
  gateway,
}) => {
  await gateway.newTenant("next-door");
  const mapping = JSON.stringify(reading("id"));
  const payload = `{"credentials": {"pw": "hunter2"}, "mappedFields": ${mapping}}`;
  await page.goto(gateway.operator.link("/t/demo/mappings"));
  await fill(page, { Mapping: payload });
  await link(page, "Browse").click();
  await link(page, "Mappings").click();
  await expectValues(page, { Mapping: payload });
  expect(await stored(page)).not.toContain("hunter2");
  await page.goto(`${gateway.url}/t/next-door/mappings`);
  await expectValues(page, { Mapping: "" });
  await page.goto(`${gateway.url}/t/demo/mappings`);
  await expectValues(page, { Mapping: mapping });
});

test("what may be a credential is not stored", () => {
  for (const text of ['{"shop": {"users": ["id", "password"', "shop:\n  tokens:\n    - id\n  users:\n", ""]) {
    expect(withoutSecrets(text)).toBe(text);
    expect(holdsCredential(text)).toBe(false);
  }
  for (const text of ["hunter2", '{"db": {"pw": "hunter2"', "shop:\n  users: [id] # password hunter2"]) {
    expect(withoutSecrets(text)).toBeNull();
  }
  expect(withoutSecrets("pw: hunter2\nmappedFields:\n  a:\n    t: [id]\n  b:\n    t: []\nother: x\n")).toBe(
    "  a:\n    t: [id]\n  b:\n    t: []\n",
  );
  for (const text of [
    "postgres://app:hunter2@db/shop",
    "Server=db;Password=hunter2",
    "https://bi.example.com/?api_key=hunter2",
    "-----BEGIN EC PRIVATE KEY-----",
    `sg_${"a".repeat(26)}`,
  ]) {
    expect(holdsCredential(text), text).toBe(true);
  }
});
