import { test as base, expect, type Page } from "@playwright/test";
import { startGateway, type Gateway } from "./gateway";
import { startPostgres, type Postgres } from "./postgres";

export { expect };

export const test = base.extend<{ expectedErrors: RegExp[] }, { gateway: Gateway; postgres: Postgres }>({
  gateway: [
    async ({}, use) => {
      const gateway = await startGateway();
      await use(gateway);
      await gateway.stop();
    },
    { scope: "worker" },
  ],
  postgres: [
    async ({}, use) => {
      const postgres = await startPostgres();
      await use(postgres);
      await postgres.stop();
    },
    { scope: "worker" },
  ],
  expectedErrors: ({}, use) => use([]),
  // Any test fails on a console error, a breach of the content security policy or a request to another host.
  page: async ({ page, gateway, expectedErrors }, use) => {
    const problems: string[] = [];
    page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
    page.on("pageerror", (error) => problems.push(error.message));
    page.on(
      "request",
      (request) => new URL(request.url()).origin === gateway.url || problems.push(`request to ${request.url()}`),
    );
    await page.addInitScript(() =>
      addEventListener("securitypolicyviolation", (event) =>
        console.error(`CSP: ${event.violatedDirective} ${event.blockedURI}`),
      ),
    );
    await use(page);
    expect(problems.filter((problem) => !expectedErrors.some((pattern) => pattern.test(problem)))).toEqual([]);
  },
});

export const link = (page: Page, name: string) => page.getByRole("link", { name, exact: true });
export const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
export const input = (page: Page, label: string) =>
  page.getByLabel(label, { exact: true }).and(page.locator("input, textarea, select"));
export const table = (page: Page, name: string) => page.getByRole("table", { name, exact: true });
export const row = (page: Page, text: string) => page.getByRole("row").filter({ hasText: text });
export const title = (page: Page) => page.getByRole("heading", { level: 1 });

/** Runs one of GraphiQL's examples, and returns the pane of its result. */
export async function runExample(page: Page, name: string) {
  // The button gets its menu once the editor has loaded.
  await page
    .getByRole("button", { name: /^Execute query/ })
    .and(page.locator("[aria-haspopup]"))
    .click();
  await page.getByRole("menuitem", { name, exact: true }).click();
  return page.getByRole("region", { name: "Result Window" });
}
