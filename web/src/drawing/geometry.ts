export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export type Box = Point & Size;

export const clamp = (value: number, least: number, most: number) => Math.min(Math.max(value, least), most);

/** As a style, and without whatever else the box carries. */
export const placed = ({ x, y, width, height }: Box) => ({ left: x, top: y, width, height });

export function around(boxes: Box[]): Box {
  const x = Math.min(...boxes.map((box) => box.x));
  const y = Math.min(...boxes.map((box) => box.y));
  const right = Math.max(...boxes.map((box) => box.x + box.width));
  const bottom = Math.max(...boxes.map((box) => box.y + box.height));
  return { x, y, width: right - x, height: bottom - y };
}

export const distance = (a: Point, b: Point) => Math.hypot(b.x - a.x, b.y - a.y);

const written = ({ x, y }: Point) => `${Number(x.toFixed(1))} ${Number(y.toFixed(1))}`;

function towards(from: Point, to: Point, length: number): Point {
  const share = length / (distance(from, to) || 1);
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}

const cornerRadius = 9;

/** An SVG path through the points, with round corners. */
export function pathThrough(points: Point[]) {
  const parts = points.map((point, index) => {
    const [before, after] = [points[index - 1], points[index + 1]];
    if (!before || !after) return `${before ? "L" : "M"}${written(point)}`;
    const radius = Math.min(cornerRadius, distance(before, point) / 2, distance(point, after) / 2);
    return `L${written(towards(point, before, radius))}Q${written(point)} ${written(towards(point, after, radius))}`;
  });
  return parts.join("");
}

const arrowAt = (tip: Point, pointsRight: boolean) => `M${written(tip)}l${pointsRight ? -7 : 7} -4v8z`;

/** An SVG path of the arrow that ends a line, which meets a card from the side. */
export function arrowHead(points: Point[]) {
  const [before, tip] = points.slice(-2);
  return before && tip ? arrowAt(tip, tip.x > before.x) : "";
}

const arrowSpacing = 170;

/** An SVG path of arrows along the stretches where a line runs from right to left. */
export function backwardArrows(points: Point[]) {
  const arrows = points.flatMap((end, index) => {
    const length = (points[index - 1] ?? end).x - end.x;
    const count = length > 40 ? Math.ceil(length / arrowSpacing) : 0;
    return Array.from({ length: count }, (_, n) =>
      arrowAt({ x: end.x + (length * (n + 0.5)) / count, y: end.y }, false),
    );
  });
  return arrows.join("");
}
