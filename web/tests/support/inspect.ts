import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";
import { join } from "node:path";

const looks = [
  { name: "light", colorScheme: "light", width: 1280 },
  { name: "dark", colorScheme: "dark", width: 1280 },
  { name: "narrow", colorScheme: "light", width: 390 },
] as const;

type Look = (typeof looks)[number];

/** With SCREENSHOTS set to a folder, it also saves each look there. */
async function inEachLook(page: Page, name: string, check?: (look: Look) => Promise<void>) {
  for (const look of looks) {
    await page.setViewportSize({ width: look.width, height: 800 });
    await page.emulateMedia({ colorScheme: look.colorScheme });
    await expect(page.locator("html")).toHaveAttribute("data-theme", look.colorScheme);
    await expect(page.getByLabel("Loading")).toHaveCount(0);
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${look.name}.png`) });
    await check?.(look);
  }
  await page.setViewportSize({ width: 1280, height: 800 });
}

/** Only the screenshots, for a page too large for axe to be quick. */
export const photograph = async (page: Page, name: string) => process.env.SCREENSHOTS && inEachLook(page, name);

/** Runs axe in both themes, and tries a phone's width. */
export const inspect = (page: Page, name: string) =>
  inEachLook(page, name, async ({ name: look, width }) => {
    if (look === "narrow") {
      expect
        .soft(await page.evaluate(() => document.documentElement.scrollWidth), `the width of ${name}`)
        .toBeLessThanOrEqual(width);
      return;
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
  });
