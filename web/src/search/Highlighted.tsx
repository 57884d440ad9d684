/** Marks the first place where the searched text occurs. */
export function Highlighted({ text, match }: { text: string; match: string }) {
  const hit = match ? new RegExp(match.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "iu").exec(text) : null;
  if (!hit) return text;
  return (
    <>
      {text.slice(0, hit.index)}
      <mark>{hit[0]}</mark>
      {text.slice(hit.index + hit[0].length)}
    </>
  );
}
