import { useEffect, useId, type ReactNode } from "react";
import { Link, useAddress } from "../shell/router";
import { Icon, type IconName } from "./Icon";

export function useTitle(title: string) {
  useEffect(() => {
    document.title = `${title} · schemagate`;
  }, [title]);
}

interface Destination {
  title: string;
  to: string;
}

interface HeaderProps {
  title: string;
  icon?: IconName;
  trail?: Destination[];
  /** One child for each fact. */
  facts?: ReactNode;
  actions?: ReactNode;
  tabs?: (Destination | false)[];
}

export function PageHeader({ title, icon, trail = [], facts, actions, tabs }: HeaderProps) {
  const { pathname } = useAddress();
  useTitle(title);
  return (
    <div className="page-header">
      <nav className="trail" aria-label="Breadcrumb">
        {[{ title: "Home", to: "/" }, ...trail].map(({ title, to }) => (
          <Link key={to} to={to}>
            {title}
          </Link>
        ))}
      </nav>
      <div className="row spread">
        <h1>
          {icon && <Icon name={icon} />}
          {title}
        </h1>
        <div className="row">{actions}</div>
      </div>
      {facts && <div className="facts">{facts}</div>}
      {tabs && (
        <nav className="tabs" aria-label="Sections">
          {tabs.map(
            (tab) =>
              tab && (
                <Link key={tab.to} to={tab.to} aria-current={tab.to.split("?")[0] === pathname ? "page" : undefined}>
                  {tab.title}
                </Link>
              ),
          )}
        </nav>
      )}
    </div>
  );
}

export function Section({
  title,
  total,
  actions,
  children,
}: {
  title: string;
  total?: number;
  actions?: ReactNode;
  children: ReactNode;
}) {
  const id = useId();
  return (
    <section aria-labelledby={id}>
      <div className="row spread section-header">
        <div className="row">
          <h2 id={id}>{title}</h2>
          {!!total && <span className="muted">{total.toLocaleString("en")}</span>}
        </div>
        <div className="row">{actions}</div>
      </div>
      {children}
    </section>
  );
}
