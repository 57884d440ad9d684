import type { Page } from "@playwright/test";
import type { Caller } from "./gateway";
import { button, expect, input } from "./test";

export async function fill(page: Page, typed: Record<string, string>) {
  for (const [label, value] of Object.entries(typed)) await input(page, label).fill(value);
}

export async function expectValues(page: Page, values: Record<string, string>) {
  for (const [label, value] of Object.entries(values)) await expect(input(page, label)).toHaveValue(value);
}

export async function saveSettings(page: Page) {
  await button(page, "Save").click();
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
}

export async function saveDialog(page: Page, action = "Save") {
  await button(page, action).click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
}

export const unfold = (page: Page, title: string) => page.getByText(title, { exact: true }).click();

export const clash = (page: Page, label: string) => page.getByRole("group", { name: `${label}, as someone else` });

/** All that the browser's storage holds. */
export const stored = (page: Page) => page.evaluate(() => JSON.stringify([localStorage, sessionStorage]));

export const updateConnection = (caller: Caller, name: string, input: object) =>
  caller.graphql(
    `mutation($name: String!, $input: ConnectionPatch!) { updateConnection(name: $name, input: $input) { name } }`,
    { name, input },
  );

export const annotate = (caller: Caller, urn: string, input: object) =>
  caller.graphql(`mutation($urn: ID!, $input: AnnotationInput!) { annotate(urn: $urn, input: $input) { urn } }`, {
    urn,
    input,
  });
