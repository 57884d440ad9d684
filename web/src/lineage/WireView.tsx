import { BaseEdge, EdgeLabelRenderer, getBezierPath, type EdgeProps } from "@xyflow/react";
import { paths } from "../shell/paths";
import { Link } from "../shell/router";
import type { Wire } from "./layout";

export function WireView({
  sourceX,
  sourceY,
  targetX,
  targetY,
  sourcePosition,
  targetPosition,
  data,
}: EdgeProps<Wire>) {
  if (!data) return null;
  const endY = targetY + data.toY;
  const [curve] = getBezierPath({
    sourceX,
    sourceY: sourceY + data.fromY,
    sourcePosition,
    targetX,
    targetY: endY,
    targetPosition,
  });
  const { job } = data.step;
  // The label takes the side of the arrow that the curve does not come from.
  const [shift, labelY] = sourceY + data.fromY < endY ? ["0", endY + 5] : ["-100%", endY - 5];
  return (
    <>
      <BaseEdge path={curve} interactionWidth={0} />
      <path className="arrow" d={`M${targetX} ${endY}l-6 -3.5v7z`} />
      {job && data.labelled && (
        <EdgeLabelRenderer>
          <Link
            to={paths.asset(job.urn)}
            className="job-label clip nopan"
            title={`Job ${job.name}`}
            style={{ transform: `translate(-100%, ${shift}) translate(${targetX - 6}px, ${labelY}px)` }}
          >
            {job.name}
          </Link>
        </EdgeLabelRenderer>
      )}
    </>
  );
}
