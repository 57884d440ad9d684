import type { PullStatus, SourceFragment } from "../generated/graphql";
import { Badge, type Tone } from "../ui/Notice";
import { label } from "../ui/text";
import { Time } from "../ui/Time";

export function Freshness({ source: { lastCheckedAt, stale } }: { source: SourceFragment }) {
  if (!lastCheckedAt) return <span className="dot muted">Never pulled</span>;
  return (
    <span className={`dot muted ${stale ? "warn" : "good"}`}>
      {stale ? "Stale: checked" : "Checked"} <Time at={lastCheckedAt} />
    </span>
  );
}

const tones: Record<PullStatus, Tone> = {
  QUEUED: "plain",
  RUNNING: "plain",
  CHANGED: "good",
  UNCHANGED: "plain",
  HELD: "warn",
  FAILED: "bad",
};

export function PullBadge({ status }: { status: PullStatus }) {
  return <Badge tone={tones[status]}>{label(status)}</Badge>;
}
