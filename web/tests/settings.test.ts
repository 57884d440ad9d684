import { clash, expectValues, fill, saveDialog, saveSettings, stored, unfold, updateConnection } from "./support/forms";
import { inspect } from "./support/inspect";
import { startMetabase } from "./support/metabase";
import { freePort } from "./support/programs";
import { button, expect, input, link, row, table, test } from "./support/test";

const orders = "create table orders (id int, total int)";

test("a new schedule is saved with a new password, and so is a whole plan", async ({ page, gateway, postgres }) => {
  const admin = await gateway.newTenant("plans");
  const database = postgres.createDatabase("plans", `${orders}; create role planner login password 'first'`);
  await admin.connect({ ...database, name: "upstream" });
  await admin.connect({ ...database, user: "planner", password: "first", pull: { schedule: "@daily" } });
  postgres.run("plans", "alter role planner password 'second'");
  await page.goto(admin.link("/connections/plans/settings"));
  await input(page, "Pull").selectOption("Hourly");
  await fill(page, { Password: "second" });
  expect(await stored(page)).not.toContain("second");
  await saveSettings(page);
  await page.reload();
  await expectValues(page, { Pull: "@hourly", Password: "", User: "planner" });
  await button(page, "Test").click();
  await expect(page.getByText("Connected")).toBeVisible();

  await unfold(page, "Pull plan");
  await input(page, "Pull").selectOption("By a cron line");
  for (const [label, wrong, message] of [
    ["Schedule", "0 25 * * *", '“Schedule” "0 25 * * *" has "25" in place of an hour from 0 to 23'],
    ["Freshness limit", "soon", "“Freshness limit” must be a span"],
    ["Wait for", "maxAge", '“Wait for” names "maxAge", which is no connection'],
  ] as const) {
    const before = await input(page, label).inputValue();
    await input(page, label).fill(wrong);
    await button(page, "Save").click();
    await expect(page.getByRole("alert")).toContainText(message);
    await input(page, label).fill(before);
  }
  const plan = {
    Schedule: "30 2 * * 1-5",
    "Time zone": "Europe/Lisbon",
    Hours: "01:00-05:00",
    "Freshness limit": "36h",
    Priority: "-3",
    "Wait for": "upstream",
    "Tables in a batch": "50",
    "Batches at once": "2",
    "A statement counts for": "30d",
    "Schedule for accounts": "@weekly",
  };
  await fill(page, plan);
  await input(page, "Read the query log").selectOption("Never");
  await saveSettings(page);
  await page.reload();
  await unfold(page, "Pull plan");
  await expectValues(page, { ...plan, "Read the query log": "false" });
  await input(page, "Time zone").scrollIntoViewIfNeeded();
  await inspect(page, "pull-plan");
});

test("an open form undoes nobody's change", async ({ page, gateway, postgres }) => {
  const admin = await gateway.newTenant("two-admins");
  const database = postgres.createDatabase("two_admins", orders);
  await admin.connect({ ...database, name: "shop", password: "outdated" });
  await page.goto(admin.link("/connections/shop/settings"));
  await expectValues(page, { Host: "127.0.0.1" });
  await updateConnection(admin, "shop", { host: "localhost", password: "outdated", pull: { priority: 5 } });
  await fill(page, { Password: database.password });
  await input(page, "Pull").selectOption("Weekly");
  await saveSettings(page);
  await page.reload();
  await expectValues(page, { Host: "localhost", Priority: "5", Pull: "@weekly" });
  await button(page, "Test").click();
  await expect(page.getByText("Connected")).toBeVisible();

  await fill(page, { Owner: "mine", Password: "mine too" });
  await updateConnection(admin, "shop", { owner: "theirs", password: "theirs too" });
  await button(page, "Save").click();
  await expect(clash(page, "Owner")).toContainText("theirs");
  await expect(button(page, "Save")).toBeDisabled();
  await inspect(page, "settings-clash");
  await clash(page, "Owner").getByRole("button", { name: "Keep mine" }).click();
  await clash(page, "Password").getByRole("button", { name: "Keep theirs" }).click();
  await saveSettings(page);
  await page.reload();
  await expectValues(page, { Owner: "mine" });

  await fill(page, { Host: "127.0.0.1" });
  await button(page, "Test without saving").click();
  await expect(page.getByRole("alert")).toContainText("needs the password again");
});

