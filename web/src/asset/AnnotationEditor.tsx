import { request } from "../api/client";
import { useApi } from "../api/queries";
import { EditDialog } from "../edit/EditDialog";
import { changesOf, listField, type Fields } from "../edit/fields";
import { Input, TextArea } from "../edit/Inputs";
import { useEdit } from "../edit/useEdit";
import { useSave } from "../edit/useSave";
import { AnnotateDocument, CurrentAnnotationDocument, type AnnotationFragment } from "../generated/graphql";
import { splitList } from "../ui/text";

export interface Annotated {
  urn: string;
  name: string;
  annotation: AnnotationFragment | null;
}

const fields = {
  description: {
    label: "Description",
    both: (theirs, mine) => (mine.includes(theirs) ? mine : `${theirs}\n\n${mine}`),
  },
  owner: { label: "Owner" },
  tags: listField("Tags"),
} satisfies Fields<string>;

const seenOf = (annotation: AnnotationFragment | null | undefined) => ({
  revision: annotation?.revision ?? 0,
  values: {
    description: annotation?.description ?? "",
    owner: annotation?.owner ?? "",
    tags: annotation?.tags.join(", ") ?? "",
  },
});

export const annotationForm = (urn: string) => `annotation/${urn}`;

export function AnnotationEditor({ asset, onClose }: { asset: Annotated; onClose: () => void }) {
  const { urn } = asset;
  // The page's copy may be minutes old.
  const latest = useApi(CurrentAnnotationDocument, { urn }, { gcTime: 0 }).data?.asset ?? asset;
  const { values, revision } = seenOf(latest.annotation);
  const edit = useEdit(annotationForm(urn), fields, values);
  const save = useSave(edit, {
    revision,
    reload: async () => seenOf((await request(CurrentAnnotationDocument, { urn })).asset?.annotation),
    send(edit, revision) {
      const changed = changesOf(edit);
      const tags = edit.changed.includes("tags") ? splitList(edit.values.tags) : undefined;
      const input = { description: changed("description"), owner: changed("owner"), tags };
      return request(AnnotateDocument, { urn, input, revision });
    },
  });
  return (
    <EditDialog title={`Describe ${asset.name}`} {...{ edit, save, onClose }}>
      <TextArea edit={edit} name="description" rows={5} />
      <div className="pair">
        <Input edit={edit} name="owner" placeholder="Whom to call" />
        <Input edit={edit} name="tags" hint="With commas between." />
      </div>
    </EditDialog>
  );
}
