import type { IssueFragment, ValidationFragment } from "../generated/graphql";
import { DataTable } from "../ui/DataTable";
import { Badge, Notice } from "../ui/Notice";
import { capitalized, label } from "../ui/text";

type Fix = (path: string[], name: string) => void;

const pathOf = (issue: IssueFragment) =>
  [issue.source, "table" in issue ? issue.table : null, "field" in issue ? issue.field : null].filter(
    (part) => part !== null,
  );

function Issue({ issue, onFix }: { issue: IssueFragment; onFix?: Fix }) {
  const uncertain = "certain" in issue && !issue.certain;
  return (
    <div className="stack tight">
      <div className="row">
        <Badge tone={uncertain ? "warn" : "bad"}>{label(issue.code)}</Badge>
        <span className="name">{pathOf(issue).join(" › ")}</span>
      </div>
      <p className="muted">{capitalized(issue.message)}</p>
      {uncertain && <small>The table was only sampled or read in part, so the field may exist.</small>}
      {onFix && "suggestions" in issue && issue.suggestions.length > 0 && (
        <div className="row">
          {issue.suggestions.map((name) => (
            <button key={name} onClick={() => onFix(pathOf(issue), name)}>
              Use <code>{name}</code>
            </button>
          ))}
        </div>
      )}
    </div>
  );
}

export function Verdict({ validation: { issues }, onFix }: { validation: ValidationFragment; onFix?: Fix }) {
  if (issues.length === 0)
    return (
      <Notice tone="good" title="The mapping is valid">
        Every source, table and field in it exists.
      </Notice>
    );
  return (
    <DataTable
      bare
      label="Issues"
      rows={issues}
      empty=""
      columns={[{ title: "Issue", width: "1fr", cell: (issue) => <Issue issue={issue} onFix={onFix} /> }]}
    />
  );
}