test("an emptied setting is cleared", async ({ page, gateway }) => {
  const admin = await gateway.newTenant("cleared");
  // It has no schedule, so it is never contacted.
  await admin.graphql(`mutation { createConnection(input: {
    name: "docs", engine: MONGODB, host: "127.0.0.1", port: 1, database: "docs", replicaSet: "rs0", user: "u", password: "p"
  }) { name } }`);
  await page.goto(admin.link("/connections/docs/settings"));
  await unfold(page, "More settings");
  await expectValues(page, { Port: "1", "Replica set": "rs0" });
  const emptied = { Port: "", "Replica set": "", User: "" };
  await fill(page, emptied);
  await input(page, "Remove the saved password").check();
  await saveSettings(page);
  await page.reload();
  await expectValues(page, emptied);
  expect(await admin.graphql(`{ connection(name: "docs") { passwordRevision settings { port replicaSet } } }`)).toEqual(
    {
      connection: { passwordRevision: null, settings: { port: null, replicaSet: null } },
    },
  );
});

test("a reload during the test keeps no source and no password", async ({
  page,
  gateway,
  postgres,
  expectedErrors,
}) => {
  expectedErrors.push(/ERR_ABORTED|NetworkError/);
  const admin = await gateway.newTenant("reloaded");
  const { host, port, database, user, password } = postgres.createDatabase("reloaded", orders);
  const address = `http://${host}:${port}`;
  for (const [path, secret, typed] of [
    ["/new-connection", "Password", { Name: "shop", Host: host, Port: String(port), Database: database, User: user }],
    ["/new-bi-source", "Password or API key", { Name: "charts", Address: address, User: "reader" }],
  ] as const) {
    await page.goto(admin.link(path));
    await fill(page, { ...typed, [secret]: password });
    // The gateway runs the test, and its answer never arrives.
    const tested = new Promise((resolve) => {
      void page.route("**/graphql", (route) =>
        route.request().postData()?.includes("mutation") ? route.fetch().then(resolve) : route.continue(),
      );
    });
    await button(page, "Test and add").click();
    await tested;
    await page.reload();
    await page.unrouteAll();
    await expectValues(page, { ...typed, [secret]: "" });
  }
  expect(await stored(page)).not.toContain(password);
  expect(await admin.graphql("{ tenant { connections { totalCount } biSources { name } } }")).toEqual({
    tenant: { connections: { totalCount: 0 }, biSources: [] },
  });

  await fill(page, { "Password or API key": "key" });
  await input(page, "Pull").selectOption("Only when asked");
  await button(page, "Test and add").click();
  await button(page, "Add it anyway").click();
  await expect(page.getByText("It is pulled only when asked")).toBeVisible();
});

test("a test that fails says why, in the form's words", async ({ page, gateway, postgres }) => {
  const admin = await gateway.newTenant("mistyped");
  const { host, port, database, user, password } = postgres.createDatabase("mistyped", orders);
  const right = { Name: "shop", Host: host, Port: `${port}`, Database: database, User: user, Password: password };
  await page.goto(admin.link("/new-connection"));
  for (const [wrong, message] of [
    [{ Password: "wrong" }, "The server refused the user or the password"],
    [{ Database: "none" }, "The database does not exist"],
    [{ Port: `${await freePort()}` }, "The server cannot be reached"],
    [{ Name: "my shop" }, /^(?!.*[a-z][A-Z]).*letters, digits/],
  ] as const) {
    await fill(page, { ...right, ...wrong });
    await button(page, "Test and add").click();
    await expect(page.getByRole("alert")).toContainText(message);
  }
  await fill(page, right);
  await input(page, "TLS").selectOption("VERIFIED");
  await button(page, "Test and add").click();
  await expect(page.getByRole("alert")).toContainText("TLS could not be set up");
  await inspect(page, "test-failed");
});

