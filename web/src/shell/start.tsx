import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode, type ReactNode } from "react";
import { createRoot } from "react-dom/client";
import { found } from "../api/client";
import { queryClient } from "../api/queries";
import { signIn, takeKeyFromAddress } from "../api/session";
import "../styles/base.css";
import "../styles/controls.css";
import "../styles/layout.css";
import "../styles/content.css";
import { SessionGate } from "./SessionGate";

/** Shows the page once someone is signed in. */
export function start(page: ReactNode) {
  const render = (linkError?: Error) =>
    createRoot(found(document.getElementById("root"), "element")).render(
      <StrictMode>
        <QueryClientProvider client={queryClient}>
          <SessionGate linkError={linkError}>{page}</SessionGate>
        </QueryClientProvider>
      </StrictMode>,
    );
  // A link that is pasted into an open tab changes only the fragment.
  addEventListener("hashchange", () => location.hash.startsWith("#key=") && location.reload());
  const key = takeKeyFromAddress();
  if (key === null) render();
  else signIn(key).then(() => render(), render);
}
