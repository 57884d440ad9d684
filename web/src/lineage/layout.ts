import { graphlib, layout, type EdgeLabel, type GraphLabel, type NodeLabel } from "@dagrejs/dagre";
import type { Edge, Node } from "@xyflow/react";
import { tableOf } from "../asset/describe";
import type { AssetRefFragment, StepFragment } from "../generated/graphql";
import { matching } from "../ui/text";

export interface FieldName {
  urn: string;
  name: string;
}

export interface Walk {
  start: AssetRefFragment;
  steps: StepFragment[];
}

/** A table whose fields are listed. */
export interface Expansion {
  fields: FieldName[];
  filter: string;
}

export type Card = Node<{
  asset: AssetRefFragment;
  rows: (FieldName & { onPath: boolean })[];
  /** Set where there are too many fields to list. */
  filter?: { text: string; total: number };
  expanded: boolean;
  isStart: boolean;
  dimmed: boolean;
}>;

/** fromY and toY move its ends from the heads of the cards to the rows of two fields. */
export type Wire = Edge<{ step: StepFragment; fromY: number; toY: number; labelled: boolean }>;

// These match lineage.css.
const cardWidth = 200;
const headHeight = 52;
const rowHeight = 26;
const filterHeight = 36;
const mostRows = 12;

/** A field is drawn as a row of its table's card. */
const cardOf = (asset: AssetRefFragment): AssetRefFragment => tableOf(asset) ?? asset;

const endsOf = ({ start, steps }: Walk) => [start, ...steps.flatMap(({ from, to }) => [from, to])];

function makeCards(whole: Walk, path: Walk | undefined, expansions: Map<string, Expansion>) {
  const onPath = new Map<string, Map<string, FieldName>>();
  for (const end of path ? endsOf(path) : []) {
    const fields = onPath.get(cardOf(end).urn) ?? new Map<string, FieldName>();
    if (end.__typename === "Field") fields.set(end.urn, end);
    onPath.set(cardOf(end).urn, fields);
  }
  const cards = new Map<string, Card>();
  for (const asset of [...endsOf(whole), ...(path ? endsOf(path) : [])].map(cardOf)) {
    if (cards.has(asset.urn)) continue;
    const lit = onPath.get(asset.urn) ?? new Map<string, FieldName>();
    const expansion = expansions.get(asset.urn);
    const listed = expansion
      ? matching(expansion.fields, expansion.filter, ({ name }) => [name]).slice(0, mostRows)
      : [];
    const fields = new Map([...listed, ...lit.values()].map((field) => [field.urn, field]));
    const rows = [...fields.values()].map(({ urn, name }) => ({ urn, name, onPath: lit.has(urn) }));
    const filter =
      expansion && expansion.fields.length > mostRows
        ? { text: expansion.filter, total: expansion.fields.length }
        : undefined;
    const size = { width: cardWidth, height: headHeight + rows.length * rowHeight + (filter ? filterHeight : 0) };
    const data = {
      asset,
      rows,
      filter,
      expanded: Boolean(expansion),
      isStart: asset.urn === cardOf(whole.start).urn,
      dimmed: Boolean(path) && !onPath.has(asset.urn),
    };
    cards.set(asset.urn, { id: asset.urn, position: { x: 0, y: 0 }, ...size, measured: size, data });
  }
  return cards;
}

/** How far below the middle of its card's head an asset's row is. */
function offsetOf(asset: AssetRefFragment, cards: Map<string, Card>) {
  const { rows = [], filter } = cards.get(cardOf(asset).urn)?.data ?? {};
  const row = rows.findIndex(({ urn }) => urn === asset.urn);
  return row < 0 ? 0 : headHeight / 2 + (filter ? filterHeight : 0) + (row + 0.5) * rowHeight;
}

function makeWires(whole: Walk, path: Walk | undefined, cards: Map<string, Card>) {
  const wires = new Map<string, Wire>();
  const joined = new Set<string>();
  const named = new Set<string>();
  const add = (step: StepFragment, lit: boolean) => {
    const [source, target] = [cardOf(step.from).urn, cardOf(step.to).urn];
    const pair = `${source} ${target}`;
    const id = lit ? `path ${step.from.urn} ${step.to.urn}` : pair;
    if (wires.has(id) || (!lit && joined.has(pair))) return;
    joined.add(pair);
    const dimmed = Boolean(path) && !lit;
    // A job's name is shown once for each card that it writes.
    const jobAtTarget = `${step.job?.urn ?? ""} ${target}`;
    const labelled = !dimmed && !named.has(jobAtTarget);
    named.add(jobAtTarget);
    wires.set(id, {
      id,
      source,
      target,
      ariaLabel: `${step.from.name} feeds ${step.to.name}`,
      className: [lit && "lit", dimmed && "dimmed", step.kind === "INDIRECT" && "indirect", step.stale && "stale"]
        .filter(Boolean)
        .join(" "),
      data: { step, labelled, fromY: lit ? offsetOf(step.from, cards) : 0, toY: lit ? offsetOf(step.to, cards) : 0 },
    });
  };
  const directFirst = (steps: StepFragment[]) => steps.toSorted((a, b) => a.kind.localeCompare(b.kind));
  for (const step of directFirst(path?.steps ?? [])) add(step, true);
  for (const step of directFirst(whole.steps)) add(step, false);
  return [...wires.values()];
}

/** Lays out an asset's lineage from left to right, with one field's path drawn over it. */
export function arrange(whole: Walk, path: Walk | undefined, expansions: Map<string, Expansion>) {
  const cards = makeCards(whole, path, expansions);
  const wires = makeWires(whole, path, cards);
  const graph = new graphlib.Graph<GraphLabel, NodeLabel, EdgeLabel>().setGraph({
    rankdir: "LR",
    ranksep: 110,
    nodesep: 22,
    ranker: "tight-tree",
  });
  // In a fixed order, so that cards keep their places when another field is chosen.
  for (const { id, height = 0 } of cards.values()) graph.setNode(id, { width: cardWidth, height });
  for (const { source, target } of wires.toSorted((a, b) => (a.source + a.target).localeCompare(b.source + b.target)))
    graph.setEdge(source, target, {});
  layout(graph);
  for (const card of cards.values()) {
    const { x = 0, y = 0, width, height } = graph.node(card.id);
    card.position = { x: x - width / 2, y: y - height / 2 };
  }
  return { cards: [...cards.values()], wires };
}
