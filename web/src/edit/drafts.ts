import { namesOf, type Draft, type Fields } from "./fields";

// A draft outlives its form, a reload and a lapsed sign-in. Only saving, discarding or signing out ends it early.
const prefix = "schemagate:draft:";
const lifeMilliseconds = 7 * 24 * 60 * 60 * 1000;

interface Stored {
  at: number;
  draft: Draft<string>;
}

const inMemory = new Map<string, Draft<string>>();
const listeners = new Set<() => void>();
/** The drafts of which the storage lacks a field, so that closing the tab would lose it. */
const unstored = new Set<string>();

const prefixOf = (user: string) => `${prefix}${JSON.stringify(user)}:`;

export const draftKey = (user: string, tenant: string, form: string) => `${prefixOf(user)}${tenant}:${form}`;

// People paste these by mistake: an address with a password, a private key, a JWT, one of our keys, a connection string.
const credential =
  /:\/\/[^\s/@]{0,200}:\S{1,500}@|PRIVATE KEY|\beyJ[\w-]{10}|\bsg_[a-z2-7]{26}|(password|pwd|secret|token|key)=/i;

export const holdsCredential = (text: string) => credential.test(text);

function load(key: string) {
  try {
    return JSON.parse(localStorage.getItem(key) ?? "null") as Stored | null;
  } catch {
    return null;
  }
}

export function readDraft(key: string) {
  const draft = inMemory.get(key) ?? load(key)?.draft ?? {};
  inMemory.set(key, draft);
  return draft;
}

function storable<Name extends string>(fields: Fields<Name>, draft: Draft<Name>) {
  const kept: Draft<Name> = {};
  for (const name of namesOf(fields)) {
    const [{ secret, keep }, typed] = [fields[name], draft[name]];
    if (!typed || secret) continue;
    const text = keep ? keep(typed.text) : typed.text;
    if (text !== null && !holdsCredential(text) && !holdsCredential(typed.base)) kept[name] = { ...typed, text };
  }
  return kept;
}

const warnOfLoss = (event: Event) => unstored.size > 0 && event.preventDefault();

export function writeDraft<Name extends string>(key: string, fields: Fields<Name>, draft: Draft<Name>) {
  inMemory.set(key, draft);
  unstored.add(key);
  addEventListener("beforeunload", warnOfLoss);
  localStorage.removeItem(key);
  try {
    const kept = storable(fields, draft);
    const count = Object.keys(kept).length;
    if (count > 0) localStorage.setItem(key, JSON.stringify({ at: Date.now(), draft: kept } satisfies Stored));
    if (count === Object.keys(draft).length) unstored.delete(key);
  } catch {
    // The storage is full, and the draft is still in memory.
  }
  for (const listener of listeners) listener();
}

export function watchDrafts(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Forgets the drafts that are old, and those of everyone but the user who is signed in, if one is. */
export function sweepDrafts(user?: string) {
  if (user === undefined) unstored.clear();
  for (const key of Object.keys(localStorage).filter((key) => key.startsWith(prefix))) {
    const isOwn = user !== undefined && key.startsWith(prefixOf(user));
    if (!isOwn || Date.now() - (load(key)?.at ?? 0) > lifeMilliseconds) localStorage.removeItem(key);
  }
}
