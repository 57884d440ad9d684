import { expect, test } from "@playwright/test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { toCsv } from "../src/impact/csv";
import { parseMapping, respell } from "../src/mapping/parse";
import { pageWords, sentence } from "../src/ui/sentence";

test("cells of a CSV stay text", () => {
  const cell = (text: string) => toCsv([[text]]).slice(1, -2);
  for (const text of [
    "=1+1",
    "+1",
    "-1",
    "@SUM(A1)",
    "\t=1",
    " =1",
    "＝1",
    "007",
    "1e5",
    "3-4",
    "TRUE",
    "MAR1",
    "sept 2",
  ]) {
    expect(cell(text)).toMatch(/^"'/);
  }
  for (const text of ["", "orders", "_id", "país", "注文", "market_2"]) expect(cell(text)).toBe(`"${text}"`);
  expect(cell("a;=1+1")).toBe(`"a;'=1+1"`);
  expect(toCsv([['say "hi", twice', 2]])).toBe('\uFEFF"say ""hi"", twice",2\r\n');
});

test("a mapping reads the same however it was saved", () => {
  const sources = [{ source: "shop", tables: [{ table: "orders", fields: ["id", "007"] }] }];
  for (const text of [
    '{"shop":{"orders":["id","007"]}}',
    '\uFEFF{\r\n\t"shop": {\r\n\t\t"orders": ["id", "007",],\r\n\t}\r\n}\r\n',
    "# nightly\nshop:\n  orders:\n    - id\n    - 007\n",
    '{"dataRequest": {"mappedFields": {"shop": {"orders": ["id", "007"]}}}, "metadata": {}}',
  ]) {
    expect(parseMapping(text).input).toEqual({ sources });
  }
});

test("a mapping that cannot be read says why", () => {
  expect(() => parseMapping('{\n"shop": {"orders": ["id"}')).toThrow(/^line 2: this is not valid JSON or YAML/);
  expect(() => parseMapping('{"shop": {"a": [],\n"a": []}}')).toThrow(/^line 2: .*unique/);
  expect(() => parseMapping('{"shop": ["orders"]}')).toThrow("has the form");
  expect(() => parseMapping("{“shop”: {“orders”: []}}")).toThrow("curly quotes");
  expect(() => parseMapping("- mappedFields: {}\n- mappedFields: {}")).toThrow("one job at a time");
});

test("a suggestion changes one name only", () => {
  expect(respell('{"s": {"a": ["emial"],  "b": ["emial"]}}', ["s", "b", "emial"], "email")).toBe(
    '{"s": {"a": ["emial"],  "b": ["email"]}}',
  );
  expect(respell("s:\n  ordrs: [id] # kept\n", ["s", "ordrs"], "orders")).toBe("s:\n  orders: [id] # kept\n");
});

test("each phrase that the pages reword is still one of the gateway's", () => {
  const root = join(import.meta.dirname, "../..");
  const code = ["internal", "resolvers", "sources"]
    .flatMap((folder) => readdirSync(join(root, folder), { recursive: true, withFileTypes: true }))
    .filter(({ name }) => /(?<!_test)\.go$/.test(name))
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), "utf8"))
    .join("");
  expect(pageWords.filter(([phrase]) => !code.includes(phrase))).toEqual([]);
  expect(sentence('BI source "a" has no chart "BI source at 2026-01-01T00:00:00Z"')).toBe(
    'BI tool "a" has no chart "BI source at 2026-01-01T00:00:00Z"',
  );
});
