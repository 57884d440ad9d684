import { ErrorNotice, Notice } from "../ui/Notice";
import { untouched, type Fields, type Values } from "./fields";
import "./edit.css";
import { inFormWords } from "./words";

export function FormError<Name extends string>({ error, fields }: { error: Error | null; fields: Fields<Name> }) {
  return <ErrorNotice error={error && new Error(inFormWords(error.message, fields))} />;
}

interface Clashing<Name extends string> {
  fields: Fields<Name>;
  saved: Values<Name>;
  values: Values<Name>;
  clashes: Name[];
  resolve: (name: Name, text: string) => void;
}

/** Asks, for each field that two people have changed, whose text is to stand. Nothing is saved until each has an answer. */
export function Clashes<Name extends string>({ edit }: { edit: Clashing<Name> }) {
  const { fields, saved, values, clashes, resolve } = edit;
  if (clashes.length === 0) return null;
  return (
    <Notice tone="warn" title="Someone else saved first. Choose what to keep.">
      {clashes.map((name) => {
        const { label, secret, both, show } = fields[name];
        const [theirs, mine] = [untouched(fields[name], saved[name]), values[name]];
        return (
          <div key={name} className="clash" role="group" aria-label={`${label}, as someone else saved it`}>
            <small>{label}, as they saved it</small>
            {theirs ? (
              <p className="theirs" tabIndex={0}>
                {show?.(theirs) ?? theirs}
              </p>
            ) : (
              <p>{secret ? "Another one, which is never shown." : "Nothing."}</p>
            )}
            <div className="row">
              {both && theirs && mine.trim() && (
                <button type="button" onClick={() => resolve(name, both(theirs, mine))}>
                  Keep both
                </button>
              )}
              <button type="button" onClick={() => resolve(name, mine)}>
                Keep mine
              </button>
              <button type="button" onClick={() => resolve(name, theirs)}>
                Keep theirs
              </button>
            </div>
          </div>
        );
      })}
    </Notice>
  );
}

/** Names what a save would change, since a draft may be days old, or in a part of the form that is folded. */
export function Unsaved<Name extends string>(props: { edit: { fields: Fields<Name>; changed: Name[] } }) {
  const { fields, changed } = props.edit;
  return changed.length > 0 && `Not saved yet: ${changed.map((name) => fields[name].label).join(", ")}`;
}
