import type { PullStatus, SourceFragment } from "../generated/graphql";
import { Badge, type Tone } from "../ui/Notice";
import { label } from "../ui/text";
import { Time } from "../ui/Time";

type Health = Pick<SourceFragment, "lastCheckedAt" | "stale" | "trouble" | "pull">;

function verdictOn({ lastCheckedAt, stale, trouble, pull }: Health): [Tone | "", string?] {
  if (trouble) return trouble.status === "HELD" ? ["warn", "Pull held"] : ["bad", "Pull failed"];
  if (stale) return ["warn", "Stale"];
  // Without a plan nothing says how old is too old, so nothing vouches for it.
  return [lastCheckedAt && (pull?.schedule || pull?.maxAge) ? "good" : ""];
}

export function Freshness({ source }: { source: Health }) {
  const [tone, problem] = verdictOn(source);
  return (
    <span className={`dot muted ${tone}`}>
      {source.lastCheckedAt ? (
        <>
          {problem ? `${problem} · last read` : "Checked"} <Time at={source.lastCheckedAt} />
        </>
      ) : problem ? (
        `${problem} · nothing is recorded`
      ) : (
        "Never pulled"
      )}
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
