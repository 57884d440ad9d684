import { useEffect, useState } from "react";
import { hasCode, request } from "../api/client";
import { useAction } from "../api/queries";
import { AnnotateDocument, CurrentAnnotationDocument, type AnnotationFragment } from "../generated/graphql";
import { Dialog } from "../ui/Dialog";
import { Form, Labelled } from "../ui/Form";
import { ErrorNotice, Notice } from "../ui/Notice";
import { splitList } from "../ui/text";

type Part = "description" | "owner" | "tags";

interface Draft {
  /** What the editor saw, whose revision a save expects. */
  seen: AnnotationFragment | null;
  /** Only these parts are sent, so someone else's change to another part stands. */
  typed: Partial<Record<Part, string>>;
}

// A draft outlives its dialog: only Save and Discard end it.
const drafts = new Map<string, Draft>();
addEventListener("beforeunload", (event) => drafts.size > 0 && event.preventDefault());

const textOf = (annotation: AnnotationFragment | null, part: Part) =>
  (part === "tags" ? annotation?.tags.join(", ") : annotation?.[part]) ?? "";

interface Props {
  asset: { urn: string; name: string; annotation: AnnotationFragment | null };
  onClose: () => void;
}

export function AnnotationEditor({ asset: { urn, name, annotation }, onClose }: Props) {
  const [draft, setDraft] = useState<Draft>(drafts.get(urn) ?? { seen: annotation, typed: {} });
  const [conflicted, setConflicted] = useState(false);
  const { seen, typed } = draft;
  const isEdited = Object.keys(typed).length > 0;
  useEffect(() => {
    if (isEdited) drafts.set(urn, draft);
  }, [urn, draft, isEdited]);
  const finish = () => {
    drafts.delete(urn);
    onClose();
  };

  const save = useAction(async () => {
    const input = {
      description: typed.description?.trim(),
      owner: typed.owner?.trim(),
      tags: typed.tags === undefined ? undefined : splitList(typed.tags),
    };
    try {
      await request(AnnotateDocument, { urn, input, revision: seen?.revision ?? 0 });
      return true;
    } catch (error) {
      if (!hasCode(error, "CONFLICT")) throw error;
      const { asset } = await request(CurrentAnnotationDocument, { urn });
      setDraft((latest) => ({ ...latest, seen: asset?.annotation ?? null }));
      setConflicted(true);
      return false;
    }
  });
  const submit = () => {
    if (!isEdited) finish();
    else if (!save.isPending) save.mutate(undefined, { onSuccess: (saved) => saved && finish() });
  };
  const bind = (part: Part) => ({
    value: typed[part] ?? textOf(seen, part),
    readOnly: save.isPending,
    onChange: (event: { target: { value: string } }) =>
      setDraft({ seen, typed: { ...typed, [part]: event.target.value } }),
  });

  return (
    <Dialog title={`Describe ${name}`} onClose={onClose}>
      <Form onSubmit={submit}>
        <Labelled label="Description">
          <textarea
            rows={5}
            {...bind("description")}
            onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && submit()}
          />
        </Labelled>
        <div className="pair">
          <Labelled label="Owner">
            <input placeholder="Whom to call" {...bind("owner")} />
          </Labelled>
          <Labelled label="Tags" hint="With commas between.">
            <input {...bind("tags")} />
          </Labelled>
        </div>
        {conflicted && (
          <Notice tone="warn" title="Someone else saved first. Your text is still above, and theirs is:">
            <p className="prose">{textOf(seen, "description") || "No description"}</p>
            <p>
              Owner: {textOf(seen, "owner") || "none"} · Tags: {textOf(seen, "tags") || "none"}
            </p>
          </Notice>
        )}
        <ErrorNotice error={save.error} />
        <div className="row end">
          <button type="button" onClick={finish}>
            {isEdited ? "Discard" : "Cancel"}
          </button>
          <button className="primary" aria-disabled={save.isPending}>
            {conflicted ? "Save mine" : "Save"}
          </button>
        </div>
      </Form>
    </Dialog>
  );
}
