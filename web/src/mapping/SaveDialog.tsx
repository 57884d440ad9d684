import { useState } from "react";
import { request } from "../api/client";
import { changesOf, overlay, type Draft, type Values } from "../edit/fields";
import { Clashes, FormError } from "../edit/Notices";
import { useSave } from "../edit/useSave";
import { MappingsDocument, SaveMappingDocument, type MappingsQuery } from "../generated/graphql";
import { Dialog } from "../ui/Dialog";
import { Form, Labelled } from "../ui/Form";
import { parseMapping } from "./parse";
import { format, mappingField } from "./text";

export type SavedMapping = MappingsQuery["tenant"]["mappings"][number];

const fields = { text: mappingField, owner: { label: "Owner" } };
type Name = keyof typeof fields;

function seenOf(saved: SavedMapping[], name: string) {
  const mapping = saved.find((mapping) => mapping.name === name);
  return {
    revision: mapping?.revision ?? 0,
    values: { text: mapping ? format(mapping.mappedFields) : "", owner: mapping?.owner ?? "" },
  };
}

interface Props {
  text: string;
  name: string;
  saved: SavedMapping[];
  prepare: () => Promise<void>;
  onText: (text: string) => void;
  onSaved: (name: string) => void;
  onClose: () => void;
}

export function SaveDialog({ text, saved, prepare, onText, onSaved, onClose, ...opened }: Props) {
  const [typedName, setTypedName] = useState(opened.name);
  const [owner, setOwner] = useState<string>();
  // A replacement is typed over the mapping as it was when the dialog opened, or as a clash has shown it since.
  const [listed] = useState(saved);
  const [shown, setShown] = useState<Partial<Values<Name>>>({});
  const name = typedName.trim();
  const base = { ...seenOf(listed, name).values, ...shown };
  const { values, revision } = seenOf(saved, name);
  const draft: Draft<Name> = {
    // The saved text, sent back for the sake of a new owner, must not undo a later save.
    text: text === values.text ? undefined : { base: base.text, text },
    owner: owner === undefined ? undefined : { base: base.owner, text: owner },
  };
  const edit = { fields, draft, saved: values, ...overlay(fields, values, draft) };
  const resolve = (field: Name, text: string) => {
    setShown({ ...shown, [field]: values[field] });
    (field === "text" ? onText : setOwner)(text);
  };
  const save = useSave(edit, {
    revision,
    reload: async () => seenOf((await request(MappingsDocument, {})).tenant.mappings, name),
    async send(edit, revision) {
      const { input } = parseMapping(edit.values.text || text);
      await prepare();
      await request(SaveMappingDocument, { name, input, owner: changesOf(edit)("owner"), revision });
    },
  });
  const clashes = !save.isPending && edit.clashes.length > 0;
  const rename = (name: string) => {
    setTypedName(name);
    setShown({});
  };
  return (
    <Dialog title="Save the mapping" onClose={onClose}>
      <p className="muted">A saved mapping shows in impact, and raises an alert while it is broken.</p>
      <Form onSubmit={() => save.submit(() => onSaved(name))}>
        <div className="pair">
          <Labelled label="Name" hint={revision > 0 ? "A mapping has this name, and is replaced." : undefined}>
            <input required value={typedName} onChange={(event) => rename(event.target.value)} />
          </Labelled>
          <Labelled label="Owner">
            <input
              placeholder="Whom to call"
              value={edit.values.owner}
              onChange={(event) => setOwner(event.target.value)}
            />
          </Labelled>
        </div>
        {clashes && <Clashes edit={{ ...edit, resolve }} />}
        <FormError error={save.error} fields={fields} />
        <div className="row end">
          <button type="button" onClick={onClose}>
            Cancel
          </button>
          <button className="primary" aria-disabled={save.isPending} disabled={clashes}>
            {revision > 0 ? "Replace" : "Save"}
          </button>
        </div>
      </Form>
    </Dialog>
  );
}
