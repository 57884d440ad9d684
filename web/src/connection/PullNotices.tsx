import { useEffect, useState, type ReactNode } from "react";
import { reloadAll } from "../api/queries";
import type { PullRunFragment, TroubleFragment } from "../generated/graphql";
import { Notice } from "../ui/Notice";
import { sentence } from "../ui/sentence";
import { duration, Time } from "../ui/Time";

interface Pulled {
  pullRuns: PullRunFragment[];
  trouble: TroubleFragment | null;
}

/** How soon to ask again about some sources. A hold may end by a live read, of which nothing tells. */
export function pollInterval(...sources: (Pulled | null | undefined)[]) {
  if (sources.some((source) => source?.pullRuns.some(({ endedAt }) => !endedAt))) return 700;
  return sources.some((source) => source?.trouble?.status === "HELD") ? 3000 : 30_000;
}

/** What is wrong with a source's pulls, the one under way, and the outcome of one that ends while the page is open. */
export function PullNotices({ source: { pullRuns, trouble }, onHold }: { source: Pulled; onHold?: ReactNode }) {
  const open = pullRuns.findLast(({ endedAt }) => !endedAt);
  const ended = pullRuns.find(({ endedAt }) => endedAt);
  const [seenId, setSeenId] = useState(ended?.id);
  const news = ended?.id === seenId ? undefined : ended;
  const newsId = news?.id;
  useEffect(() => {
    if (newsId) void reloadAll();
  }, [newsId]);
  return (
    <>
      {trouble && <Trouble trouble={trouble} onHold={!open && onHold} />}
      {open && <Progress run={open} />}
      {!open && (news?.status === "CHANGED" || news?.status === "UNCHANGED") && (
        <Notice
          title={news.status === "CHANGED" ? "The pull recorded a change" : "The pull found no change"}
          actions={<button onClick={() => setSeenId(news.id)}>Dismiss</button>}
        >
          {news.message && `${sentence(news.message)}. `}It took {duration(news.startedAt, news.endedAt)}.
        </Notice>
      )}
    </>
  );
}

function Trouble({ trouble: { status, message, startedAt }, onHold }: { trouble: TroubleFragment; onHold: ReactNode }) {
  const held = status === "HELD";
  return (
    <Notice
      tone={held ? "warn" : "bad"}
      title={held ? "The last pull is held until an admin confirms it" : "The last pull failed"}
      actions={held && onHold}
    >
      {sentence(message)}. It began <Time at={startedAt} />.
    </Notice>
  );
}

function Progress({ run: { status, message } }: { run: PullRunFragment }) {
  const title = status === "QUEUED" ? "A pull waits for its turn" : "A pull is under way";
  return (
    <Notice title={title} actions={<progress aria-label={title} />}>
      {message && `${sentence(message)}…`}
    </Notice>
  );
}
