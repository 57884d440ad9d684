import { allPages, found, request } from "../api/client";
import { OutlineDocument } from "../generated/graphql";

/** All of a connection's recorded version but its tables. Null while there is none. */
export async function loadOutline(name: string, signal: AbortSignal) {
  const load = async (after: string | null) =>
    found((await request(OutlineDocument, { name, after }, signal)).connection, "connection").snapshot;
  const outline = await load(null);
  if (!outline) return null;
  const routines = await allPages(async (after) => (after ? found(await load(after), "version") : outline).routines);
  return { ...outline, routines };
}

export type Outline = NonNullable<Awaited<ReturnType<typeof loadOutline>>>;

/** An empty schema stands for all. */
export const inSchema = <Item extends { namespace: string | null }>(items: Item[], schema: string) =>
  schema ? items.filter(({ namespace }) => namespace === schema) : items;
