import type { Page } from "@playwright/test";
import { inspect } from "./support/inspect";
import { library } from "./support/library";
import { button, expect, input, link, row, table, test } from "./support/test";

const result = (page: Page) => page.getByRole("region", { name: "Result" });

async function check(page: Page, sql: string) {
  await input(page, "SQL").fill(sql);
  await input(page, "SQL").press("Control+Enter");
}

test("a migration's findings show at their lines, and only a true all-clear stands", async ({
  page,
  gateway,
  postgres,
}) => {
  const admin = await gateway.newTenant("checks");
  await admin.connect({ ...postgres.createDatabase("checked", library), owner: "desk" });
  await page.goto(admin.link());
  await link(page, "Check").click();
  await expect(button(page, "Check")).toBeDisabled();
  await inspect(page, "check-blank");

  const drop = "alter table members drop column loan_count;";
  await check(
    page,
    `-- Tidy up.\nalter table books add year int;\n\n${drop}\nalter table loans drop lent_on;\nalter table \${extra} add x int;`,
  );
  await expect(result(page).getByRole("alert")).toContainText("2 findings and 1 gap");
  const broken = page.getByRole("article", { name: "Breaks, line 4" });
  await expect(broken.getByRole("listitem").first()).toContainText(/count_loan\(\).*desk.*loan_count/);
  await expect(page.getByRole("article", { name: "Refused, line 5" })).toContainText("due_on");
  await expect(page.getByRole("article", { name: "Not checked, line 6" })).toContainText("extra");
  await expect(page.getByRole("list", { name: "Not followed" })).toContainText("purge(text)");
  await expect(page.getByRole("list", { name: "Examined", exact: true })).toContainText("routines");
  await expect(page.locator(".line-mark")).toHaveCount(3);
  await inspect(page, "check-findings");
  await button(page, "Go to line 4").click();
  const selected = (area: HTMLTextAreaElement) => area.value.slice(area.selectionStart, area.selectionEnd);
  expect(await input(page, "SQL").evaluate(selected)).toBe(drop);

  const waiver = await broken.locator(".token").innerText();
  await check(page, `${waiver.replace("REASON", "agreed")}\n${drop}`);
  await expect(result(page)).toContainText(/Nothing would break but what is waived.*Waived: agreed/);

  await check(page, "alter table ${extra} add x int;");
  await expect(result(page)).toContainText("No all-clear: 1 gap");
  await page.getByText("Schema and placeholders").click();
  await input(page, "Placeholders").fill("extra");
  await button(page, "Check").click();
  await expect(result(page).getByRole("alert")).toContainText("Line 1 of Placeholders");
  await input(page, "Placeholders").fill("extra = books");
  await button(page, "Check").click();
  const allClear = page.getByText("Nothing would break", { exact: true });
  await expect(allClear).toBeVisible();
  await inspect(page, "check-clear");

  await input(page, "SQL").pressSequentially("drop table books;");
  await expect(allClear).toHaveCount(0);
  await expect(result(page)).toContainText("Changed since the last check");

  await test.step("an answer that comes after an edit is not shown", async () => {
    await page.route(
      "**/graphql",
      async (route) => {
        await input(page, "SQL").fill(drop);
        await route.continue();
      },
      { times: 1 },
    );
    const answered = page.waitForResponse("**/graphql");
    await check(page, "alter table books add year int;");
    await (await answered).finished();
    await expect(result(page)).toContainText("Changed since the last check");
    await expect(allClear).toHaveCount(0);
  });

  await link(page, "Browse").click();
  await page.goBack();
  await expect(input(page, "SQL")).toHaveValue(drop);
  expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage, location.href]))).not.toContain(
    "loan_count",
  );
});

test("two connections are compared, as pulled and as they are", async ({ page, gateway, postgres }) => {
  const admin = await gateway.newTenant("compares");
  await admin.connect(postgres.createDatabase("production", library));
  await admin.connect(postgres.createDatabase("staging", library));
  await page.goto(admin.link("/compare"));
  await inspect(page, "compare-blank");
  await input(page, "To").selectOption("staging");
  await expect(page.getByText("They have the same structure")).toBeVisible();

  postgres.run(
    "staging",
    `alter table members drop loan_count, alter email drop not null; alter table books alter title type varchar(80);
     create index books_by_title on books (title); create table shelves (id int); alter table loans alter lent_on drop default`,
  );
  await button(page, "As it is now").click();
  await expect(row(page, "members.loan_count")).toContainText(/Breaking.*integer.*Missing/);
  await expect(row(page, "books.title")).toContainText(/Type.*text.*character varying\(80\)/);
  await expect(row(page, "books_by_title")).toContainText(/Index.*Missing/);
  await expect(row(page, "loans.lent_on")).toContainText(/Default.*CURRENT_DATE.*None/);
  await expect(page.getByRole("list", { name: "Affected" })).toContainText("count_loan()");
  await inspect(page, "compare");
  await page.getByRole("button", { name: /^\d+ breaking$/ }).click();
  await expect(table(page, "Differences")).not.toContainText("shelves");

  await admin.pull("staging");
  await link(page, "Swap").click();
  await page.reload();
  await expect(row(page, "shelves")).toContainText(/Breaking.*Missing$/);
  await page.goto(admin.link("/compare?from=production&to=gone"));
  await expect(page.getByRole("alert")).toContainText("gone");
});
