import type { ReactNode } from "react";
import { Section } from "../ui/Page";

/** Named values. One that is empty is left out, and so is a card that has none. */
export function Properties({ title, values }: { title: string; values: Record<string, ReactNode> }) {
  const given = Object.entries(values).filter(([, value]) => Boolean(value));
  if (given.length === 0) return null;
  return (
    <Section title={title}>
      <dl className="properties card">
        {given.map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </Section>
  );
}

export const asCode = (text: string | null) => text && <code>{text}</code>;
