import type { ReactNode } from "react";
import type { TestResultFragment } from "../generated/graphql";
import { Notice } from "../ui/Notice";
import { sentence } from "../ui/sentence";
import { label } from "../ui/text";

export function TestResult({ result, actions }: { result: TestResultFragment | undefined; actions?: ReactNode }) {
  if (!result) return null;
  if (!result.ok) {
    const cause = result.reason && result.reason !== "OTHER" ? `: ${label(result.reason)}` : "";
    return (
      <Notice tone="bad" title={`Could not connect${cause}`} actions={actions}>
        {sentence(result.message ?? "")}
      </Notice>
    );
  }
  return (
    <Notice tone="good" title="Connected">
      <TestFindings result={result} />
    </Notice>
  );
}

/** What a test that succeeded has learnt. */
export function TestFindings({ result }: { result: TestResultFragment }) {
  return (
    <>
      {result.serverVersion && <p>Server version {result.serverVersion}</p>}
      {result.message && <p>{sentence(result.message)}.</p>}
      {result.excessPrivileges.length > 0 && (
        <p>The account has rights that schemagate does not need: {result.excessPrivileges.join(", ")}.</p>
      )}
    </>
  );
}
