function mend() {
  for (const editor of document.querySelectorAll(".CodeMirror")) {
    const name = editor.closest("[aria-label]")?.ariaLabel ?? "Editor";
    editor.querySelector("textarea:not([aria-label])")?.setAttribute("aria-label", `${name} text`);
    editor.querySelector(".CodeMirror-scroll[tabindex='-1']")?.setAttribute("tabindex", "0");
  }
  // A tab may hold no button, and each of GraphiQL's holds two, so they become a plain list.
  for (const tab of document.querySelectorAll(".graphiql-tab[aria-selected]")) {
    tab.ariaCurrent = tab.ariaSelected;
    tab.ariaSelected = null;
    tab.role = null;
    tab.parentElement?.removeAttribute("role");
  }
}

/** Names GraphiQL's editors and untangles its tabs for screen readers. It has no setting for either. */
export function mendAccessibility() {
  new MutationObserver(mend).observe(document.body, {
    subtree: true,
    childList: true,
    attributeFilter: ["aria-selected"],
  });
}
