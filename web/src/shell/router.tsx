import { useMemo, useSyncExternalStore, type ComponentProps, type MouseEvent } from "react";
import { withoutTenant, withTenant } from "./tenantAddress";

function subscribe(listener: () => void) {
  addEventListener("popstate", listener);
  return () => removeEventListener("popstate", listener);
}

/** The address, without its tenant. */
export function useAddress() {
  const href = useSyncExternalStore(subscribe, () => location.href);
  return useMemo(() => {
    const { pathname, searchParams } = new URL(href);
    return { pathname: withoutTenant(pathname), searchParams };
  }, [href]);
}

export function navigate(to: string) {
  history.pushState(null, "", withTenant(to));
  dispatchEvent(new PopStateEvent("popstate"));
  scrollTo(0, 0);
  document.querySelector("main")?.focus({ preventScroll: true });
}

/** State that lives in the address, so that a link brings it along. Setting it adds nothing to the history. */
export function useParameter(name: string) {
  const set = (value: string) => {
    const url = new URL(location.href);
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
    history.replaceState(null, "", url);
    dispatchEvent(new PopStateEvent("popstate"));
  };
  return [useAddress().searchParams.get(name) ?? "", set] as const;
}

export function Link({ to, ...rest }: { to: string } & ComponentProps<"a">) {
  const follow = (event: MouseEvent) => {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(to);
  };
  return <a {...rest} href={withTenant(to)} onClick={follow} />;
}
