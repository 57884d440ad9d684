import type { DifferenceFragment } from "../generated/graphql";
import { useParameter } from "../shell/router";
import { DataTable } from "../ui/DataTable";
import { Choice, Filter } from "../ui/Form";
import { Badge } from "../ui/Notice";
import { Section } from "../ui/Page";
import { label, matching } from "../ui/text";

const nameOf = ({ table, field, object }: DifferenceFragment) => [table, field ?? object].filter(Boolean).join(".");

/** Such as "Index" or "Nullability": which side has what is in the cells beside it. */
const aspectOf = ({ kind, objectKind }: DifferenceFragment) =>
  label(kind.replace("OBJECT", objectKind ?? "OBJECT").replace(/_(ADDED|REMOVED|CHANGED)$/, ""));

function Side({ name, difference, isFirst }: { name: string; difference: DifferenceFragment; isFirst: boolean }) {
  const { kind, before, after } = difference;
  const value = isFirst ? before : after;
  const isMissing = kind.endsWith(isFirst ? "_ADDED" : "_REMOVED");
  const word = isMissing ? "Missing" : kind.endsWith("_CHANGED") ? (before || after ? "None" : "Differs") : "Present";
  return (
    <div className="side" data-side={name}>
      {value ? <code>{value}</code> : <span className={isMissing ? "missing" : undefined}>{word}</span>}
      {!isFirst && value && value === before && <small className="clause">with a difference in what is masked</small>}
    </div>
  );
}

interface Props {
  differences: DifferenceFragment[];
  from: string;
  to: string;
}

export function Differences({ differences, from, to }: Props) {
  const [filter, setFilter] = useParameter("filter");
  const [only, setOnly] = useParameter("only");
  const breaking = differences.filter((difference) => difference.breaking);
  const rows = matching(only === "breaking" ? breaking : differences, filter, (row) => [nameOf(row), aspectOf(row)]);
  const actions = (
    <>
      <Choice
        label="Which differences"
        value={only}
        onChange={setOnly}
        options={[
          ["", "All"],
          ["breaking", `${breaking.length.toLocaleString("en")} breaking`],
        ]}
      />
      <Filter label="Filter differences" value={filter} onChange={setFilter} />
    </>
  );
  return (
    <Section title="Differences" total={differences.length} actions={actions}>
      <DataTable
        label="Differences"
        rows={rows}
        empty="No difference matches"
        columns={[
          {
            title: "Name",
            width: "3fr",
            cell: (row) => (
              <div className="row">
                <span className="name">{nameOf(row)}</span>
                {row.breaking && <Badge tone="bad">Breaking</Badge>}
              </div>
            ),
          },
          { title: "What", width: "7rem", cell: (row) => <span className="muted">{aspectOf(row)}</span> },
          { title: `In ${from}`, width: "3fr", cell: (row) => <Side name={from} difference={row} isFirst /> },
          { title: `In ${to}`, width: "3fr", cell: (row) => <Side name={to} difference={row} isFirst={false} /> },
        ]}
      />
    </Section>
  );
}
