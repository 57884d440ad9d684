import { useState } from "react";
import type { CheckReportFragment, FindingFragment, FindingKind } from "../generated/graphql";
import { Badge, Notice, type Tone } from "../ui/Notice";
import { sentence } from "../ui/sentence";
import { count } from "../ui/text";
import { Time } from "../ui/Time";
import { Casualties, Remarks, Unfollowed } from "./Casualties";
import type { Mark } from "./SqlEditor";

/** A finding or a gap. */
interface Entry extends Pick<FindingFragment, "message" | "waiver" | "affected"> {
  title: string;
  tone: Tone;
  line: number | null;
  /** The comment that would accept it. */
  allow?: string;
}

const titles: Record<FindingKind, [certain: string, doubtful: string]> = {
  BREAKS: ["Breaks", "May break"],
  REFUSED: ["Refused", "May be refused"],
  CASCADES: ["Cascades", "May cascade"],
};

function entryOf({ kind, certain, name, message, affected, line, waiver }: FindingFragment): Entry {
  const canBeMeant = name && !(kind === "REFUSED" && certain);
  return {
    title: titles[kind][certain ? 0 : 1],
    tone: certain ? "bad" : "warn",
    // The list under it has the names that the sentence ends with.
    message: affected.length > 0 ? message.replace(/, which (breaks|may break) .*/s, "") : message,
    allow: canBeMeant ? `-- schemagate:allow ${kind.toLowerCase()} ${name}: REASON` : undefined,
    affected,
    line,
    waiver,
  };
}

/** In the order of the lines, and then those that have none. */
function entriesOf({ findings, gapDetails }: CheckReportFragment) {
  const gaps = gapDetails.map((gap): Entry => ({
    ...gap,
    title: "Not checked",
    tone: "warn",
    affected: [],
  }));
  const placeOf = ({ line }: Entry) => line || Number.MAX_SAFE_INTEGER;
  return [...findings.map(entryOf), ...gaps]
    .map((entry): Entry => (entry.waiver ? { ...entry, tone: "plain" } : entry))
    .sort((a, b) => placeOf(a) - placeOf(b));
}

export function marksOf(report: CheckReportFragment) {
  const marks = entriesOf(report).flatMap(({ line, tone }): Mark[] => (line ? [{ line, tone }] : []));
  return ["plain", "warn", "bad"].flatMap((tone) => marks.filter((mark) => mark.tone === tone));
}

function Verdict({ report: { findings, gapDetails, unfollowed }, at }: { report: CheckReportFragment; at: string }) {
  const open = findings.filter(({ waiver }) => !waiver).length;
  const gaps = gapDetails.filter(({ waiver }) => !waiver).length;
  const waived = findings.length - open + gapDetails.length - gaps;
  const checked = (
    <>
      Checked <Time at={at} />.
    </>
  );
  if (open > 0)
    return (
      <Notice tone="bad" title={count(open, "finding") + (gaps > 0 ? ` and ${count(gaps, "gap")}` : "")}>
        {checked}
      </Notice>
    );
  if (gaps > 0)
    return (
      <Notice tone="warn" title={`No all-clear: ${count(gaps, "gap")}`}>
        Nothing was found, but not all could be checked. {checked}
      </Notice>
    );
  return (
    <Notice
      tone={waived > 0 ? "plain" : "good"}
      title={waived > 0 ? `Nothing would break but what is waived (${waived})` : "Nothing would break"}
    >
      That holds for what was examined, below{unfollowed.length > 0 && ", and not for the code that was not followed"}.
      Locks and run time are not checked. {checked}
    </Notice>
  );
}

interface Props {
  report: CheckReportFragment;
  at: string;
  sql: string;
  onLine: (line: number) => void;
}

const pageSize = 100;

export function Report({ report, at, sql, onLine }: Props) {
  const [shown, setShown] = useState(pageSize);
  const entries = entriesOf(report);
  const lines = sql.split("\n");
  const isLeftOut = (phrase: string) => phrase.startsWith("not ");
  // Pasted SQL is sent as a file.
  const examined = report.examined
    .filter((phrase) => !isLeftOut(phrase))
    .map((phrase) => phrase.replace(/ in 1 file$/, ""));
  return (
    <>
      <Verdict report={report} at={at} />
      {entries.slice(0, shown).map(({ title, tone, line, message, waiver, affected, allow }, index) => (
        <article key={index} className="finding card" aria-label={line ? `${title}, line ${line}` : title}>
          <div className="finding-head">
            <Badge tone={tone}>{title}</Badge>
            <p className="name">{sentence(message)}</p>
          </div>
          {!!line && (
            <button className="finding-line" aria-label={`Go to line ${line}`} onClick={() => onLine(line)}>
              <span>Line {line}</span>
              <code className="clip">{lines[line - 1]?.trim().slice(0, 200)}</code>
            </button>
          )}
          {waiver && <p className="muted">Waived: {waiver}</p>}
          <Casualties affected={affected} />
          {!waiver && allow && (
            <small>
              If it is meant, add <code className="token">{allow}</code>
            </small>
          )}
        </article>
      ))}
      {entries.length > shown && (
        <button className="more" onClick={() => setShown(shown + pageSize)}>
          Show more
        </button>
      )}
      <Unfollowed code={report.unfollowed} />
      <Remarks title="Taken away or narrowed" texts={report.changes.map(({ message }) => message)} />
      <Remarks title="Examined" texts={examined} />
      <Remarks title="Not examined" texts={report.examined.filter(isLeftOut).map((phrase) => phrase.slice(4))} />
      <Remarks title="Notes" texts={report.notes.map(sentence)} />
    </>
  );
}
