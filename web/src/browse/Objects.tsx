import type { ReactNode } from "react";
import { Meaning } from "../asset/Annotation";
import { TypeParts } from "../asset/DataType";
import { paths } from "../shell/paths";
import { Link, useParameter } from "../shell/router";
import { DataTable } from "../ui/DataTable";
import { Filter } from "../ui/Form";
import { Gaps } from "../ui/Gaps";
import { Icon } from "../ui/Icon";
import { Empty } from "../ui/Notice";
import { Section } from "../ui/Page";
import { capitalized, label, matching } from "../ui/text";
import type { Outline } from "./outline";

interface ListProps {
  noun: "routine" | "type";
  outline: Outline;
  total: number;
  children: (filter: string, empty: string) => ReactNode;
}

function ObjectList({ noun, outline: { objectsRead, warnings }, total, children }: ListProps) {
  const [filter, setFilter] = useParameter("filter");
  const title = capitalized(`${noun}s`);
  if (!objectsRead)
    return (
      <Section title={title}>
        <Empty title={`Its ${noun}s are not known`}>This version was recorded without them. A pull reads them.</Empty>
      </Section>
    );
  const unseen = warnings.filter(({ table }) => !table).map(({ message }) => message);
  const none = unseen.length > 0 ? `No ${noun} could be seen here` : `There is no ${noun} here`;
  return (
    <Section
      title={title}
      total={total}
      actions={<Filter label={`Filter ${noun}s`} value={filter} onChange={setFilter} />}
    >
      <Gaps title="Not all could be read" gaps={unseen} />
      {children(filter, filter && total > 0 ? `No ${noun} matches` : none)}
    </Section>
  );
}

export function Routines({ outline, routines }: { outline: Outline } & Pick<Outline, "routines">) {
  return (
    <ObjectList noun="routine" outline={outline} total={routines.length}>
      {(filter, empty) => (
        <DataTable
          label="Routines"
          rows={matching(routines, filter, (row) => [row.name, row.comment, row.annotation?.description, ...row.tags])}
          empty={empty}
          columns={[
            {
              title: "Name",
              width: "4fr",
              cell: ({ urn, name, signature }) => (
                <Link to={paths.asset(urn)} className="asset-link">
                  <Icon name="Routine" />
                  <span>
                    {name}
                    <code className="muted">{signature}</code>
                  </span>
                </Link>
              ),
            },
            { title: "Returns", width: "2fr", cell: ({ returns }) => returns && <code>{returns}</code> },
            {
              title: "Kind",
              width: "9.5rem",
              cell: (row) => (
                <span className="muted">{[label(row.routineKind), row.language].filter(Boolean).join(", ")}</span>
              ),
            },
            {
              title: "Description",
              width: "4fr",
              cell: (row) => <Meaning text={row.annotation?.description ?? row.comment} tags={row.tags} />,
            },
          ]}
        />
      )}
    </ObjectList>
  );
}

export function Types({
  connection,
  outline,
  types,
}: { connection: string; outline: Outline } & Pick<Outline, "types">) {
  return (
    <ObjectList noun="type" outline={outline} total={types.length}>
      {(filter, empty) => (
        <DataTable
          label="Types"
          rows={matching(types, filter, (type) => [type.name, type.comment, ...type.labels, ...type.attributes])}
          empty={empty}
          columns={[
            {
              title: "Name",
              width: "2fr",
              cell: ({ name }) => (
                <Link
                  to={paths.search({ q: name, kind: "FIELD", connection })}
                  className="name"
                  title="Find its fields"
                >
                  {name}
                </Link>
              ),
            },
            { title: "Kind", width: "6rem", cell: ({ kind }) => <span className="muted">{label(kind)}</span> },
            { title: "Made of", width: "4fr", cell: (type) => <TypeParts type={type} most={40} /> },
            types.some(({ comment }) => comment) && {
              title: "Comment in the source",
              width: "3fr",
              cell: ({ comment }) => <Meaning text={comment} />,
            },
          ]}
        />
      )}
    </ObjectList>
  );
}
