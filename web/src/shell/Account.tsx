import { useQuery } from "@tanstack/react-query";
import { listTenants, signOut, switchTenant } from "../api/session";
import { ActionButton } from "../ui/ActionButton";
import { Icon } from "../ui/Icon";
import { label } from "../ui/text";
import { useSession } from "./SessionGate";
import { toggleTheme, useTheme } from "./theme";

export const useTenants = (enabled = true) => useQuery({ queryKey: ["tenants"], queryFn: listTenants, enabled });

export function Account() {
  const { tenant, operator, role } = useSession();
  const tenants = useTenants(operator).data ?? [tenant];
  const other = useTheme() === "dark" ? "light" : "dark";
  return (
    <div className="account">
      {operator ? (
        <select aria-label="Tenant" value={tenant.slug} onChange={(event) => switchTenant(event.target.value)}>
          {tenants.map(({ slug }) => (
            <option key={slug}>{slug}</option>
          ))}
        </select>
      ) : (
        <span className="muted clip" title={`Signed in as ${label(role).toLowerCase()}`}>
          {tenant.name}
        </span>
      )}
      <button
        className="quiet"
        aria-label={`Use the ${other} theme`}
        title={`Use the ${other} theme`}
        onClick={toggleTheme}
      >
        <Icon name={other} />
      </button>
      <ActionButton className="quiet" aria-label="Sign out" title="Sign out" action={() => signOut()}>
        <Icon name="signOut" />
      </ActionButton>
    </div>
  );
}
