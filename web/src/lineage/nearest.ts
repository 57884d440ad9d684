import type { StepFragment } from "../generated/graphql";
import type { Walk } from "./layout";

/** More than this cannot be read as a picture, and takes seconds to lay out. */
export const mostDrawnSteps = 120;

/** The part of a walk that is drawn: the steps nearest to its start. */
export function nearest({ start, steps }: Walk): Walk {
  if (steps.length <= mostDrawnSteps) return { start, steps };
  const kept = new Set<StepFragment>();
  // A set's iterator also visits what is added on the way, which makes this breadth first.
  const reached = new Set([start.urn]);
  for (const urn of reached) {
    for (const step of steps.filter(({ from, to }) => from.urn === urn || to.urn === urn)) {
      if (kept.add(step).size === mostDrawnSteps) return { start, steps: [...kept] };
      reached.add(step.from.urn).add(step.to.urn);
    }
  }
  return { start, steps: [...kept] };
}