test("a source whose creation got no answer can be added again", async ({
  page,
  gateway,
  postgres,
  expectedErrors,
}) => {
  expectedErrors.push(/ERR_FAILED/);
  const admin = await gateway.newTenant("added-twice");
  const { host, port, database, user, password } = postgres.createDatabase("added_twice", orders);
  const add = async () => {
    await page.goto(admin.link("/new-connection"));
    await fill(page, { Name: "shop", Host: host, Port: `${port}`, Database: database, User: user, Password: password });
    await button(page, "Test and add").click();
  };
  await page.route("**/graphql", async (route) => {
    if (!route.request().postData()?.includes("createConnection")) return route.continue();
    await route.fetch();
    await route.abort();
  });
  await add();
  await expect(page.getByRole("alert")).toContainText("cannot be reached");
  await page.unrouteAll();
  await button(page, "Test and add").click();
  await expect(page.getByText("Added and pulled")).toBeVisible();
  await link(page, "Home").click();
  await add();
  await expect(page.getByRole("alert")).toContainText('There is already a connection "shop"');
});

test("a BI tool is pulled once, says that this failed, and can be edited", async ({ page, gateway, postgres }) => {
  const admin = await gateway.newTenant("bi-forms");
  const metabase = await startMetabase(postgres.createDatabase("bi_forms", orders));
  try {
    const add = async (name: string) => {
      await page.goto(admin.link("/new-bi-source"));
      await input(page, "Tool").selectOption("METABASE");
      await fill(page, { Name: name, Address: metabase.url, "Password or API key": "key" });
      await button(page, "Test and add").click();
    };
    await add("working");
    await expect(page.getByText("Added and pulled")).toBeVisible();
    await link(page, "Open working").click();
    await expect(table(page, "Pulls").getByRole("row")).toHaveCount(2);

    await link(page, "Settings").click();
    await unfold(page, "Pull plan");
    const edited = { Owner: "analysts", "Time zone": "Asia/Tokyo" };
    await fill(page, { ...edited, Address: `${metabase.url}/moved` });
    await button(page, "Save").click();
    await expect(page.getByRole("alert")).toHaveText(
      "A change of tool, address, user or CA certificate needs the password or API key again",
    );
    await inspect(page, "bi-settings");
    await fill(page, { Address: metabase.url });
    await saveSettings(page);
    await page.reload();
    await expectValues(page, { ...edited, Pull: "@daily" });
    await button(page, "Test").click();
    await expect(page.getByText("Connected")).toBeVisible();

    metabase.replies["/api/dashboard/1"] = "no dashboard";
    metabase.replies["/api/card"] = "no list";
    await add("failing");
    await expect(page.getByRole("alert")).toContainText("Added, but the first pull failed");
    await expect(page.getByText("Connected")).toHaveCount(0);
    await inspect(page, "first-pull");
  } finally {
    metabase.stop();
  }
});

test("the operator edits a tenant's networks, and deletes it", async ({ page, gateway }) => {
  await gateway.newTenant("fenced");
  await page.goto(gateway.operator.link("/t/demo/admin/tenants"));
  await button(page, "Edit fenced").click();
  const networks = page.getByRole("dialog").getByLabel("Allowed networks", { exact: true });
  await networks.fill("127.0.0.0/8\n127.1");
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toContainText('"127.1" is not a CIDR range');
  await networks.fill("127.0.1.0/24");
  await gateway.operator.graphql(
    `mutation { updateTenant(slug: "fenced", input: { name: "Fenced Inc", allowedNetworks: ["127.0.2.0/24"] }) { slug } }`,
  );
  await button(page, "Save").click();
  await button(page, "Keep both").waitFor();
  await inspect(page, "tenant-settings");
  await button(page, "Keep both").click();
  await saveDialog(page);
  await page.reload();
  await expect(row(page, "Fenced Inc")).toContainText("127.0.2.0/24, 127.0.1.0/24");
  await button(page, "Delete fenced").click();
  await saveDialog(page, "Delete");
  await expect(row(page, "Fenced Inc")).toHaveCount(0);
});
