import Elk, { type ElkExtendedEdge, type ElkNode, type ElkPort } from "elkjs/lib/elk-api";
import workerUrl from "elkjs/lib/elk-worker.min.js?url";
import { around, type Point, type Size } from "./geometry";

export interface Shape extends Size {
  id: string;
}

/** Where a line meets a shape, measured from its top. */
export interface Anchor {
  shape: string;
  y: number;
  side: "WEST" | "EAST";
}

export interface Line {
  from: Anchor;
  to: Anchor;
  label?: Size;
}

export type Routed<L extends Line> = L & { points: Point[]; labelAt: Point };

let worker: { elk: InstanceType<typeof Elk>; failure: Promise<never> } | undefined;

function startWorker() {
  const thread = new Worker(workerUrl);
  // ELK waits for ever for a worker that did not load.
  const failure = new Promise<never>((_, reject) =>
    thread.addEventListener("error", () => {
      worker = undefined;
      reject(new Error("the part of the page that draws could not be loaded"));
    }),
  );
  return { elk: new Elk({ workerFactory: () => thread }), failure };
}

function run(graph: ElkNode): Promise<ElkNode> {
  worker ??= startWorker();
  return Promise.race([worker.elk.layout(graph), worker.failure]);
}

const positionOf = (element?: Partial<Point>): Point => ({ x: element?.x ?? 0, y: element?.y ?? 0 });

const withPositions = <S extends Shape>(shapes: S[], { width = 0, height = 0, children = [] }: ElkNode) => ({
  width,
  height,
  shapes: shapes.map((shape, index) => {
    const { width = shape.width, height = shape.height, ...child } = children[index] ?? {};
    return { ...shape, ...positionOf(child), width, height };
  }),
});

const noPadding = "[top=0,left=0,bottom=0,right=0]";

const layered = {
  "elk.algorithm": "layered",
  "elk.padding": noPadding,
  "elk.spacing.nodeNode": "22",
  "elk.spacing.edgeNode": "16",
  "elk.spacing.edgeEdge": "12",
  "elk.spacing.nodeSelfLoop": "16",
  "elk.spacing.componentComponent": "40",
  "elk.layered.spacing.edgeNodeBetweenLayers": "20",
  "elk.layered.spacing.edgeEdgeBetweenLayers": "10",
  // Only a line that closes a cycle runs backwards, and the cycle begins at its first shape.
  "elk.layered.cycleBreaking.strategy": "DEPTH_FIRST",
  "elk.layered.feedbackEdges": "true",
  "elk.layered.considerModelOrder.strategy": "PREFER_NODES",
};

const portName = ({ shape, side, y }: Anchor) => JSON.stringify([shape, side, y]);

/** Places shapes from left to right, and routes the lines around them. Gap is the least room between two columns. */
export async function layOut<S extends Shape, L extends Line>(shapes: S[], lines: L[], gap: number) {
  const ports = new Map(shapes.map(({ id, width }) => [id, { width, byName: new Map<string, ElkPort>() }]));
  const portAt = ({ shape, side, y }: Anchor, id: string) => {
    const owner = ports.get(shape);
    owner?.byName.set(id, { id, x: side === "EAST" ? owner.width : 0, y, layoutOptions: { "elk.port.side": side } });
    return id;
  };
  const starts = lines.map(({ from }) => portName(from));
  const edges = lines.map(({ from, to, label }, index): ElkExtendedEdge => {
    // Lines that share a port share a trunk. One that fanned both out and in would not show what leads where.
    const fansOut = starts.indexOf(portName(from)) !== starts.lastIndexOf(portName(from));
    return {
      id: `line ${index}`,
      sources: [portAt(from, portName(from))],
      targets: [portAt(to, `to ${portName(to)} ${fansOut ? index : ""}`)],
      labels: label && [{ ...label, text: "label", layoutOptions: { "elk.edgeLabels.inline": "true" } }],
    };
  });
  const children = shapes.map(({ id, width, height }) => ({
    id,
    width,
    height,
    ports: [...(ports.get(id)?.byName.values() ?? [])],
    layoutOptions: { "elk.portConstraints": "FIXED_POS", "elk.alignment": "LEFT" },
  }));
  const layoutOptions = {
    ...layered,
    "elk.layered.spacing.nodeNodeBetweenLayers": String(gap),
    // The first is half as tall, but takes seconds for a hundred tangled lines.
    "elk.layered.nodePlacement.strategy": lines.length <= 60 ? "NETWORK_SIMPLEX" : "BRANDES_KOEPF",
  };
  const result = await run({ id: "root", layoutOptions, children, edges });
  const route = (line: L, index: number): Routed<L> => {
    const { sections = [], labels } = result.edges?.[index] ?? {};
    const points = sections.flatMap(({ startPoint, bendPoints = [], endPoint }) => [
      startPoint,
      ...bendPoints,
      endPoint,
    ]);
    return { ...line, points, labelAt: positionOf(labels?.[0]) };
  };
  return { ...withPositions(shapes, result), lines: lines.map(route) };
}

/** Fills a landscape rectangle with shapes, in reading order. Shapes that stretch grow to leave no holes. */
export async function pack<S extends Shape>(shapes: S[], gap: number, { stretch = false } = {}) {
  const layoutOptions = {
    "elk.algorithm": "rectpacking",
    "elk.padding": noPadding,
    "elk.aspectRatio": "2.5",
    "elk.rectpacking.whiteSpaceElimination.strategy": stretch ? "EQUAL_BETWEEN_STRUCTURES" : "NONE",
    "elk.spacing.nodeNode": String(gap),
  };
  const children = shapes.map(({ id, width, height }) => ({ id, width, height }));
  const packed = withPositions(shapes, await run({ id: "root", layoutOptions, children })).shapes;
  // ELK pads the whole to the aspect ratio.
  const { width, height } = around([{ x: 0, y: 0, width: 0, height: 0 }, ...packed]);
  return { width, height, shapes: packed };
}
