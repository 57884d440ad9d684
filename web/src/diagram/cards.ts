import { clamp } from "../drawing/geometry";
import { shorten, shortener, widthOf, type Font } from "../drawing/labels";
import type { Shape } from "../drawing/layout";
import { count, label } from "../ui/text";
import type { Key, Table } from "./schema";

/** A field, or all the fields of a composite key. */
export interface Row {
  fields: string[];
  type: string;
  isPrimary: boolean;
  isForeign: boolean;
  /** A key that has no line, and so is named here. */
  named?: Key;
}

export interface Card extends Shape {
  table: Table;
  label: string;
  caption: string;
  rows: (Row & { label: string; note: string })[];
}

export const headHeight = 44;
export const rowHeight = 22;
export const padding = 10;
export const textLeft = 28;

// These match diagram.css.
const nameFont: Font = "600 13px";
const rowFont: Font = "400 12px";
const noteFont: Font = "400 11px";

const leastWidth = 150;
const mostWidth = 330;
const mostNoteWidth = 160;
/** Between a row's two texts. It also takes up the difference where a saved file is shown in another font. */
const slack = 20;

const same = (a: string[], b: string[]) => a.length === b.length && a.every((field, index) => field === b[index]);

/** A table's own keys, drawn or only named, and the drawn keys that refer to it. */
export interface Keys {
  drawn: Key[];
  named: Key[];
  incoming: Key[];
}

function rowsOf(table: Table, { drawn, named, incoming }: Keys, allFields: boolean): Row[] {
  const { fields = [], primaryKey = [] } = "fields" in table ? table : {};
  const foreign = [...drawn, ...named].map((key) => key.fields);
  const ofKeys = [primaryKey, ...foreign, ...incoming.map((key) => key.referencedFields)];
  const singles = fields.map(({ name }) => [name]);
  const shown = singles.filter((single) => allFields || ofKeys.some((key) => same(key, single)));
  const lists = [...(allFields ? [] : [primaryKey]), ...shown, ...ofKeys].filter(
    (list, index, all) => list.length > 0 && all.findIndex((other) => same(list, other)) === index,
  );
  return lists.flatMap((list) => {
    const row = {
      fields: list,
      type: fields.find(({ name }) => same([name], list))?.type ?? "",
      isPrimary: same(list, primaryKey),
      isForeign: foreign.some((key) => same(key, list)),
    };
    const keys = named.filter((key) => same(key.fields, list));
    return keys.length > 0 ? keys.map((key) => ({ ...row, named: key })) : [row];
  });
}

function captionOf(table: Table) {
  if (!("fields" in table)) return label(table.kind);
  const { kind, fields, partitions } = table;
  const facts = [
    kind !== "TABLE" && label(kind),
    count(fields.length, "field"),
    partitions.totalCount > 0 && count(partitions.totalCount, "partition"),
  ];
  return facts.filter(Boolean).join(" · ");
}

/** Gives a function that makes the card of any of these tables. */
export function cardMaker(tables: Table[], allFields: boolean) {
  const names = tables.map(({ name }) => name);
  const labelOf = shortener(names, nameFont, mostWidth - 2 * padding - slack);
  return (table: Table, keys: Keys): Card => {
    const caption = captionOf(table);
    const rows = rowsOf(table, keys, allFields).map((row) => {
      const note = shorten(row.named ? `→ ${row.named.to}` : row.type, noteFont, mostNoteWidth);
      const trim = textLeft + slack + widthOf(note, noteFont) + padding;
      const text = shorten(row.fields.join(", "), rowFont, mostWidth - trim);
      return { ...row, label: text, note, width: widthOf(text, rowFont) + trim };
    });
    const headWidth =
      Math.max(widthOf(labelOf(table.name), nameFont), widthOf(caption, noteFont)) + 2 * padding + slack;
    return {
      id: table.name,
      width: clamp(Math.max(headWidth, ...rows.map(({ width }) => width)), leastWidth, mostWidth),
      height: headHeight + rows.length * rowHeight + (rows.length > 0 ? 6 : 0),
      table,
      label: labelOf(table.name),
      caption,
      rows,
    };
  };
}

export const middleOfRow = (index: number) => headHeight + 3 + (index + 0.5) * rowHeight;

/** How far below a card's top a line meets these fields. SQLite may name none, and means the primary key. */
export function heightOf(fields: string[], { rows }: Card) {
  const index = rows.findIndex((row) => (fields.length > 0 ? same(row.fields, fields) : row.isPrimary));
  return index < 0 ? headHeight / 2 : middleOfRow(index);
}
