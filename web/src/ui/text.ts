const properNames: Record<string, string> = {
  BI_DATASET: "BI dataset",
  BiDataset: "BI dataset",
  BI_QUERY: "BI query",
  ROW_SECURITY_RULE: "Row-level security rule",
  TLS: "TLS",
};

export const capitalized = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** An enum's value as people write it: MATERIALIZED_VIEW is "Materialized view". */
export const label = (value: string) => properNames[value] ?? capitalized(value.toLowerCase().replaceAll("_", " "));

/** The plural of a kind of asset. */
export const plural = (kind: string) => `${kind.replace(/y$/, "ie")}s`;

export const count = (n: number, noun: string) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

const compactNumbers = new Intl.NumberFormat("en", { notation: "compact" });

/** As count, in few letters: "1.2M rows". */
export const compact = (n: number, noun: string) => `${compactNumbers.format(n)} ${noun}${n === 1 ? "" : "s"}`;

export const splitList = (text: string) => [...new Set(text.split(/[,\n]/).map((item) => item.trim()))].filter(Boolean);

const folded = (text: string) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** Those items in which the filter occurs, whatever the letter case and accents. */
export function matching<Item>(items: Item[], filter: string, texts: (item: Item) => (string | null | undefined)[]) {
  const wanted = folded(filter.trim());
  return wanted ? items.filter((item) => texts(item).some((text) => text && folded(text).includes(wanted))) : items;
}
