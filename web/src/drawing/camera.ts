import { select } from "d3-selection";
import { zoom, zoomIdentity, zoomTransform, type D3ZoomEvent } from "d3-zoom";
import { clamp, type Box, type Point, type Size } from "./geometry";

/** What a canvas opens on: all of the drawing if that takes no zoom under leastZoom, or else the part around home. */
export interface Framing {
  size: Size;
  home: Box;
  leastZoom: number;
  /** The zoom for only a part, if not leastZoom. */
  partZoom?: number;
}

export type Camera = ReturnType<typeof cameraOf>;

const margin = 20;
const controlsHeight = 32;
/** Below this zoom, a card's text cannot be read. */
const farZoom = 0.34;

// The wheel alone scrolls the page. A pinch arrives as the wheel with Ctrl.
function movesCamera(event: MouseEvent) {
  if (event.type === "wheel") return event.ctrlKey || event.metaKey;
  return !event.button && event.type !== "dblclick" && !(event.target instanceof HTMLInputElement);
}

/** Where a drawing begins on one axis: centred if it fits, or else as near to wanted as leaves no empty space. */
const offsetFor = (wanted: number, length: number, room: number) =>
  margin + (length <= room ? (room - length) / 2 : clamp(wanted, room - length, 0));

/** The least move on one axis that brings a stretch into the room. Of one too long, its start. */
const shiftFor = (start: number, length: number, room: number) =>
  Math.max(margin - start, Math.min(0, margin + room - start - length));

/** Pans and zooms the sheet inside a canvas. It writes styles itself, so that moving renders nothing. */
export function cameraOf(canvas: HTMLElement, sheet: HTMLElement) {
  const selection = select(canvas);
  let wasMoved = false;
  const behaviour = zoom<HTMLElement, unknown>()
    .scaleExtent([0.02, 2])
    .clickDistance(4)
    .filter(movesCamera)
    .wheelDelta(({ deltaY }: WheelEvent) => -clamp(deltaY, -15, 15) / 50)
    .on("zoom", ({ transform: { x, y, k }, sourceEvent }: D3ZoomEvent<HTMLElement, unknown>) => {
      wasMoved ||= Boolean(sourceEvent);
      sheet.style.transform = `translate(${x}px, ${y}px) scale(${k})`;
      sheet.style.setProperty("--zoom", String(k));
      sheet.classList.toggle("far", k < farZoom);
    });
  selection.call(behaviour);

  const room = (): Size => ({
    width: canvas.clientWidth - 2 * margin,
    height: canvas.clientHeight - 2 * margin - controlsHeight,
  });
  const zoomToFit = ({ width, height }: Size) => Math.min(1, room().width / width, room().height / height);
  const show = (size: Size, centre: Box, k: number) => {
    const { width, height } = room();
    const x = offsetFor(width / 2 - (centre.x + centre.width / 2) * k, size.width * k, width);
    const y = offsetFor(height / 2 - (centre.y + centre.height / 2) * k, size.height * k, height);
    behaviour.transform(selection, zoomIdentity.translate(Math.round(x), Math.round(y)).scale(k));
  };
  /** By pixels of the screen. */
  const pan = ({ x, y }: Point) => {
    const { k } = zoomTransform(canvas);
    wasMoved ||= x !== 0 || y !== 0;
    behaviour.translateBy(selection, x / k, y / k);
  };
  /** A box of the screen, measured from the canvas's corner. */
  const bringIn = ({ x, y, width, height }: Box) =>
    pan({ x: shiftFor(x, width, room().width), y: shiftFor(y, height, room().height) });

  return {
    pan,
    wasMoved: () => wasMoved,
    fits: ({ size, leastZoom }: Framing) => zoomToFit(size) >= leastZoom,
    frame({ size, home, leastZoom, partZoom = leastZoom }: Framing) {
      show(size, home, zoomToFit(size) >= leastZoom ? zoomToFit(size) : partZoom);
      wasMoved = false;
    },
    /** Fills the canvas with a part of the drawing, as far as leastZoom allows. */
    visit({ size, home, leastZoom }: Framing) {
      show(size, home, Math.max(zoomToFit(home), leastZoom));
      wasMoved = true;
    },
    /** The point of the drawing that is in the middle of the canvas. */
    middle(): Point {
      const [x, y] = zoomTransform(canvas).invert([canvas.clientWidth / 2, canvas.clientHeight / 2]);
      return { x, y };
    },
    zoomBy(factor: number) {
      wasMoved = true;
      behaviour.scaleBy(selection, factor);
    },
    /** Keeps something where it is on the screen, though the drawing has moved it. */
    hold(before: Point, after: Point) {
      behaviour.translateBy(selection, before.x - after.x, before.y - after.y);
    },
    reveal(box: Box) {
      const { x, y, k } = zoomTransform(canvas);
      bringIn({ x: x + box.x * k, y: y + box.y * k, width: box.width * k, height: box.height * k });
    },
    revealElement(element: Element) {
      const { x, y, width, height } = element.getBoundingClientRect();
      const corner = canvas.getBoundingClientRect();
      bringIn({ x: x - corner.x, y: y - corner.y, width, height });
    },
  };
}
