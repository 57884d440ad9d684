import type { ColumnFragment, DataTypeFragment } from "../generated/graphql";

/** An enum's labels, a composite's attributes or a domain's base type. */
export function TypeParts({ type, most = Infinity }: { type: DataTypeFragment; most?: number }) {
  if (type.baseType) return <code>{type.baseType}</code>;
  const parts = [...type.labels, ...type.attributes];
  if (parts.length === 0) return null;
  return (
    <ul className="chips" aria-label={`${type.kind === "ENUM" ? "Labels" : "Attributes"} of ${type.name}`}>
      {parts.slice(0, most).map((part) => (
        <li key={part}>
          <code>{part}</code>
        </li>
      ))}
      {parts.length > most && <li className="muted small">and {parts.length - most} more</li>}
    </ul>
  );
}

/** How a column gets its value where an INSERT gives none. */
export function Filling({ column }: { column: ColumnFragment }) {
  if (column.generated) return <Clause word="generated as" code={column.generated} />;
  if (column.default) return <Clause word="default" code={column.default} />;
  return column.identity && <small className="clause">numbered by the database</small>;
}

export function Clause({ word, code }: { word: string; code: string | null }) {
  return (
    code && (
      <div className="clause">
        <small>{word}</small> <code>{code}</code>
      </div>
    )
  );
}
