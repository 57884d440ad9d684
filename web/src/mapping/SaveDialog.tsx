import { useState } from "react";
import { request } from "../api/client";
import { useAction } from "../api/queries";
import { SaveMappingDocument, type MappingsQuery } from "../generated/graphql";
import { Dialog } from "../ui/Dialog";
import { Form, Labelled } from "../ui/Form";
import { ErrorNotice } from "../ui/Notice";
import { parseMapping } from "./parse";

export type SavedMapping = MappingsQuery["tenant"]["mappings"][number];

export function SaveDialog({
  text,
  saved,
  opened,
  onClose,
}: {
  text: string;
  saved: SavedMapping[];
  opened?: SavedMapping;
  onClose: () => void;
}) {
  const [name, setName] = useState(opened?.name ?? "");
  const save = useAction(async (owner: string) =>
    request(SaveMappingDocument, { name: name.trim(), owner, input: parseMapping(text).input }),
  );
  const replaces = saved.some((mapping) => mapping.name === name.trim());
  return (
    <Dialog title="Save the mapping" onClose={onClose}>
      <p className="muted">A saved mapping shows in impact, and raises an alert while it is broken.</p>
      <Form onSubmit={(value) => save.mutate(value("owner").trim(), { onSuccess: onClose })}>
        <div className="pair">
          <Labelled label="Name" hint={replaces ? "A mapping has this name, and is replaced." : undefined}>
            <input required value={name} onChange={(event) => setName(event.target.value)} />
          </Labelled>
          <Labelled label="Owner">
            <input name="owner" defaultValue={opened?.owner ?? ""} placeholder="Whom to call" />
          </Labelled>
        </div>
        <ErrorNotice error={save.error} />
        <div className="row end">
          <button type="button" onClick={onClose}>
            Cancel
          </button>
          <button className="primary" aria-disabled={save.isPending}>
            {replaces ? "Replace" : "Save"}
          </button>
        </div>
      </Form>
    </Dialog>
  );
}
