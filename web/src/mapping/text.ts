import { isNode, isScalar, parseDocument, visit, type Node } from "yaml";
import type { Field } from "../edit/fields";
import { parseMapping } from "./parse";

type MappedFields = Record<string, Record<string, string[]>>;

const sorted = <Value>(entries: Iterable<[string, Value]>) =>
  Object.fromEntries([...entries].sort(([a], [b]) => (a < b ? -1 : 1)));

/** One spelling for each mapping. */
export const format = (mapping: MappedFields) =>
  JSON.stringify(
    sorted(Object.entries(mapping).map(([name, tables]) => [name, sorted(Object.entries(tables))])),
    null,
    2,
  );

/** All that the texts name, or null where one is no mapping. */
function union(...texts: string[]) {
  const sources = new Map<string, Map<string, string[]>>();
  try {
    for (const { source, tables } of texts.flatMap((text) => parseMapping(text).input.sources ?? [])) {
      const known = sources.get(source) ?? new Map<string, string[]>();
      for (const { table, fields } of tables) known.set(table, [...new Set([...(known.get(table) ?? []), ...fields])]);
      sources.set(source, known);
    }
  } catch {
    return null;
  }
  return format(Object.fromEntries([...sources].map(([name, tables]) => [name, Object.fromEntries(tables)])));
}

/**
 * A job's payload may hold its passwords, so only its mapping is kept. A mapping, even half typed, has nothing but
 * names, lists and maps: a text with any other value is not kept.
 */
export function withoutSecrets(text: string): string | null {
  const document = parseDocument(text, { schema: "failsafe" });
  const values: Node[] = isScalar(document.contents) ? [document.contents] : [];
  const payloads: Node[] = [];
  visit(document, {
    Pair(_, { key, value }) {
      if (isScalar(key) && key.value === "mappedFields" && isNode(value)) payloads.push(value);
      else if (isScalar(value) && !["", "~", "null"].includes(String(value.value))) values.push(value);
    },
  });
  const [start, end] = payloads[0]?.range ?? [];
  if (start !== undefined) {
    const column = start - text.lastIndexOf("\n", start - 1) - 1;
    const mapping = text.slice(start, end);
    return withoutSecrets(mapping.startsWith("{") ? mapping : " ".repeat(column) + mapping);
  }
  return values.length > 0 || /#.{0,200}(pass|secret|token|key)/i.test(text) ? null : text;
}

export const mappingField: Field = {
  label: "Mapping",
  tidy: (text) => union(text) ?? text,
  both: (theirs, mine) => union(theirs, mine) ?? `${theirs}\n${mine}`,
  keep: withoutSecrets,
};
