import { isAlias, isMap, isScalar, isSeq, LineCounter, parseDocument, visit, type ErrorCode, type Scalar } from "yaml";
import type { MappingInput } from "../generated/graphql";

const mostCharacters = 1 << 20;

const causes: Partial<Record<ErrorCode, string>> = {
  DUPLICATE_KEY: "names must be unique, and this one is there twice",
  BAD_INDENT: "a bracket is not closed, or the line is indented wrongly",
  TAB_AS_INDENT: "YAML is indented with spaces, not tabs",
  MISSING_CHAR: "a comma, colon, quote or bracket is missing",
  BAD_DQ_ESCAPE: "a backslash within quotes must be doubled",
  BAD_ALIAS: "put * in quotes",
  MULTIPLE_DOCS: "a second document begins here, and one is checked at a time",
};

/** A source, a table of it, or a field of that, with where the text spells it. */
interface Mention {
  path: string[];
  node: Scalar;
}

/** Reads JSON or YAML: a mapping itself, or a job's payload with one mappedFields in it. */
export function parseMapping(text: string): { input: MappingInput; mentions: Mention[] } {
  if (text.length > mostCharacters) throw new Error("the mapping is larger than the limit of 1 MiB");
  const lineCounter = new LineCounter();
  // The failsafe schema keeps a name as it is written, where YAML would make a number of 007.
  const document = parseDocument(text, { schema: "failsafe", prettyErrors: false, lineCounter });
  const fail = (offset: number | undefined, problem: string): never => {
    throw new Error(`line ${lineCounter.linePos(offset ?? 0).line}: ${problem}`);
  };
  for (const { pos, code } of document.errors)
    fail(pos[0], `this is not valid JSON or YAML: ${causes[code] ?? "look at the brackets, commas and quotes here"}`);
  const misshapen = (near: Scalar | undefined) =>
    fail(near?.range?.[0], "a mapping has the form {source: {table: [field]}}");
  const resolved = (node: unknown) => (isAlias(node) ? node.resolve(document) : node);

  const payloads: unknown[] = [];
  visit(document, {
    Pair(_, { key, value }) {
      if (isScalar(key) && key.value === "mappedFields") payloads.push(value);
    },
  });
  if (payloads.length > 1) throw new Error(`it holds mappedFields ${payloads.length} times: check one job at a time`);

  const mentions: Mention[] = [];
  const mention = (given: unknown, parent?: Mention) => {
    const node = resolved(given);
    if (!isScalar(node)) return misshapen(parent?.node);
    const name = String(node.value);
    if (node.type === "PLAIN" && /^[“”‘’]/.test(name))
      fail(node.range?.[0], `${name} is in curly quotes: use straight ones`);
    const made = { name, node, path: [...(parent?.path ?? []), name] };
    // Aliases can make a short text name a vast number of fields.
    if (mentions.push(made) > 100_000) throw new Error("the mapping has more than 100,000 names");
    return made;
  };
  const entries = (given: unknown, parent?: Mention) => {
    const node = resolved(given);
    return isMap(node)
      ? node.items.map(({ key, value }) => ({ key: mention(key, parent), value: resolved(value) }))
      : misshapen(parent?.node);
  };
  const fieldsOf = (node: unknown, table: Mention) => {
    if (isSeq(node)) return node.items.map((item) => mention(item, table).name);
    return node === null || (isScalar(node) && ["", "~", "null"].includes(String(node.value)))
      ? []
      : misshapen(table.node);
  };
  const sources = entries(payloads[0] ?? document.contents).map((source) => ({
    source: source.key.name,
    tables: entries(source.value, source.key).map((table) => ({
      table: table.key.name,
      fields: fieldsOf(table.value, table.key),
    })),
  }));
  return { input: { sources }, mentions };
}

/** Respells one name, and leaves the rest of the text as it was typed. */
export function respell(text: string, path: string[], name: string) {
  const node = parseMapping(text).mentions.find(
    (mention) => JSON.stringify(mention.path) === JSON.stringify(path),
  )?.node;
  if (!node?.range) return text;
  const spelling = node.type === "PLAIN" && /^\w[\w.]*$/.test(name) ? name : JSON.stringify(name);
  return text.slice(0, node.range[0]) + spelling + text.slice(node.range[1]);
}
