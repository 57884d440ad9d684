import { splitList } from "../ui/text";

/** One thing that a form edits, as text. */
export interface Field {
  label: string;
  /** A secret is never shown or kept. Its saved value stands for when it was set. */
  secret?: boolean;
  /** The text as it is saved. By default it is trimmed. */
  tidy?: (text: string) => string;
  /** Joins two people's texts, where that makes sense. */
  both?: (theirs: string, mine: string) => string;
  /** How a value is shown outside its control. */
  show?: (text: string) => string;
  /** What of a text may be written to the browser's storage, or null for nothing. By default all. */
  keep?: (text: string) => string | null;
}

export type Fields<Name extends string> = Record<Name, Field>;
export type Values<Name extends string> = Record<Name, string>;

/** What was typed in each field, and the saved value that it was typed over. */
export type Draft<Name extends string> = Partial<Record<Name, { base: string; text: string }>>;

const tidyList = (text: string) => splitList(text).join(", ");

export const listField = (label: string): Field => ({
  label,
  tidy: tidyList,
  both: (theirs, mine) => tidyList(`${theirs},${mine}`),
});

export const tidied = (field: Field, text: string) => field.tidy?.(text) ?? text.trim();

export const namesOf = <Name extends string>(fields: Fields<Name>) => Object.keys(fields) as Name[];

export const blank = <Name extends string>(fields: Fields<Name>) =>
  Object.fromEntries(namesOf(fields).map((name) => [name, ""])) as Values<Name>;

/** What a field's control holds until someone types. */
export const untouched = (field: Field, saved: string) => (field.secret ? "" : saved);

export interface Overlay<Name extends string> {
  values: Values<Name>;
  changed: string[];
}

/** Lays a draft over what is saved, so that a field in which nothing was typed follows other people's edits. */
export function overlay<Name extends string>(fields: Fields<Name>, saved: Values<Name>, draft: Draft<Name>) {
  // A clash is a changed field for which someone else has saved something else.
  const result = { values: blank(fields), changed: new Array<Name>(), clashes: new Array<Name>() };
  for (const name of namesOf(fields)) {
    const [field, typed] = [fields[name], draft[name]];
    const before = untouched(field, saved[name]);
    result.values[name] = typed?.text ?? before;
    if (!typed || typed.text === before) continue;
    result.changed.push(name);
    if (typed.base !== saved[name] && tidied(field, typed.text) !== before) result.clashes.push(name);
  }
  return result;
}

/** The tidy text of a field for a patch, and undefined where it has not changed. */
export const changesOf =
  <Name extends string>({ values, changed }: Overlay<Name>) =>
  (name: Name) =>
    changed.includes(name) ? values[name].trim() : undefined;
