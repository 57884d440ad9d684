import { useState } from "react";
import { createPortal } from "react-dom";
import { useHasDraft } from "../edit/useEdit";
import { useSession } from "../shell/SessionGate";
import { Icon } from "../ui/Icon";
import { Badge } from "../ui/Notice";
import { Time } from "../ui/Time";
import { AnnotationEditor, annotationForm, type Annotated } from "./AnnotationEditor";
import { AnnotationHistory } from "./AnnotationHistory";

/** What people wrote about an asset, with the ways to change it. */
export function Description({ asset }: { asset: Annotated }) {
  const { canEdit } = useSession();
  const [dialog, setDialog] = useState<"editor" | "history">();
  const hasDraft = useHasDraft(annotationForm(asset.urn));
  const { annotation } = asset;
  const close = () => setDialog(undefined);
  return (
    <section aria-label="Description">
      <div className="row">
        <h2>Description</h2>
        {annotation && (
          <small>
            edited <Time at={annotation.updatedAt} />
          </small>
        )}
        {hasDraft && <Badge tone="warn">Unsaved draft</Badge>}
        <button className="quiet push" onClick={() => setDialog("history")}>
          Versions
        </button>
        {canEdit && (
          <button className="quiet" onClick={() => setDialog("editor")}>
            <Icon name="edit" /> Edit
          </button>
        )}
      </div>
      {annotation?.description ? (
        <p className="prose">{annotation.description}</p>
      ) : (
        <p className="muted">Nobody has described this yet.</p>
      )}
      {dialog &&
        createPortal(
          dialog === "editor" ? (
            <AnnotationEditor asset={asset} onClose={close} />
          ) : (
            <AnnotationHistory urn={asset.urn} name={asset.name} onClose={close} />
          ),
          document.body,
        )}
    </section>
  );
}
