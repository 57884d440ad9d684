import { kindOf, placeOf } from "../asset/describe";
import { clamp } from "../drawing/geometry";
import { shorten, shortener, widthOf, type Font } from "../drawing/labels";
import type { Shape } from "../drawing/layout";
import type { AssetRefFragment } from "../generated/graphql";
import { matching, plural } from "../ui/text";
import { assetsAt, type Place } from "./fold";
import type { FieldName } from "./useWalks";
import { cardOf, endsOf, type Walk } from "./walk";

/** A table's field, or a group's member. */
export interface Row {
  urn: string;
  name: string;
  label: string;
  onPath: boolean;
}

export interface Card extends Shape {
  place: Place;
  name: string;
  label: string;
  caption: string;
  rows: Row[];
  /** Set where there are too many rows to list. */
  filter?: { text: string; total: number; matches: number };
  listsFields: boolean;
  dimmed: boolean;
}

/** What people have opened and typed on cards. */
export interface Listings {
  fields: Map<string, FieldName[]>;
  filters: Map<string, string>;
}

// These match lineage.css.
const headHeight = 52;
const rowHeight = 26;
const filterHeight = 36;
const nameFont: Font = "500 14px";
const captionFont: Font = "400 11.5px";
const rowFont: Font = "500 12.8px";
/** What the icon, the button and the padding take of a card's width. */
const trim = 72;

const leastWidth = 190;
const mostWidth = 270;
const mostFields = 12;
const mostMembers = 6;

const collator = new Intl.Collator("en", { numeric: true });
const byName = (a: FieldName, b: FieldName) => collator.compare(a.name, b.name);

function groupName(members: AssetRefFragment[], isDownstream: boolean) {
  return `${members.length.toLocaleString("en")} ${isDownstream ? "readers" : "sources"}`;
}

function groupCaption(members: AssetRefFragment[]) {
  const kinds = members.map((member) => (member.__typename === "Statement" ? "Statement" : kindOf(member)));
  return [...new Set(kinds)].map(plural).join(", ");
}

/** The rows that a card lists. A table also lists its fields that are on the path, whatever the filter. */
function rowsOf(place: Place, pathFields: FieldName[], onPath: Set<string>, { fields, filters }: Listings) {
  const isGroup = "members" in place;
  const all: FieldName[] = isGroup
    ? place.members.toSorted((a, b) => Number(onPath.has(b.urn)) - Number(onPath.has(a.urn)) || byName(a, b))
    : (fields.get(place.id) ?? []);
  const most = isGroup ? mostMembers : mostFields;
  const text = filters.get(place.id) ?? "";
  const matches = matching(all, text, ({ name }) => [name]);
  const listed = new Map([...matches.slice(0, most), ...pathFields].map((row) => [row.urn, row]));
  const filter = isGroup || all.length > most ? { text, total: all.length, matches: matches.length } : undefined;
  // A group keeps its size while it is filtered, and has a last row that counts what is not listed.
  const room = isGroup ? Math.min(all.length, most) + 1 : listed.size;
  return { listed: [...listed.values()], filter, height: headHeight + (filter ? filterHeight : 0) + room * rowHeight };
}

export function makeCards(places: Place[], path: Walk | undefined, listings: Listings): Card[] {
  const pathEnds = path ? endsOf(path) : [];
  const onPath = new Set(pathEnds.flatMap((end) => [end.urn, cardOf(end).urn]));
  const names = places.flatMap((place) => ("asset" in place ? [place.asset.name] : []));
  const labelOf = shortener(names, nameFont, mostWidth - trim);
  return places.map((place) => {
    const isAsset = "asset" in place;
    const name = isAsset ? place.asset.name : groupName(place.members, place.direction === "DOWNSTREAM");
    const caption = isAsset ? placeOf(place.asset) : groupCaption(place.members);
    const pathFields = pathEnds.filter((end) => end.__typename === "Field" && end.table.urn === place.id);
    const { listed, filter, height } = rowsOf(place, pathFields, onPath, listings);
    const width = isAsset
      ? clamp(Math.max(widthOf(name, nameFont), widthOf(caption, captionFont)) + trim, leastWidth, mostWidth)
      : mostWidth - 30;
    const rowLabelOf = shortener(
      listed.map(({ name }) => name),
      rowFont,
      width - (isAsset ? 46 : trim),
    );
    return {
      id: place.id,
      width,
      height,
      place,
      name,
      label: labelOf(name),
      caption: shorten(caption, captionFont, width - trim),
      rows: listed.map(({ urn, name }) => ({ urn, name, label: rowLabelOf(name), onPath: onPath.has(urn) })),
      filter,
      listsFields: listings.fields.has(place.id),
      dimmed: Boolean(path) && !assetsAt(place).some(({ urn }) => onPath.has(urn)),
    };
  });
}

/** How far below its card's top a line meets an asset: at a field's row, or else at the head. */
export function heightOf(asset: AssetRefFragment, { rows, filter }: Card) {
  const row = asset.__typename === "Field" ? rows.findIndex(({ urn }) => urn === asset.urn) : -1;
  return row < 0 ? headHeight / 2 : headHeight + (filter ? filterHeight : 0) + (row + 0.5) * rowHeight;
}
