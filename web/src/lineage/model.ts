import { makeCards, type Listings } from "./cards";
import { makeEdges } from "./edges";
import { placesOf } from "./fold";
import type { Walks } from "./useWalks";
import { cardOf, endsOf, throughMakers, type Walk } from "./walk";

export interface Choices extends Listings {
  /** Assets that were taken out of their groups. */
  pinned: Set<string>;
  namingAll: Set<string>;
}

export type Model = ReturnType<typeof modelOf>;

/** The cards and edges of an asset's lineage, with one field's path drawn over it. */
export function modelOf(walks: Walks, fieldPath: Walk | undefined, choices: Choices) {
  const urns = new Set(endsOf(walks).map(({ urn }) => urn));
  const whole = { start: walks.start, steps: throughMakers(walks.steps, urns) };
  const pathSteps = fieldPath?.steps.filter(({ from, to }) => urns.has(cardOf(from).urn) && urns.has(cardOf(to).urn));
  const path = fieldPath && { start: fieldPath.start, steps: throughMakers(pathSteps ?? [], urns) };
  const onPath = new Set(path && endsOf(path).map((end) => cardOf(end).urn));
  const cards = makeCards(placesOf(whole, choices.pinned, onPath), path, choices);
  const { edges, leftOut } = makeEdges(cards, whole.steps, path?.steps, choices.namingAll);
  return { cards, edges, leftOut, unseen: walks.unseen, opened: walks.opened, steps: pathSteps ?? walks.steps };
}
