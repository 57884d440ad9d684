import { useLayoutEffect, useMemo, useRef } from "react";
import type { Camera } from "../drawing/camera";
import { distance } from "../drawing/geometry";
import type { Drawing } from "./arrange";

const legibleZoom = 0.55;
export const readingZoom = 0.8;
/** At less than this, not even the groups' names fit. */
const mapZoom = 0.06;

/** Frames each new diagram. Where the same tables are drawn anew, someone who has moved keeps their place. */
export function useFraming({ width, height, cards, isMap }: Drawing, centre?: string) {
  const cameraRef = useRef<Camera>(null);
  const before = useRef<Drawing["cards"]>([]);
  const framing = useMemo(() => {
    const home = cards.find(({ id }) => id === centre) ?? cards[0] ?? { x: 0, y: 0, width, height };
    const zooms = isMap ? { leastZoom: mapZoom } : { leastZoom: legibleZoom, partZoom: readingZoom };
    return { size: { width, height }, home, ...zooms };
  }, [width, height, cards, isMap, centre]);
  useLayoutEffect(() => {
    const [camera, old] = [cameraRef.current, before.current];
    before.current = cards;
    if (!camera) return;
    const middle = camera.middle();
    const [was] = old.toSorted((a, b) => distance(a, middle) - distance(b, middle));
    const card = cards.find(({ id }) => id === was?.id);
    if (was && card && camera.wasMoved() && old.length === cards.length) camera.hold(was, card);
    else camera.frame(framing);
  }, [cards, framing]);
  return { cameraRef, framing };
}
