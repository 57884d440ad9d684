import type { AssetRefFragment, Direction, StepFragment } from "../generated/graphql";
import { groupedBy } from "../ui/groupedBy";

export const directions: Direction[] = ["UPSTREAM", "DOWNSTREAM"];

/** The steps that were reached from an asset. */
export interface Walk {
  start: AssetRefFragment;
  steps: StepFragment[];
}

/** A field is drawn as a row of its table's card. */
export const cardOf = (asset: AssetRefFragment): AssetRefFragment =>
  asset.__typename === "Field" ? asset.table : asset;

/** The job, routine, trigger or policy that makes a step. */
export const makerOf = ({ job, code }: StepFragment): AssetRefFragment | null => job ?? code;

export const endsOf = ({ start, steps }: Walk) => [start, ...steps.flatMap(({ from, to }) => [from, to])];

/** Walks overlap, and a step of a cycle is both upstream and downstream. */
export function distinct(steps: StepFragment[]) {
  const key = (step: StepFragment) => [step.from.urn, step.to.urn, step.evidence, makerOf(step)?.urn].join(" ");
  return [...new Map(steps.map((step) => [key(step), step])).values()];
}

/** Gives a function that tells whether steps lead from a step's end back to its beginning. */
export function cycleFinder(steps: StepFragment[]) {
  const outOf = groupedBy(steps, ({ from }) => cardOf(from).urn);
  return ({ from, to }: StepFragment) => {
    const reached = new Set([cardOf(to).urn]);
    for (const urn of reached) for (const step of outOf.get(urn) ?? []) reached.add(cardOf(step.to).urn);
    return reached.has(cardOf(from).urn);
  };
}

/** Where a step's maker has a card of its own, the step goes through that card. */
export function throughMakers(steps: StepFragment[], cards: Set<string>) {
  return steps.flatMap((step) => {
    const maker = makerOf(step);
    if (!maker || !cards.has(maker.urn)) return [step];
    const unnamed = { ...step, job: null, code: null };
    if (maker.urn === step.from.urn || maker.urn === step.to.urn) return [unnamed];
    return [
      { ...unnamed, to: maker },
      { ...unnamed, from: maker },
    ];
  });
}
