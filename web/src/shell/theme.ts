import { useSyncExternalStore } from "react";

const storageKey = "schemagate:theme";
const system = matchMedia("(prefers-color-scheme: dark)");
const changes = new EventTarget();

const systemTheme = () => (system.matches ? "dark" : "light");

function currentTheme() {
  const chosen = localStorage.getItem(storageKey);
  return chosen === "dark" || chosen === "light" ? chosen : systemTheme();
}

function apply() {
  document.documentElement.dataset.theme = currentTheme();
  changes.dispatchEvent(new Event("change"));
}

apply();
system.addEventListener("change", apply);

function subscribe(listener: () => void) {
  changes.addEventListener("change", listener);
  return () => changes.removeEventListener("change", listener);
}

export const useTheme = () => useSyncExternalStore(subscribe, currentTheme);

/** Going back to the system's theme follows the system again. */
export function toggleTheme() {
  const next = currentTheme() === "dark" ? "light" : "dark";
  if (next === systemTheme()) localStorage.removeItem(storageKey);
  else localStorage.setItem(storageKey, next);
  apply();
}
