import { useMemo, useState } from "react";
import type { StructureFragment } from "../generated/graphql";
import { paths } from "../shell/paths";
import { Link, useParameter } from "../shell/router";
import { useSession } from "../shell/SessionGate";
import { DataTable } from "../ui/DataTable";
import { Filter } from "../ui/Form";
import { groupedBy } from "../ui/groupedBy";
import { Icon } from "../ui/Icon";
import { Badge } from "../ui/Notice";
import { Section } from "../ui/Page";
import { matching } from "../ui/text";
import { Meaning } from "./Annotation";
import { AnnotationEditor } from "./AnnotationEditor";
import { Filling, TypeParts } from "./DataType";

type Field = StructureFragment["fields"][number];

/** A phone has no titles above the columns, so there the text says whose it is. */
function Said({ by, text }: { by: string; text: string | null }) {
  return (
    text && (
      <div className="said" data-by={by}>
        <Meaning text={text} />
      </div>
    )
  );
}

/** The fields of a live table may be in no recorded version, so they lead nowhere and are not edited. */
export function Fields({
  table: { fields, primaryKey, foreignKeys, skeleton },
  live,
}: {
  table: StructureFragment;
  live?: boolean;
}) {
  const editable = useSession().canEdit && !live;
  const [filter, setFilter] = useParameter("filter");
  const [editing, setEditing] = useState<Field>();
  const rows = useMemo(
    () =>
      matching(fields, filter, (field) => [
        field.name,
        field.type,
        field.comment,
        field.documentation,
        field.annotation?.description,
        ...field.tags,
      ]),
    [fields, filter],
  );
  // Each partition may have its own copy of a key.
  const keys = [
    ...groupedBy(foreignKeys, (key) =>
      JSON.stringify([key.fields, key.referencedTable, key.referencedFields]),
    ).values(),
  ];
  const name = (field: Field) => (
    <div className="row">
      {live ? (
        <span className="name">{field.name}</span>
      ) : (
        <Link to={paths.asset(field.urn)} className="name">
          {field.name}
        </Link>
      )}
      {primaryKey.includes(field.name) && <Badge>Primary key</Badge>}
      {keys.map(([{ fields, referencedTable, referencedFields, target }], index) => {
        if (!fields.includes(field.name)) return null;
        const text = `→ ${[referencedTable, referencedFields[fields.indexOf(field.name)]].filter(Boolean).join(".")}`;
        return target && !live ? (
          <Link key={index} to={paths.asset(target.urn)} className="small" title="Foreign key">
            {text}
          </Link>
        ) : (
          <small key={index}>{text}</small>
        );
      })}
    </div>
  );
  const type = (field: Field) => (
    <div className="field-type">
      <div>
        <code>{field.type}</code> {field.nullable === false && <small className="required">not null</small>}
        {field.dataType?.baseType && <small className="required">over {field.dataType.baseType}</small>}
      </div>
      {field.dataType && !field.dataType.baseType && <TypeParts type={field.dataType} most={8} />}
      <Filling column={field} />
    </div>
  );
  // No database was asked about a skeleton, so all that is said of its fields is a producer's.
  const commentOf = (field: Field) => (skeleton ? null : field.comment);
  const documentationOf = (field: Field) => field.documentation ?? (skeleton ? field.comment : null);
  const description = (field: Field) => (
    <div className="editable">
      <Meaning text={field.annotation?.description} tags={field.tags} />
      {editable && (
        <button className="quiet" aria-label={`Describe ${field.name}`} onClick={() => setEditing(field)}>
          <Icon name="edit" />
        </button>
      )}
    </div>
  );
  return (
    <Section
      title="Fields"
      total={fields.length}
      actions={<Filter label="Filter fields" value={filter} onChange={setFilter} />}
    >
      <DataTable<Field>
        label="Fields"
        rows={rows}
        empty={filter ? "No field matches" : "No field is known"}
        columns={[
          { title: "Name", width: "3fr", cell: name },
          { title: "Type", width: "4fr", cell: type },
          fields.some(commentOf) && {
            title: "Comment in the source",
            width: "5fr",
            cell: (field) => <Said by="Comment" text={commentOf(field)} />,
          },
          fields.some(documentationOf) && {
            title: "From its producer",
            width: "5fr",
            cell: (field) => <Said by="Producer" text={documentationOf(field)} />,
          },
          { title: "Description", width: "4fr", cell: description },
        ]}
      />
      {editing && <AnnotationEditor asset={editing} onClose={() => setEditing(undefined)} />}
    </Section>
  );
}
