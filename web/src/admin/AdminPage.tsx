import { useSession } from "../shell/SessionGate";
import { NoSuchPage } from "../ui/Loaded";
import { PageHeader } from "../ui/Page";
import { AuditLog } from "./AuditLog";
import { Keys } from "./Keys";
import { Tenants } from "./Tenants";

export function AdminPage({ tab }: { tab: string }) {
  const { operator } = useSession();
  const content =
    tab === "" ? (
      <Keys />
    ) : tab === "audit" ? (
      <AuditLog />
    ) : tab === "tenants" && operator ? (
      <Tenants />
    ) : (
      <NoSuchPage />
    );
  return (
    <>
      <PageHeader
        title="Admin"
        tabs={[
          { title: "Keys", to: "/admin" },
          { title: "Audit log", to: "/admin/audit" },
          operator && { title: "Tenants", to: "/admin/tenants" },
        ]}
      />
      <div className="sections">{content}</div>
    </>
  );
}
