import { useEffect } from "react";
import { useLiveUpdates } from "../api/useLiveUpdates";
import { SearchBox } from "../search/SearchBox";
import { Account } from "./Account";
import { CrashGuard } from "./CrashGuard";
import logo from "./logo.svg";
import { Link, useAddress } from "./router";
import { Routes } from "./Routes";
import { useSession } from "./SessionGate";
import { withTenant } from "./tenantAddress";

function focusSearchOnSlash(event: KeyboardEvent) {
  const typing = event.target instanceof Element && event.target.closest("input, textarea, select, dialog");
  if (event.key !== "/" || typing || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const input = document.querySelector<HTMLInputElement>("[role=search] input");
  input?.focus();
  input?.select();
}

export function Catalog() {
  const { pathname } = useAddress();
  const { isAdmin } = useSession();
  useLiveUpdates();
  useEffect(() => {
    addEventListener("keydown", focusSearchOnSlash);
    return () => removeEventListener("keydown", focusSearchOnSlash);
  }, []);
  const section = (to: string, title: string) => (
    <Link to={to} aria-current={pathname.startsWith(to) ? "page" : undefined}>
      {title}
    </Link>
  );
  return (
    <>
      <button className="skip" onClick={() => document.querySelector("main")?.focus()}>
        Skip to the content
      </button>
      <header className="topbar">
        <Link to="/" className="brand">
          <img src={logo} alt="" width={22} height={22} />
          schemagate
        </Link>
        <nav aria-label="Main">
          {section("/search", "Browse")}
          {section("/check", "Check")}
          {section("/compare", "Compare")}
          {section("/mappings", "Mappings")}
          {isAdmin && section("/admin", "Admin")}
          <a href={withTenant("/graphiql")}>GraphiQL</a>
        </nav>
        {pathname !== "/" && pathname !== "/search" && <SearchBox />}
        <Account />
      </header>
      <main className="page" tabIndex={-1}>
        <CrashGuard address={pathname}>
          <Routes />
        </CrashGuard>
      </main>
    </>
  );
}
