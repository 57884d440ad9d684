import type { AssetRefFragment, Direction } from "../generated/graphql";
import { groupedBy } from "../ui/groupedBy";
import { cardOf, directions, type Walk } from "./walk";

/** What one card stands for: an asset, or a crowd of them. */
export type Place = { id: string; parent?: string } & (
  { asset: AssetRefFragment } | { members: AssetRefFragment[]; direction: Direction }
);

interface Family {
  /** The place from which its members were first reached. */
  parent: string;
  direction: Direction;
  members: AssetRefFragment[];
}

const mostSiblings = 8;
const mostInColumn = 20;

/** Gives a function that lists the cards one step from a card. */
function neighboursIn({ steps }: Walk) {
  const into = groupedBy(steps, ({ to }) => cardOf(to).urn);
  const outOf = groupedBy(steps, ({ from }) => cardOf(from).urn);
  return (urn: string, direction: Direction) =>
    (direction === "UPSTREAM"
      ? into.get(urn)?.map(({ from }) => cardOf(from))
      : outOf.get(urn)?.map(({ to }) => cardOf(to))) ?? [];
}

export const isGroupId = (id: string) => id.startsWith("group ");

export const assetsAt = (place: Place) => ("asset" in place ? [place.asset] : place.members);

/** The largest families are folded first, and all into one group where there are too many even then. */
function foldColumn(families: Family[], staysOut: (crowd: AssetRefFragment[]) => AssetRefFragment[]): Place[] {
  const spread = ({ parent, members }: Family): Place[] => members.map((asset) => ({ id: asset.urn, parent, asset }));
  const fold = (family: Family): Place[] => {
    const out = new Set(staysOut(family.members));
    const members = family.members.filter((member) => !out.has(member));
    if (members.length < 2) return spread(family);
    const group = { ...family, id: `group ${family.direction} ${family.parent}`, members };
    return [...spread({ ...family, members: [...out] }), group];
  };
  for (const most of [mostSiblings, mostSiblings / 2]) {
    const isCrowd = ({ members }: Family) => members.length > most;
    const cards = families.reduce((sum, family) => sum + (isCrowd(family) ? 1 : family.members.length), 0);
    if (cards <= mostInColumn) return families.flatMap((family) => (isCrowd(family) ? fold(family) : spread(family)));
  }
  return families
    .slice(0, 1)
    .flatMap((first) => fold({ ...first, members: families.flatMap(({ members }) => members) }));
}

/**
 * Gives every asset of a walk a place, nearest first, with crowds folded into groups. Assets that are pinned stay out
 * of their group, and so do those on a field's path if they are few.
 */
export function placesOf(walk: Walk, pinned: Set<string>, onPath: Set<string>) {
  const staysOut = (crowd: AssetRefFragment[]) => {
    const arePathsFew = crowd.filter(({ urn }) => onPath.has(urn)).length <= mostSiblings;
    return crowd.filter(({ urn }) => pinned.has(urn) || (arePathsFew && onPath.has(urn)));
  };
  const neighboursOf = neighboursIn(walk);
  const reached = new Set([walk.start.urn]);
  const familyOf = (place: Place, direction: Direction): Family => {
    const far = assetsAt(place).flatMap(({ urn }) => neighboursOf(urn, direction));
    const members = [...new Map(far.map((asset) => [asset.urn, asset])).values()].filter(
      ({ urn }) => !reached.has(urn),
    );
    for (const { urn } of members) reached.add(urn);
    return { parent: place.id, direction, members };
  };
  const places: Place[] = [];
  let level: Place[] = [{ id: walk.start.urn, asset: walk.start }];
  while (level.length > 0) {
    places.push(...level);
    const parents = level;
    level = directions.toReversed().flatMap((direction) => {
      const families = parents.map((parent) => familyOf(parent, direction));
      return foldColumn(
        families.filter(({ members }) => members.length > 0),
        staysOut,
      );
    });
  }
  return places;
}
