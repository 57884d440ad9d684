import type { KeyboardEvent, ReactNode } from "react";
import { Dialog } from "../ui/Dialog";
import { Form } from "../ui/Form";
import { Clashes, FormError } from "./Notices";
import type { Edit } from "./useEdit";
import type { useSave } from "./useSave";

interface Props<Name extends string> {
  title: string;
  edit: Edit<Name>;
  save: ReturnType<typeof useSave>;
  /** Closing keeps the draft. */
  onClose: () => void;
  children: ReactNode;
}

export function EditDialog<Name extends string>({ title, edit, save, onClose, children }: Props<Name>) {
  const isEdited = edit.changed.length > 0;
  const clashes = !save.isPending && edit.clashes.length > 0;
  const submit = () => (isEdited ? save.submit(onClose) : onClose());
  const submitByKeys = (event: KeyboardEvent) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && submit();
  const discard = () => {
    edit.discard();
    onClose();
  };
  return (
    <Dialog title={title} onClose={onClose}>
      <Form onSubmit={submit}>
        <fieldset className="stack" onKeyDown={submitByKeys}>
          {children}
        </fieldset>
        {clashes && <Clashes edit={edit} />}
        <FormError error={save.error} fields={edit.fields} />
        <div className="row end">
          <button type="button" onClick={discard}>
            {isEdited ? "Discard" : "Cancel"}
          </button>
          <button className="primary" aria-disabled={save.isPending} disabled={clashes}>
            Save
          </button>
        </div>
      </Form>
    </Dialog>
  );
}
