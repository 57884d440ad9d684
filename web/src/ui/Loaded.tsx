import type { ReactNode } from "react";
import { hasCode } from "../api/client";
import { Link } from "../shell/router";
import { Empty, ErrorNotice } from "./Notice";
import { sentence } from "./sentence";

export function Loading() {
  return (
    <div className="loading" role="status" aria-label="Loading">
      <span />
      <span />
      <span />
    </div>
  );
}

export function NoSuchPage({ message = "there is no such page" }: { message?: string }) {
  return (
    <Empty title="Not found" actions={<Link to="/">Go to the home page</Link>}>
      {sentence(message)}
    </Empty>
  );
}

interface Props<Data> {
  query: { data: Data | undefined; error: Error | null; refetch: () => unknown };
  children: (data: Data) => ReactNode;
}

/** A query's loading and error states. What was loaded before stays on screen, under the error of a reload. */
export function Loaded<Data>({ query: { data, error, refetch }, children }: Props<Data>) {
  if (error && hasCode(error, "NOT_FOUND")) return <NoSuchPage message={error.message} />;
  return (
    <>
      <ErrorNotice error={error} actions={<button onClick={() => refetch()}>Try again</button>} />
      {data === undefined ? !error && <Loading /> : children(data)}
    </>
  );
}
