import { assetPath } from "./support/gateway";
import { button, expect, input, link, row, table, test, title } from "./support/test";

test("add PostgreSQL, migrate it, see the diff", async ({ page, gateway, postgres }) => {
  const settings = postgres.createDatabase(
    "billing",
    "create table invoices (id int primary key, total int, memo text, due date)",
  );
  await page.goto((await gateway.newTenant("acme")).link());
  await link(page, "Add a connection").click();
  const typed = {
    Name: "billing",
    Host: settings.host,
    Port: String(settings.port),
    Database: "billing",
    User: settings.user,
    Password: "wrong",
  };
  for (const [label, value] of Object.entries(typed)) await input(page, label).fill(value);
  await button(page, "Test and add").click();
  await expect(page.getByRole("alert")).toContainText("Authentication");
  await input(page, "Password").fill(settings.password);
  await button(page, "Test and add").click();
  await page.getByText("Added and pulled").waitFor();
  await link(page, "Open billing").click();
  await expect(link(page, "invoices")).toBeVisible();

  postgres.run(
    "billing",
    "alter table invoices drop memo, alter total type numeric(12,2); alter table invoices rename due to due_on; create table credits (id int)",
  );
  await button(page, "Refresh live").click();
  await expect(page.getByText("This structure is not recorded yet")).toBeVisible();
  await link(page, "credits").click();
  await expect(row(page, "integer")).toBeVisible();
  await link(page, "billing").click();
  await button(page, "Pull now").click();
  await link(page, "History").click();
  await expect(row(page, "invoices.memo")).toContainText(/field removed.*Breaking/);
  await expect(row(page, "invoices.total")).toContainText("integer→numeric(12,2)");
  await expect(row(page, "field renamed")).toContainText("due→due_on");
  await expect(row(page, "credits")).toContainText("table added");

  await link(page, "Settings").click();
  await input(page, "Owner").fill("finance");
  await button(page, "Save").click();
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
  await link(page, "Pulls").click();
  await expect(page.getByText("@daily")).toBeVisible();
  await expect(page.getByText("finance")).toBeVisible();
});

test("a new version shows by itself, and a held pull can be confirmed", async ({ page, gateway, postgres }) => {
  const names = Array.from({ length: 30 }, (_, index) => `t${index}`);
  const admin = await gateway.newTenant("held");
  await admin.connect(postgres.createDatabase("held", names.map((name) => `create table ${name} (id int);`).join("")));
  const subscribed = page.waitForResponse((response) =>
    Boolean(response.headers()["content-type"]?.includes("event-stream")),
  );
  await page.goto(admin.link("/connections/held"));
  await subscribed;
  await expect(link(page, "t0")).toBeVisible();
  postgres.run("held", "create table arrived (id int)");
  await admin.pull("held");
  await expect(link(page, "arrived")).toBeVisible();

  postgres.run("held", `drop table ${names.join()}`);
  await button(page, "Pull now").click();
  await button(page, "Confirm the pull").click();
  await page.getByRole("dialog").getByRole("button", { name: "Confirm the pull" }).click();
  await expect(table(page, "Tables").getByRole("link")).toHaveText(["arrived"]);
});

test("names and comments are text", async ({ page, gateway, postgres }) => {
  const [name, comment] = ["<b>a/b%3A&c#</b>", "<img src=x><script>alert(1)</script>"];
  const admin = await gateway.newTenant("markup");
  await admin.connect(
    postgres.createDatabase("markup", `create table "${name}" (id int); comment on table "${name}" is '${comment}'`),
  );
  await page.goto(admin.link("/connections/markup"));
  await link(page, name).click();
  await expect(title(page)).toHaveText(name);
  await page.reload();
  await expect(page.getByRole("region", { name: "Comment in the source" })).toContainText(comment);
});

/** Runs in the page. The figures are reported, not asserted: they depend on the machine. */
async function measureScrolling() {
  const frames: number[] = [];
  for (let last = await new Promise(requestAnimationFrame); frames.length < 120;) {
    scrollBy(0, 100);
    const now = await new Promise(requestAnimationFrame);
    frames.push(now - last);
    last = now;
  }
  const at = (share: number) => frames.toSorted((a, b) => a - b)[frames.length * share]?.toFixed(1);
  return { medianFrameMs: at(0.5), p95FrameMs: at(0.95) };
}

test("10,000 tables and 1,000 columns keep few rows in the page", async ({ page, gateway, postgres }) => {
  const admin = await gateway.newTenant("large");
  const script = `
    select format('create view t%s as select 1 id', lpad(i::text, 5, '0')) from generate_series(1, 9999) i \\gexec
    select format('create table wide (%s)', string_agg('c' || i || ' int', ',')) from generate_series(1, 1000) i \\gexec`;
  await admin.connect(postgres.createDatabase("large", script));
  for (const [path, total, last] of [
    ["/connections/large", 10_000, "wide"],
    [assetPath(await admin.urn("large", "wide")), 1000, "c1000"],
  ] as const) {
    await page.goto(admin.link(path));
    await expect(page.getByRole("table").first()).toHaveAttribute("aria-rowcount", String(total + 1));
    console.log(`${total} rows:`, await page.evaluate(measureScrolling));
    await page.keyboard.press("End");
    await expect(link(page, last)).toBeInViewport();
    expect(await page.getByRole("row").count()).toBeLessThan(80);
    await page.getByRole("searchbox").fill(last);
    await expect(page.getByRole("row")).toHaveCount(2);
  }
});
