import { inspect } from "./support/inspect";
import { button, expect, input, table, test } from "./support/test";

test("search takes people's words, and narrows by connection, owner and tag", async ({ page, gateway, postgres }) => {
  const admin = await gateway.newTenant("films");
  const script = `
    create table customer (id int, email text);
    create table address (id int, phone text);
    create table category (id int);
    create table rental (id int);
    comment on table rental is 'A film that a customer has borrowed.'`;
  await admin.connect({ ...postgres.createDatabase("films", script), owner: "rentals desk" });
  await admin.connect({ ...postgres.createDatabase("mailings", "create table list (email text)"), owner: "marketing" });
  await admin.graphql(`mutation($urn: ID!) { annotate(urn: $urn, input: { tags: ["pii"] }) { urn } }`, {
    urn: await admin.urn("films", "customer", "email"),
  });
  await admin.sendEvent({
    job: { namespace: "cron", name: "dun", facets: { ownership: { owners: [{ name: "billing" }] } } },
  });
  const names = table(page, "Results").locator(".asset-link");
  const partial = page.getByText("Nothing has all of these words");
  const search = (text: string) => input(page, "Search the catalog").fill(text);

  await page.goto(admin.link("/search"));
  for (const [text, found] of Object.entries({
    categories: "category",
    borowed: "rental",
    billing: "dun",
    marketing: "list",
  })) {
    await search(text);
    await expect(names).toHaveText([found]);
    await expect(partial).toHaveCount(0);
  }
  await search("phone number");
  await expect(names).toHaveText(["phone"]);
  await search("email address");
  await expect(names).toHaveText(["address", "email", "email"]);
  await expect(partial).toBeVisible();
  await inspect(page, "search-partial");

  await search("email");
  await input(page, "Connection").selectOption("mailings");
  await expect(table(page, "Results")).not.toContainText("customer");
  await input(page, "Connection").selectOption("");
  await input(page, "Owner").selectOption("rentals desk");
  await expect(table(page, "Results")).not.toContainText("mailings");
  await search("");
  await input(page, "Tag").selectOption("pii");
  await page.reload();
  await expect(names).toHaveText(["email"]);
  await expect(input(page, "Owner").getByRole("option")).toHaveText([
    "Any owner",
    "billing",
    "marketing",
    "rentals desk",
  ]);
  await expect(button(page, "Policies")).toBeVisible();
});
