import { useMutation } from "@tanstack/react-query";
import { hasCode } from "../api/client";
import { reloadAll } from "../api/queries";
import { overlay, type Draft, type Fields, type Overlay, type Values } from "./fields";

interface Saving<Name extends string> {
  /** That of the saved values. */
  revision: number;
  reload: () => Promise<{ values: Values<Name>; revision: number }>;
  send: (edit: Overlay<Name>, revision: number) => Promise<unknown>;
}

interface Edited<Name extends string> {
  fields: Fields<Name>;
  saved: Values<Name>;
  draft: Draft<Name>;
  settle?: (sent: Draft<Name>) => void;
}

/** False where someone else has changed the same field. A change of any other is taken in, and the save tried again. */
async function saveOverOthers<Name extends string>({ fields, saved, draft }: Edited<Name>, saving: Saving<Name>) {
  for (let seen = { values: saved, revision: saving.revision }; ;) {
    const edit = overlay(fields, seen.values, draft);
    if (edit.clashes.length > 0) return false;
    try {
      await saving.send(edit, seen.revision);
      return true;
    } catch (error) {
      const refused = seen.revision;
      if (hasCode(error, "CONFLICT")) seen = await saving.reload();
      if (seen.revision === refused) throw error;
    }
  }
}

export function useSave<Name extends string>(edit: Edited<Name>, saving: Saving<Name>) {
  const save = useMutation({
    async mutationFn() {
      const isSaved = await saveOverOthers(edit, saving);
      await reloadAll();
      if (isSaved) edit.settle?.(edit.draft);
      return isSaved;
    },
  });
  return {
    ...save,
    submit(onSaved?: () => void) {
      if (!save.isPending) save.mutate(undefined, { onSuccess: (isSaved) => isSaved && onSaved?.() });
    },
  };
}
