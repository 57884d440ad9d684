import type { Page } from "@playwright/test";
import { annotate, clash, expectValues, fill, saveDialog, stored } from "./support/forms";
import { assetPath } from "./support/gateway";
import { inspect } from "./support/inspect";
import { button, expect, input, link, test } from "./support/test";

const description = (page: Page) => page.getByRole("region", { name: "Description", exact: true });

test("a conflict takes a choice, and a version can be restored", async ({ page, gateway, postgres }) => {
  const admin = await gateway.newTenant("writers");
  await admin.connect(postgres.createDatabase("writers", "create table orders (id int)"));
  const urn = await admin.urn("writers", "orders");
  await annotate(admin, urn, { description: "First" });
  await page.goto(admin.link(assetPath(urn)));
  await button(page, "Edit").click();
  await fill(page, { Description: "Mine", Tags: "core" });
  await annotate(admin, urn, { description: "Theirs", owner: "buyers" });
  await input(page, "Description").press("Control+Enter");
  await expect(clash(page, "Description")).toContainText("Theirs");
  await input(page, "Description").press("Control+Enter");
  await page.keyboard.press("Escape");
  await page.reload();
  await expect(description(page)).toContainText(/Unsaved draft.*Theirs/);
  await button(page, "Edit").click();
  await expect(button(page, "Save")).toBeDisabled();
  await inspect(page, "annotation-clash");
  await button(page, "Keep both").click();
  await saveDialog(page);
  await page.reload();
  await expect(description(page)).toContainText("Theirs\n\nMine");
  await expect(link(page, "buyers")).toBeVisible();
  await expect(link(page, "core")).toBeVisible();

  await button(page, "Versions").click();
  const versions = page.getByRole("dialog").getByRole("listitem");
  await expect(versions).toHaveText([/by key test.*Current.*Mine/s, /Theirs.*Owner: buyers/, /First/]);
  await inspect(page, "annotation-versions");
  await versions.last().getByRole("button", { name: "Restore" }).click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await page.reload();
  await expect(description(page)).toContainText("First");
  await expect(link(page, "buyers")).toHaveCount(0);
});

test("a save whose answer was lost can be sent again", async ({ page, gateway, postgres, expectedErrors }) => {
  expectedErrors.push(/ERR_FAILED|NetworkError/);
  const admin = await gateway.newTenant("retry");
  await admin.connect(postgres.createDatabase("retry", "create table orders (id int)"));
  const urn = await admin.urn("retry", "orders");
  await page.goto(admin.link(assetPath(urn)));
  await button(page, "Edit").click();
  await fill(page, { Description: "Once" });
  await annotate(admin, urn, { owner: "buyers" });
  await page.route("**/graphql", async (route) => {
    await route.fetch();
    await route.abort();
  });
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toContainText("cannot be reached");
  await page.unrouteAll();
  await saveDialog(page);
  await button(page, "Versions").click();
  await expect(page.getByRole("dialog").getByRole("listitem")).toHaveText([/Once.*buyers/, /No description.*buyers/]);
});

test("a note follows its column onto a dropped one's name", async ({ page, gateway, postgres }) => {
  const admin = await gateway.newTenant("prices");
  await admin.connect(postgres.createDatabase("prices", "create table items (id int, price real, price_new int)"));
  const price = await admin.urn("prices", "items", "price");
  await annotate(admin, price, { description: "In euros" });
  await annotate(admin, await admin.urn("prices", "items", "price_new"), { description: "In cents" });
  postgres.run("prices", "alter table items drop price; alter table items rename price_new to price");
  await admin.pull("prices");
  await page.goto(admin.link(assetPath(price)));
  await expect(description(page).getByRole("paragraph")).toHaveText("In cents");
  await button(page, "Versions").click();
  await expect(page.getByRole("dialog").getByRole("listitem")).toHaveText([/In cents/, /In euros/]);

  postgres.run("prices", "alter table items add price_new numeric");
  await admin.pull("prices");
  postgres.run("prices", "alter table items drop price; alter table items rename price_new to price");
  await admin.pull("prices");
  await page.reload();
  await expect(page.getByText("Nobody has described this yet")).toBeVisible();
  await button(page, "Versions").click();
  await page.getByRole("dialog").getByRole("button", { name: "Restore" }).first().click();
  await expect(description(page).getByRole("paragraph")).toHaveText("In cents");
});

test("a draft outlives the sign-in, and is its writer's alone", async ({ page, gateway, expectedErrors }) => {
  expectedErrors.push(/status of 401/);
  const path = assetPath(await gateway.demo.urn("shop", "refunds"));
  const key = await gateway.demo.newKey("EDITOR");
  const signInAgain = async (key: string) => {
    await page.context().clearCookies();
    await button(page, "Save").click();
    await fill(page, { Key: key });
    await button(page, "Sign in").click();
    await button(page, "Edit").click();
  };
  await page.goto(gateway.as(key).link(path));
  await button(page, "Edit").click();
  await fill(page, { Description: "Half a thought" });
  await signInAgain(key);
  await expectValues(page, { Description: "Half a thought" });
  await signInAgain(await gateway.demo.newKey("EDITOR"));
  await expect(input(page, "Description")).not.toHaveValue("Half a thought");
  expect(await stored(page)).not.toContain("Half a thought");

  await fill(page, { Description: "Another thought" });
  expect(await stored(page)).toContain("Another thought");
  await page.keyboard.press("Escape");
  await button(page, "Sign out").click();
  await input(page, "Key").waitFor();
  expect(await stored(page)).not.toContain("Another thought");
});
