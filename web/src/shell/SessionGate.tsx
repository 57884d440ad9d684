import { useQuery } from "@tanstack/react-query";
import { createContext, use, type ReactNode } from "react";
import { TenantForm } from "../admin/TenantForm";
import { found } from "../api/client";
import { sessionKey } from "../api/queries";
import { loadSession, signOut, type Session } from "../api/session";
import type { Engine } from "../generated/graphql";
import { ActionButton } from "../ui/ActionButton";
import { Loaded } from "../ui/Loaded";
import { SignIn, Welcome } from "./SignIn";
import { withTenant } from "./tenantAddress";

const SessionContext = createContext<Session | null>(null);

export function useSession() {
  const { user, role, operator, engines, tenant } = found(use(SessionContext), "session");
  return {
    user,
    role,
    operator,
    engines,
    titleOf: (engine: Engine) => engines.find((info) => info.engine === engine)?.title ?? engine,
    tenant: found(tenant, "tenant"),
    isAdmin: role === "ADMIN",
    canEdit: role === "ADMIN" || role === "EDITOR",
  };
}

function OtherTenant({ wanted, own, operator }: { wanted: string; own: string; operator: boolean }) {
  return (
    <Welcome title={operator ? "There is no such tenant" : "This page is another tenant’s"}>
      <p className="muted">
        The address names the tenant <code>{wanted}</code>
        {operator ? "." : ", which your key cannot read."}
      </p>
      <a className="button" href={withTenant("/", own)}>
        Go to {own}
      </a>
      {!operator && (
        <ActionButton action={() => signOut(location.pathname + location.search)}>
          Sign in with another key
        </ActionButton>
      )}
    </Welcome>
  );
}

export function SessionGate({ linkError, children }: { linkError?: Error; children: ReactNode }) {
  const query = useQuery({ queryKey: sessionKey, queryFn: loadSession, staleTime: "static", enabled: !linkError });
  if (linkError) return <SignIn linkError={linkError} />;
  return (
    <Loaded query={query}>
      {(session) => {
        if (!session) return <SignIn />;
        if (session.tenant && session.unreachable) {
          return <OtherTenant wanted={session.unreachable} own={session.tenant.slug} operator={session.operator} />;
        }
        if (session.tenant) return <SessionContext value={session}>{children}</SessionContext>;
        return (
          <Welcome title={session.operator ? "Make the first tenant" : "This key cannot read the catalog"}>
            {session.operator ? (
              <TenantForm />
            ) : (
              <p className="muted">A producer’s key only sends lineage events. Ask an admin for a reader’s key.</p>
            )}
            <ActionButton action={() => signOut()}>Sign out</ActionButton>
          </Welcome>
        );
      }}
    </Loaded>
  );
}
