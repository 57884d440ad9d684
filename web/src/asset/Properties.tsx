import type { ReactNode } from "react";

/** Named values. One that is empty is left out, and so is a card that has none. */
export function Properties({ label, values }: { label: string; values: Record<string, ReactNode> }) {
  const given = Object.entries(values).filter(([, value]) => value);
  if (given.length === 0) return null;
  return (
    <section aria-label={label}>
      <dl className="properties card">
        {given.map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}

export const asCode = (text: string | null) => text && <code>{text}</code>;
