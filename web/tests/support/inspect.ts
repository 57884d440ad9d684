import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";
import { join } from "node:path";

const looks = [
  { name: "light", colorScheme: "light", width: 1280 },
  { name: "dark", colorScheme: "dark", width: 1280 },
  { name: "narrow", colorScheme: "light", width: 390 },
] as const;

/** Runs axe in both themes, and tries a phone's width. With SCREENSHOTS set to a folder, it saves each look there. */
export async function inspect(page: Page, name: string) {
  for (const { name: look, colorScheme, width } of looks) {
    await page.setViewportSize({ width, height: 800 });
    await page.emulateMedia({ colorScheme });
    await expect(page.locator("html")).toHaveAttribute("data-theme", colorScheme);
    await expect(page.getByLabel("Loading")).toHaveCount(0);
    if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${look}.png`) });
    if (look === "narrow") {
      expect
        .soft(await page.evaluate(() => document.documentElement.scrollWidth), `the width of ${name}`)
        .toBeLessThanOrEqual(width);
      continue;
    }
    // Only the colours differ between the themes.
    const axe = new AxeBuilder({ page }).setLegacyMode();
    const { violations } = await (look === "dark" ? axe.withRules("color-contrast") : axe).analyze();
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect
      .soft(
        serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
        `${name}, ${look}`,
      )
      .toEqual([]);
  }
  await page.setViewportSize({ width: 1280, height: 800 });
}
