import { join } from "node:path";
import { findProgram } from "./programs";
import { test as base } from "./test";

// Beside those that Playwright sets. The gateway has an IP address, so no name need ever be looked up.
const withoutBackgroundNetworking = {
  "network.dns.disabled": true,
  "network.trr.mode": 5,
  "network.proxy.type": 0,
  "network.captive-portal-service.enabled": false,
  "app.normandy.enabled": false,
  "browser.region.network.url": "",
  "browser.topsites.contile.enabled": false,
  "dom.push.connection.enabled": false,
  "extensions.blocklist.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "security.remote_settings.crlite_filters.enabled": false,
  "security.remote_settings.intermediates.enabled": false,
};

/** Tests in a stock Firefox, over WebDriver BiDi. Playwright 1.65 and 1.66 send a command that ESR 153 lacks. */
export const test = base.extend({
  browserName: "firefox",
  channel: "moz-firefox",
  // There, taking one breaches the content security policy.
  screenshot: "off",
  launchOptions: [
    ({}, use, { project }) =>
      use({
        executablePath: process.env.FIREFOX ?? findProgram(["firefox-esr", "firefox"]),
        downloadsPath: join(project.outputDir, "firefox-downloads"),
        firefoxUserPrefs: withoutBackgroundNetworking,
      }),
    { scope: "worker" },
  ],
});
