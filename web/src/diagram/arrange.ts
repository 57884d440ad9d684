import type { Box, Point } from "../drawing/geometry";
import { shorten, widthOf, type Font } from "../drawing/labels";
import { layOut, pack, type Line } from "../drawing/layout";
import { cardMaker, heightOf, type Card, type Keys } from "./cards";
import { groupsOf } from "./groups";
import type { Key, Schema } from "./schema";

export interface Model extends Schema {
  allFields: boolean;
  /** The table whose neighbours these are. */
  centre?: string;
}

interface Frame extends Box {
  title: string;
  label: string;
  cards: (Card & Point)[];
  lines: { key: Key; points: Point[] }[];
}

export type Drawing = Awaited<ReturnType<typeof arrange>>;

export const framePadding = 28;
const titleHeight = 34;
/** More groups than this open as a map of them, on which each needs room for its name. */
const mostWithoutMap = 4;
const leastOnMap = { width: 1300, height: 560 };
// This matches diagram.css.
const titleFont: Font = "600 16px";

function lineOf(key: Key, source: Card, target: Card): Line & { key: Key } {
  return {
    key,
    from: { shape: source.id, y: heightOf(key.fields, source), side: "EAST" },
    to: { shape: target.id, y: heightOf(key.referencedFields, target), side: source === target ? "EAST" : "WEST" },
  };
}

async function arrangeGroup(cards: Card[], keys: Key[]) {
  if (keys.length === 0) {
    const width = Math.max(...cards.map((card) => card.width));
    const alike = cards.map((card) => ({ ...card, width }));
    return { ...(await pack(alike, 20)), lines: [] };
  }
  const byName = new Map(cards.map((card) => [card.id, card]));
  const lines = keys.flatMap((key) => {
    const [source, target] = [byName.get(key.from.name), byName.get(key.to)];
    return source && target ? [lineOf(key, source, target)] : [];
  });
  return layOut(cards, lines, 56);
}

/** Lays out each group of tables by itself, which keeps the lines short and the work small, and then packs the groups. */
export async function arrange({ tables, keys, allFields, centre }: Model, signal: AbortSignal) {
  const byName = new Map(tables.map((table) => [table.name, table]));
  // A key to a table that is not drawn still makes its own table one with keys.
  const links = keys.map(({ from, to }): [string, string] => [from.name, to]);
  const groups = groupsOf([...byName.keys()], links, centre);
  const groupOf = new Map(groups.flatMap((group) => group.tables.map((name) => [name, group] as const)));
  const keysOf = new Map(tables.map(({ name }): [string, Keys] => [name, { drawn: [], named: [], incoming: [] }]));
  for (const key of keys) {
    const group = groupOf.get(key.from.name);
    const isDrawn = group === groupOf.get(key.to) && !group?.isList;
    keysOf.get(key.from.name)?.[isDrawn ? "drawn" : "named"].push(key);
    if (isDrawn) keysOf.get(key.to)?.incoming.push(key);
  }

  const cardOf = cardMaker(tables, allFields);
  const isMap = groups.length > mostWithoutMap;
  const parts = [];
  for (const [index, { title, tables: names }] of groups.entries()) {
    signal.throwIfAborted();
    const members = names.flatMap((name) => {
      const [table, own] = [byName.get(name), keysOf.get(name)];
      return table && own ? [{ card: cardOf(table, own), drawn: own.drawn }] : [];
    });
    const content = await arrangeGroup(
      members.map(({ card }) => card),
      members.flatMap(({ drawn }) => drawn),
    );
    const inset = title ? { x: framePadding, y: framePadding + titleHeight } : { x: 0, y: 0 };
    const label = shorten(title, titleFont, Math.max(content.width, 260));
    const width = Math.max(content.width, widthOf(label, titleFont)) + 2 * inset.x;
    const height = content.height + inset.x + inset.y;
    const size = isMap
      ? { width: Math.max(width, leastOnMap.width), height: Math.max(height, leastOnMap.height) }
      : { width, height };
    parts.push({ id: String(index), title, label, content, inset, ...size });
  }

  const { width, height, shapes } = await pack(parts, isMap ? 90 : 32, { stretch: true });
  const frames = shapes.map(({ content, inset, ...frame }): Frame => {
    const move = <P extends Point>(point: P) => ({
      ...point,
      x: point.x + frame.x + inset.x,
      y: point.y + frame.y + inset.y,
    });
    const lines = content.lines.map(({ key, points }) => ({ key, points: points.map(move) }));
    return { ...frame, cards: content.shapes.map(move), lines };
  });
  return { width, height, frames, cards: frames.flatMap(({ cards }) => cards), keys, isMap };
}
