import type { ReactNode } from "react";
import { sentence } from "./sentence";

export type Tone = "plain" | "good" | "warn" | "bad";

export function Badge({ tone = "plain", children }: { tone?: Tone; children: ReactNode }) {
  return <span className={`badge ${tone}`}>{children}</span>;
}

interface MessageProps {
  title?: string;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Notice({ tone = "plain", title, actions, children }: MessageProps & { tone?: Tone }) {
  return (
    <div className={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <div>
        {title && <strong>{title}</strong>}
        {children}
      </div>
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}

export function ErrorNotice({ error, actions }: { error: Error | null | undefined; actions?: ReactNode }) {
  return (
    error && (
      <Notice tone="bad" actions={actions}>
        {sentence(error.message)}
      </Notice>
    )
  );
}

export function Empty({ title, actions, children }: MessageProps) {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}
