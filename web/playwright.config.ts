import { defineConfig } from "@playwright/test";
import { findProgram } from "./tests/support/programs";

export default defineConfig({
  testDir: "tests",
  workers: 2,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  use: {
    actionTimeout: 20_000,
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: process.env.CHROMIUM ?? findProgram(["chromium", "chromium-browser", "google-chrome"]),
    },
  },
});
