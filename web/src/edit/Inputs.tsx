import type { ComponentProps, ReactNode } from "react";
import { Labelled } from "../ui/Form";
import type { Edit } from "./useEdit";

interface Props<Name extends string> {
  edit: Pick<Edit<Name>, "bind" | "fields">;
  name: NoInfer<Name>;
  hint?: string;
}

export function Input<Name extends string>({ edit, name, hint, ...rest }: Props<Name> & ComponentProps<"input">) {
  const { label, secret } = edit.fields[name];
  const kind = secret ? { type: "password", autoComplete: "new-password" } : { autoComplete: "off" };
  return (
    <Labelled label={label} hint={hint}>
      <input {...kind} {...rest} {...edit.bind(name)} />
    </Labelled>
  );
}

export function TextArea<Name extends string>({ edit, name, hint, ...rest }: Props<Name> & ComponentProps<"textarea">) {
  return (
    <Labelled label={edit.fields[name].label} hint={hint}>
      <textarea {...rest} {...edit.bind(name)} />
    </Labelled>
  );
}

export function Select<Name extends string>({ edit, name, hint, ...rest }: Props<Name> & ComponentProps<"select">) {
  return (
    <Labelled label={edit.fields[name].label} hint={hint}>
      <select {...rest} {...edit.bind(name)} />
    </Labelled>
  );
}

/** A folded part of a form. It opens for a control that is not valid, of which the browser could say nothing. */
export function Folded({ title, children }: { title: string; children: ReactNode }) {
  return (
    <details onInvalidCapture={(event) => (event.currentTarget.open = true)}>
      <summary>{title}</summary>
      <div className="stack">{children}</div>
    </details>
  );
}
