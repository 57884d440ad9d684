import { Notice } from "./Notice";
import { sentence } from "./sentence";

/** The gateway's reasons for which an answer may be short, if it has any. */
export function Gaps({ title, gaps }: { title: string; gaps: string[] }) {
  return (
    gaps.length > 0 && (
      <Notice tone="warn" title={title}>
        {gaps.map((gap, index) => (
          <p key={index}>{sentence(gap)}</p>
        ))}
      </Notice>
    )
  );
}
