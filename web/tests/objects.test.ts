import { importDbt } from "./support/dbt";
import { assetPath } from "./support/gateway";
import { inspect } from "./support/inspect";
import { button, expect, input, link, row, table, test, title } from "./support/test";
import { library } from "./support/library";

test("a database can be learned from its pages", async ({ page, gateway, postgres }) => {
  test.slow();
  const admin = await gateway.newTenant("learn");
  await admin.connect(postgres.createDatabase("library", library));
  const rowIn = (name: string, text: string) => table(page, name).getByRole("row").filter({ hasText: text });
  const definition = page.getByRole("region", { name: "Definition" });

  await test.step("by schema", async () => {
    await page.goto(admin.link("/connections/library"));
    await expect(row(page, "members")).toContainText("1.2K rows");
    await inspect(page, "contents");
    await page.getByRole("link", { name: /^billing 1$/ }).click();
    await expect(table(page, "Tables").getByRole("link")).toHaveText(["billing.fines"]);
    await expect(page.getByText("What members owe.")).toBeVisible();
    await button(page, "Routines").click();
    await expect(table(page, "Routines").getByRole("link")).toHaveText(["billing.fine_for(bigint)"]);
    await page.getByRole("link", { name: /^public/ }).click();
    await expect(row(page, "count_loan")).toContainText("trigger");
    await inspect(page, "routines");
    await button(page, "Types").click();
    await page.reload();
    await expect(page.getByLabel("Labels of loan_state").getByRole("listitem")).toHaveText([
      "out",
      "overdue",
      "returned",
    ]);
    await expect(row(page, "isbn")).toContainText("text");
    await inspect(page, "types");
    await button(page, "Tables").click();
    await link(page, "loans").click();
  });

  await test.step("a table", async () => {
    await expect(page.getByText("Row security is on")).toBeVisible();
    await expect(rowIn("Fields", "Primary key")).toContainText("numbered by the database");
    await expect(rowIn("Fields", "loan_state")).toContainText(/outoverduereturned.*default 'out'/);
    await expect(rowIn("Fields", "generated as")).toContainText("lent_on + 21");
    await expect(rowIn("Refers to", "members")).toContainText(/member_id → id.*on delete cascade.*on update no action/);
    await expect(rowIn("Referred to by", "billing.fines")).toContainText(/loan_id → id.*on delete set null/);
    await expect(rowIn("Indexes", "one_loan_a_book")).toContainText(
      /Unique btree.*book_id.*where.*returned_on IS NULL/,
    );
    await expect(rowIn("Indexes", "loans_by_state")).toContainText("state, due_on DESC");
    await expect(rowIn("Constraints", "in_order")).toContainText("returned_on >= lent_on");
    await expect(rowIn("Triggers", "loan_counted")).toContainText("After insert, for each row");
    await expect(rowIn("Policies", "own_loans")).toContainText(/Select, for everyone.*me\(\)/);
    await inspect(page, "table-objects");
    await page.getByRole("region", { name: "Indexes" }).evaluate((section) => section.scrollIntoView());
    await inspect(page, "table-objects-below");
  });

  await test.step("its code", async () => {
    await rowIn("Policies", "own_loans").getByRole("link").click();
    await expect(definition).toContainText("Permissive");
    await expect(table(page, "Uses")).toContainText("member_id");
    await expect(table(page, "Users of its table")).toContainText("late_loans");
    await inspect(page, "policy");
    await page.goBack();
    await rowIn("Triggers", "loan_counted").getByRole("link").first().click();
    await expect(definition).toContainText("After insert, for each row");
    await expect(table(page, "Writers of its table").getByRole("link")).toHaveText(["give_back(bigint)"]);
    await inspect(page, "trigger");
    await definition.getByRole("link", { name: "count_loan()" }).click();
    await expect(definition).toContainText("plpgsql");
    await expect(rowIn("Uses", "members")).toContainText("loan_count");
    await expect(table(page, "Used by").getByRole("link")).toHaveText(["loans.loan_counted"]);
    await inspect(page, "routine");
    await page.goto(admin.link("/connections/library?show=routines"));
    await link(page, "billing.fine_for(bigint)").click();
    await expect(table(page, "Used by").getByRole("link")).toHaveText(["late_loans"]);
  });

  await test.step("a field, and a partitioned table", async () => {
    await page.goto(admin.link(assetPath(await admin.urn("library", "loans", "state"))));
    await expect(definition).toContainText(/Default'out'.*Labelsoutoverduereturned/);
    await expect(table(page, "Indexes").getByRole("rowgroup").getByRole("row")).toHaveText([/^loans_by_state/]);
    await inspect(page, "field-objects");
    await page.goto(admin.link(assetPath(await admin.urn("library", "visits"))));
    await expect(page.getByText("Partitioned by")).toContainText("RANGE (day)");
    await expect(rowIn("Indexes", "visits_2026_member")).toContainText("only on visits_2026");
  });

  await test.step("a routine that fails says so", async () => {
    postgres.run("library", "alter table members rename loan_count to borrowed");
    await admin.pull("library");
    await page.goto(admin.link("/connections/library?show=routines"));
    await input(page, "Filter routines").fill("count");
    await link(page, "count_loan()").click();
    await expect(title(page)).toHaveText("count_loan");
    await expect(page.getByRole("alert")).toContainText(/It fails as it stands.*loan_count/);
  });
});

