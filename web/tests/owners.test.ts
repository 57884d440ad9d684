import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startGateway } from "./support/gateway";
import { inspect } from "./support/inspect";
import { library } from "./support/library";
import { test as base, button, expect, input, link, row, table } from "./support/test";

const config = `
tenants:
  - slug: town
    allowedNetworks: [127.0.0.0/8]
    assign:
      - {tables: "billing.*", owner: treasury, tags: money}
      - {routines: "billing.*", owner: treasury}
      - {fields: "*email*", tags: personal data}
      - {accounts: kiosk, owner: self-service}
`;

const test = base.extend({
  gateway: [
    async ({}, use) => {
      const folder = mkdtempSync(join(tmpdir(), "schemagate-config-"));
      writeFileSync(join(folder, "schemagate.yaml"), config);
      const gateway = await startGateway("--config", join(folder, "schemagate.yaml"));
      await use(gateway);
      await gateway.stop();
      rmSync(folder, { recursive: true });
    },
    { scope: "worker" },
  ],
});

test("the config file's owners and tags show everywhere, until an annotation wins", async ({
  page,
  gateway,
  postgres,
}) => {
  const admin = await gateway.adminOf("town");
  const queries = `
    create extension pg_stat_statements; create role kiosk; grant select on books to kiosk;
    set role kiosk; select title from books where id = 1; select title from books where id = 2`;
  await admin.connect({ ...postgres.createDatabase("town", `${library} ${queries}`), owner: "desk" });
  const labels = page.getByRole("list", { name: "Owner and tags" });

  await page.goto(admin.link("/connections/town"));
  await expect(row(page, "billing.fines")).toContainText(/treasury.*money/);
  await link(page, "members").click();
  await expect(labels).toHaveText("Owned by desk from the connection");
  await table(page, "Fields").getByRole("link", { name: "personal data" }).click();
  await expect(table(page, "Results").getByRole("rowgroup").getByRole("row")).toHaveText([/email.*personal data/]);

  await page.goto(admin.link("/search?owner=treasury&kind=TABLE"));
  await table(page, "Results").getByRole("link", { name: "billing.fines" }).click();
  await expect(labels.getByRole("listitem")).toHaveText([/treasury money.*config file’s pattern “billing\.\*”/]);
  await inspect(page, "owners");
  await button(page, "Edit").click();
  await input(page, "Owner").fill("ana");
  await button(page, "Save").click();
  await expect(labels.getByRole("listitem")).toHaveText(["Owned by ana set here", /^money/]);
  await link(page, "cents").click();
  await expect(labels).toHaveText("Owned by ana set on its table");

  await page.goto(admin.link("/connections/town"));
  await link(page, "Check a migration").click();
  await input(page, "SQL").fill("alter table books drop title; alter table loans rename returned_on to back_on");
  await button(page, "Check").click();
  const affected = (name: string) =>
    page.getByRole("list", { name: "Affected" }).getByRole("listitem").filter({ hasText: name });
  await expect(affected("billing.fine_for(bigint)")).toContainText("treasury");
  await expect(affected("SELECT books")).toContainText("self-service");

  await link(page, "SELECT books").click();
  await expect(page.getByRole("region", { name: "Activity" })).toContainText(/Accountkiosk.*Calls2/);
  await expect(table(page, "Uses")).toContainText(/books.*title/);
  await inspect(page, "statement");
  await table(page, "Uses").getByRole("link", { name: "title" }).click();
  await link(page, "Impact").click();
  await expect(row(page, "SELECT books")).toContainText("self-service");

  postgres.run("town", "alter table loans rename returned_on to back_on");
  await admin.pull("town");
  await page.goto(admin.link());
  await expect(table(page, "Open alerts").getByRole("row").filter({ hasText: "fine_for" })).toContainText("treasury");
});
