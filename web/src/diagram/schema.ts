import type { DiagramKeyFragment, EntityFragment, TableOutlineFragment } from "../generated/graphql";
import { groupedBy } from "../ui/groupedBy";

/** Of a table outside the chosen ones, only the outline is known. */
export type Table = EntityFragment | TableOutlineFragment;

export const isOutside = (table: Table) => !("fields" in table);

/** A foreign key. Its tables go by their names, which are unique in a connection. */
export interface Key {
  from: TableOutlineFragment;
  fields: string[];
  to: string;
  /** Missing where the connection does not show that table. */
  target?: TableOutlineFragment | null;
  referencedFields: string[];
  onDelete: string | null;
  isOptional: boolean;
  /** Set where only these partitions declare it. */
  partitions: string[];
}

export interface Schema {
  tables: Table[];
  keys: Key[];
}

type Declared = DiagramKeyFragment & Pick<Key, "target">;

/** A key that many partitions declare alike is one key. */
function keysOf(table: Table, declared: Declared[]): Key[] {
  const nullable = new Set(
    "fields" in table ? table.fields.filter((field) => field.nullable).map(({ name }) => name) : [],
  );
  const alike = groupedBy(declared, (key) =>
    JSON.stringify([key.fields, key.referencedTable, key.referencedFields, key.onDelete]),
  );
  return [...alike.values()].map((copies) => {
    const [{ fields, referencedTable, target, referencedFields, onDelete }] = copies;
    const partitions = copies.flatMap(({ partition }) => partition ?? []).sort();
    return {
      from: table,
      fields,
      to: target?.name ?? referencedTable,
      target,
      referencedFields,
      onDelete,
      isOptional: fields.some((field) => nullable.has(field)),
      partitions: partitions.length === copies.length ? partitions : [],
    };
  });
}

const byName = <T extends Table>(tables: T[]) => new Map(tables.map((table) => [table.name, table]));

/** The tables and their keys, with nothing around them. */
export function schemaOf(given: EntityFragment[]): Schema {
  const tables = [...byName(given).values()];
  return { tables, keys: tables.flatMap((table) => keysOf(table, table.foreignKeys)) };
}

type Referrer = TableOutlineFragment & { foreignKeys: DiagramKeyFragment[] };

/** The same, with the outlines of the other tables that they refer to, or that refer to them. */
export function schemaAround(given: (EntityFragment & { referencedBy: Referrer[] })[]): Schema {
  const { tables, keys } = schemaOf(given);
  const inside = byName(tables);
  const targets = keys.flatMap(({ target }) => (target && !inside.has(target.name) ? [target] : []));
  const referrers = byName(given.flatMap(({ referencedBy }) => referencedBy).filter(({ name }) => !inside.has(name)));
  const incoming = [...referrers.values()].flatMap((referrer) => {
    const declared = referrer.foreignKeys.map((key) => ({ ...key, target: inside.get(key.referencedTable) }));
    return keysOf(referrer, declared).filter(({ target }) => target);
  });
  return {
    tables: [...tables, ...byName([...targets, ...referrers.values()]).values()],
    keys: [...keys, ...incoming],
  };
}
