import { fullNameOf } from "../asset/describe";
import { shortener, widthOf, type Font } from "../drawing/labels";
import type { Line } from "../drawing/layout";
import type { AssetRefFragment, StepFragment } from "../generated/graphql";
import { heightOf, type Card } from "./cards";
import { assetsAt } from "./fold";
import { cardOf, cycleFinder, makerOf } from "./walk";

/** All the steps between two cards, or two of their rows. */
export interface Edge extends Line {
  id: string;
  title: string;
  lit: boolean;
  dimmed: boolean;
  indirect: boolean;
  stale: boolean;
  /** A line may also run backwards because a group holds both a card's source and its reader. */
  isInCycle: () => boolean;
  makers: { asset: AssetRefFragment; label: string }[];
  /** How many more makers there are than are named. */
  unnamed: number;
}

// These match lineage.css.
const makerFont: Font = "400 11.5px";
const makerHeight = 18;
const makerTrim = 32;

const mostMakerWidth = 150;
const mostMakers = 5;
/** More than this cannot be read as a picture, and takes seconds to lay out. */
const mostEdges = 150;

interface Bundle extends Line {
  id: string;
  title: string;
  lit: boolean;
  steps: StepFragment[];
  /** It is how one of its cards was reached, so that card would float without it. */
  isNeeded: boolean;
}

function bundle(cards: Card[], whole: StepFragment[], path: StepFragment[]) {
  const cardByUrn = new Map(cards.flatMap((card) => assetsAt(card.place).map(({ urn }) => [urn, card] as const)));
  const bundles = new Map<string, Bundle>();
  const litPairs = new Set<string>();
  const add = (step: StepFragment, lit: boolean) => {
    const [source, target] = [step.from, step.to].map((end) => cardByUrn.get(cardOf(end).urn));
    if (!source || !target || (source === target && "members" in source.place)) return;
    const pair = `${source.id} ${target.id}`;
    if (lit) litPairs.add(pair);
    else if (litPairs.has(pair)) return;
    const from = { shape: source.id, y: heightOf(step.from, source), side: "EAST" } as const;
    const to = { shape: target.id, y: heightOf(step.to, target), side: "WEST" } as const;
    const id = `${pair} ${from.y} ${to.y}`;
    const nameAt = (card: Card, end: AssetRefFragment) => ("members" in card.place ? card.name : fullNameOf(end));
    const title = `${nameAt(source, step.from)} feeds ${nameAt(target, step.to)}`;
    const isNeeded = source.place.parent === target.id || target.place.parent === source.id;
    if (!bundles.has(id)) bundles.set(id, { id, from, to, title, lit, isNeeded, steps: [] });
    bundles.get(id)?.steps.push(step);
  };
  for (const step of path) add(step, true);
  for (const step of whole) add(step, false);
  return [...bundles.values()];
}

function makersOf(steps: StepFragment[]) {
  const makers = steps.map(makerOf).filter((maker) => maker !== null);
  return [...new Map(makers.map((maker) => [maker.urn, maker])).values()].sort((a, b) => a.name.localeCompare(b.name));
}

/** Those edges whose ids are in namingAll name every maker, however many. */
export function makeEdges(
  cards: Card[],
  whole: StepFragment[],
  path: StepFragment[] | undefined,
  namingAll: Set<string>,
) {
  const bundles = bundle(cards, whole, path ?? []);
  const room = Math.max(0, mostEdges - bundles.filter(({ isNeeded }) => isNeeded).length);
  const leftOut = new Set(bundles.filter(({ isNeeded }) => !isNeeded).slice(room));
  const drawn = bundles
    .filter((one) => !leftOut.has(one))
    .map((one) => {
      const makers = makersOf(one.steps);
      const named = makers.length <= mostMakers || namingAll.has(one.id) ? makers : makers.slice(0, mostMakers - 1);
      return { ...one, named, unnamed: makers.length - named.length };
    });
  const names = drawn.flatMap(({ named }) => named.map(({ name }) => name));
  const labelOf = shortener(names, makerFont, mostMakerWidth);
  const isInCycle = cycleFinder(whole);
  const edges = drawn.map(({ id, from, to, title, lit, steps, named, unnamed }): Edge => {
    const makers = named.map((asset) => ({ asset, label: labelOf(asset.name) }));
    const lines = [...makers.map(({ label }) => label), ...(unnamed ? [`${unnamed} more`] : [])];
    const width = Math.max(...lines.map((line) => widthOf(line, makerFont))) + makerTrim;
    return {
      id,
      from,
      to,
      title,
      lit,
      makers,
      unnamed,
      label: lines.length > 0 ? { width, height: lines.length * makerHeight + 4 } : undefined,
      dimmed: Boolean(path) && !lit,
      indirect: steps.every(({ kind }) => kind === "INDIRECT"),
      stale: steps.some(({ stale }) => stale),
      isInCycle: () => steps.some(isInCycle),
    };
  });
  return { edges, leftOut: leftOut.size };
}
