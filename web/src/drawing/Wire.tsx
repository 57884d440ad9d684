import type { ReactNode } from "react";
import { arrowHead, backwardArrows, pathThrough, type Point } from "./geometry";

export const classes = (flags: Record<string, boolean | undefined>) =>
  Object.keys(flags)
    .filter((name) => flags[name])
    .join(" ");

export function Wire({ points, className, title }: { points: Point[]; className: string; title?: string }) {
  return (
    <g className={`wire ${className}`}>
      {title && <title>{title}</title>}
      <path className="line" d={pathThrough(points)} />
      <path className="arrow" d={arrowHead(points) + backwardArrows(points)} />
    </g>
  );
}

export function LegendEntry({ sample, children }: { sample: ReactNode; children: ReactNode }) {
  return (
    <span role="listitem">
      <span className="sample" aria-hidden>
        {sample}
      </span>
      {children}
    </span>
  );
}

export function WireSample({ className = "", backwards }: { className?: string; backwards?: boolean }) {
  const points = [0, 26].map((x) => ({ x: backwards ? 26 - x : x, y: 5 }));
  return (
    <svg width={26} height={10}>
      <Wire points={points} className={className} />
    </svg>
  );
}
