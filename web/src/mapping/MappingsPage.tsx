import { request } from "../api/client";
import { useApi } from "../api/queries";
import { AssetLink } from "../asset/AssetLink";
import { DeleteMappingDocument, MappingsDocument, type IssueFragment } from "../generated/graphql";
import { paths } from "../shell/paths";
import { Link, useParameter } from "../shell/router";
import { useSession } from "../shell/SessionGate";
import { ActionButton } from "../ui/ActionButton";
import { DataTable } from "../ui/DataTable";
import { Loaded } from "../ui/Loaded";
import { Badge } from "../ui/Notice";
import { PageHeader, Section } from "../ui/Page";
import { isCertain, isUnread } from "./check";
import { Checker } from "./Checker";
import type { SavedMapping } from "./SaveDialog";

function Status({ issues }: { issues: IssueFragment[] }) {
  if (issues.length === 0) return <Badge tone="good">Valid</Badge>;
  if (issues.some((issue) => isCertain(issue) && !isUnread(issue))) return <Badge tone="bad">Broken</Badge>;
  return <Badge tone="warn">{issues.some(isUnread) ? "Not checked" : "Uncertain"}</Badge>;
}

export default function MappingsPage() {
  const { canEdit } = useSession();
  const [openedName] = useParameter("name");
  const query = useApi(MappingsDocument, {}, { select: ({ tenant }) => tenant.mappings });
  const actions = ({ name }: SavedMapping) => (
    <div className="row">
      <Link className="button quiet" to={paths.mapping(name)} aria-label={`Open ${name} in the checker`}>
        Open
      </Link>
      {canEdit && (
        <ActionButton
          className="quiet"
          aria-label={`Delete ${name}`}
          action={() => request(DeleteMappingDocument, { name })}
          confirm={{
            question: `Delete ${name}?`,
            consequence: "It no longer shows in impact or raises alerts. What was written about it is deleted too.",
          }}
        >
          Delete
        </ActionButton>
      )}
    </div>
  );
  return (
    <>
      <PageHeader title="Mappings" facts="Check that every source, table and field that a job reads exists." />
      <div className="sections">
        <Loaded query={query}>
          {(saved) => (
            <>
              <Checker key={openedName} saved={saved} name={openedName} />
              <Section title="Saved mappings" total={saved.length}>
                <DataTable
                  label="Saved mappings"
                  rows={saved}
                  empty="No mapping is saved"
                  columns={[
                    { title: "Name", width: "2fr", cell: (mapping) => <AssetLink asset={mapping} /> },
                    { title: "Status", width: "1fr", cell: (mapping) => <Status issues={mapping.validation.issues} /> },
                    { title: "Owner", width: "2fr", cell: (mapping) => mapping.owner },
                    { title: "Actions", width: "8.5rem", cell: actions },
                  ]}
                />
              </Section>
            </>
          )}
        </Loaded>
      </div>
    </>
  );
}
