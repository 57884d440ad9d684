import { useBiSources } from "../bi/useBiSources";
import { useSources } from "../home/useSources";
import { useParameter } from "../shell/router";

const mostNamed = 5;

/** Search knows only what is recorded, so finding nothing says nothing of these. */
export function Unsearched() {
  const [only] = useParameter("connection");
  const sources = [...(useSources().data ?? []), ...(useBiSources().data ?? [])];
  const names = sources
    .filter((source) => !source.lastCheckedAt && (!only || source.name === only))
    .map(({ name }) => name);
  if (names.length === 0) return null;
  const more = names.length - mostNamed;
  return (
    <p className="muted">
      Not searched, as no pull has recorded {names.length === 1 ? "it" : "them"}: {names.slice(0, mostNamed).join(", ")}
      {more > 0 && ` and ${more} more`}.
    </p>
  );
}
