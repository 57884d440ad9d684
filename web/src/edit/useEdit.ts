import { useEffect, useState, useSyncExternalStore } from "react";
import { useSession } from "../shell/SessionGate";
import { draftKey, readDraft, watchDrafts, writeDraft } from "./drafts";
import { namesOf, overlay, tidied, untouched, type Draft, type Fields, type Values } from "./fields";

export type Edit<Name extends string> = ReturnType<typeof useEdit<Name>>;

function useDraftKey(form: string) {
  const { user, tenant } = useSession();
  return draftKey(user, tenant.slug, form);
}

export function useHasDraft(form: string) {
  const key = useDraftKey(form);
  return useSyncExternalStore(watchDrafts, () => Object.keys(readDraft(key)).length > 0);
}

/** What is typed in a form, over what is saved. The form's name tells its draft from the user's others. */
export function useEdit<Name extends string>(form: string, fields: Fields<Name>, saved: Values<Name>) {
  const key = useDraftKey(form);
  const read = () => readDraft(key) as Draft<Name>;
  // Secrets end with the component.
  const [secrets, setSecrets] = useState<Draft<Name>>({});
  const draft: Draft<Name> = { ...useSyncExternalStore(watchDrafts, read), ...secrets };
  const laid = overlay(fields, saved, draft);

  type Typed = Draft<Name>[Name] | undefined;
  const update = (name: Name, change: (typed: Typed) => Typed) => {
    const changed = ({ [name]: typed, ...others }: Draft<Name>) => {
      const next = change(typed);
      return (next ? { ...others, [name]: next } : others) as Draft<Name>;
    };
    if (fields[name].secret) setSecrets(changed);
    else writeDraft(key, fields, changed(read()));
  };
  const put = (name: Name, text: string, base: string) =>
    update(name, () => (text === untouched(fields[name], saved[name]) ? undefined : { base, text }));
  const set = (name: Name, text: string) => put(name, text, draft[name]?.base ?? saved[name]);

  // What was typed may have been saved after all: by another tab, or by a save whose reply was lost.
  useEffect(() => {
    for (const name of namesOf(fields)) {
      const typed = read()[name];
      if (typed && typed.base !== saved[name] && !laid.clashes.includes(name)) update(name, () => undefined);
    }
  });

  return {
    ...laid,
    fields,
    saved,
    draft,
    set,
    /** Sets a field with what is saved now in view, which ends its clash. */
    resolve: (name: Name, text: string) => put(name, text, saved[name]),
    discard() {
      setSecrets({});
      writeDraft(key, fields, {});
    },
    /** Ends a draft that has been saved. What was typed during the save stays. */
    settle(sent: Draft<Name>) {
      for (const name of namesOf(fields)) {
        const text = sent[name]?.text;
        if (text === undefined) continue;
        update(name, (typed) =>
          !typed || typed.text === text ? undefined : { ...typed, base: tidied(fields[name], text) },
        );
      }
    },
    bind: (name: Name) => ({
      value: laid.values[name],
      onChange: (event: { target: { value: string } }) => set(name, event.target.value),
    }),
  };
}
