import { useState } from "react";
import type { AssetFragment } from "../generated/graphql";
import { paths } from "../shell/paths";
import { Link } from "../shell/router";
import { useSession } from "../shell/SessionGate";
import { Icon } from "../ui/Icon";
import { Time } from "../ui/Time";
import { AnnotationEditor } from "./AnnotationEditor";
import { SourceTexts } from "./SourceTexts";

export function Tags({ tags = [] }: { tags?: string[] }) {
  return tags.map((tag) => (
    <Link key={tag} to={paths.search({ tag })} className="tag">
      {tag}
    </Link>
  ));
}

const shortened = (text: string) => text.replace(/^(.{160}).{20,}/su, "$1…");

/** A description within a row of a list. */
export function Meaning({ text, tags = [] }: { text: string | null | undefined; tags?: string[] }) {
  if (!text && tags.length === 0) return null;
  return (
    <div className="meaning">
      {text && <span>{shortened(text)}</span>}
      <Tags tags={tags} />
    </div>
  );
}

/** What people wrote about an asset, beside what its source says. */
export function About({ asset }: { asset: AssetFragment }) {
  const { canEdit } = useSession();
  const [editing, setEditing] = useState(false);
  const { annotation } = asset;
  return (
    <div className="about card">
      <section aria-label="Description">
        <div className="row">
          <h2>Description</h2>
          {annotation && (
            <small>
              edited <Time at={annotation.updatedAt} />
            </small>
          )}
          {canEdit && (
            <button className="quiet push" onClick={() => setEditing(true)}>
              <Icon name="edit" /> Edit
            </button>
          )}
        </div>
        {annotation?.description ? (
          <p className="prose">{annotation.description}</p>
        ) : (
          <p className="muted">Nobody has described this yet.</p>
        )}
      </section>
      <SourceTexts asset={asset} />
      {editing && <AnnotationEditor asset={asset} onClose={() => setEditing(false)} />}
    </div>
  );
}