test("objects that were not read are not shown as none", async ({ page, gateway, postgres }) => {
  const admin = await gateway.newTenant("unread");
  const input = postgres.createDatabase("unread", library);
  await admin.graphql(`mutation ($input: ConnectionInput!) { createConnection(input: $input) { name } }`, { input });
  // A read that asks for no objects records a version without them.
  await admin.graphql(`{ connection(name: "unread") { snapshot { digest } } }`);
  await expect.poll(() => admin.urn("unread", "loans").catch(() => "")).not.toBe("");
  await page.goto(admin.link("/connections/unread?show=routines"));
  await expect(page.getByText("Its routines are not known")).toBeVisible();
  await button(page, "Tables").click();
  await link(page, "loans").click();
  const notice = page.getByText("Its indexes, defaults and the like are not known");
  await expect(notice).toBeVisible();
  await expect(table(page, "Refers to")).toContainText("on delete unknown");
  await inspect(page, "unread");
  await link(page, "state").click();
  await expect(title(page)).toHaveText("state");
  await expect(notice).toBeVisible();
  await admin.pull("unread");
  await page.reload();
  await expect(page.getByLabel("Labels of loan_state")).toBeVisible();
  await expect(notice).toHaveCount(0);
});

test("a producer's documentation stands beside the comments, and an exposure has a page", async ({
  page,
  gateway,
  postgres,
}) => {
  const admin = await gateway.newTenant("documented");
  await admin.connect(
    postgres.createDatabase("documented", `${library} comment on column loans.due_on is 'Three weeks on.'`),
  );
  const loans = {
    resource_type: "source",
    package_name: "reports",
    name: "loans",
    database: "documented",
    schema: "public",
    identifier: "loans",
    description: "Loans since 2019.",
    meta: { owner: "circulation" },
    tags: ["raw"],
    columns: { due_on: { name: "due_on", description: "Ignores holidays." } },
  };
  const board = {
    resource_type: "exposure",
    package_name: "reports",
    name: "overdue_board",
    label: "Overdue books",
    type: "dashboard",
    url: "https://bi.example/overdue",
    description: "On the wall by the desk.",
    owner: { name: "Desk", email: "desk@example.com" },
    depends_on: { nodes: ["source.reports.library.loans"] },
  };
  await importDbt(admin, "documented", "reports", {
    sources: { "source.reports.library.loans": loans },
    exposures: { "exposure.reports.overdue_board": board },
  });
  const region = (name: string) => page.getByRole("region", { name });
  await page.goto(admin.link(assetPath(await admin.urn("documented", "loans"))));
  await expect(region("Comment in the source")).toContainText("One row each time");
  await expect(region("Documentation from its producer")).toContainText("Loans since 2019.");
  await expect(page.getByLabel("Owner and tags")).toContainText(/circulation raw.*from its producer/);
  await expect(table(page, "Fields").getByRole("row", { name: /^due_on/ })).toContainText(
    "Three weeks on.Ignores holidays.",
  );
  await inspect(page, "documented");

  await table(page, "Used by").getByRole("link", { name: "overdue_board" }).click();
  await expect(region("Documentation from dbt")).toContainText("On the wall");
  await expect(region("Declaration").getByRole("link")).toHaveAttribute("href", board.url);
  await expect(table(page, "Uses").getByRole("link")).toHaveText(["loans"]);
  await inspect(page, "exposure");
});
