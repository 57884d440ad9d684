import { useRef, type ReactNode } from "react";
import { hasCode } from "../api/client";
import { useAction } from "../api/queries";
import { Input } from "../edit/Inputs";
import { FormError } from "../edit/Notices";
import type { Edit } from "../edit/useEdit";
import type { TestResultFragment } from "../generated/graphql";
import { Form } from "../ui/Form";
import { PageHeader } from "../ui/Page";
import { FirstPull, type PullsOf } from "./FirstPull";
import { TestResult } from "./TestResult";

interface Props {
  title: string;
  purpose: string;
  edit: Pick<Edit<"name">, "bind" | "fields" | "values" | "discard"> & { changed: string[] };
  /** The control that stands beside the name. */
  product: ReactNode;
  children: ReactNode;
  test: () => Promise<TestResultFragment>;
  create: () => Promise<unknown>;
  pullsOf: PullsOf;
  pathOf: (name: string) => string;
}

/** Adds a database or a BI tool, once it has been reached. */
export function AddSource({ title, purpose, edit, product, children, test, create, pullsOf, pathOf }: Props) {
  // What was last sent without an answer. Sent again, it may find its name taken by itself.
  const unanswered = useRef<string>(undefined);
  const add = useAction(async (untested: boolean) => {
    const typed = JSON.stringify(edit.values);
    const isRetry = unanswered.current === typed;
    const result = untested || isRetry ? undefined : await test();
    if (result?.ok === false) return { result };
    try {
      await create();
    } catch (error) {
      unanswered.current = hasCode(error, "UNAVAILABLE") ? typed : undefined;
      if (!isRetry || !hasCode(error, "CONFLICT")) throw error;
    }
    return { result, added: edit.values.name.trim() };
  });
  const submit = (untested: boolean) => {
    if (!add.isPending) add.mutate(untested, { onSuccess: ({ added }) => added && edit.discard() });
  };
  const { added, result } = add.data ?? {};
  const addAnyway = (
    <button type="button" onClick={() => submit(true)}>
      Add it anyway
    </button>
  );
  return (
    <div className="narrow">
      <PageHeader title={title} facts={purpose} />
      {added ? (
        <FirstPull name={added} test={result} pullsOf={pullsOf} path={pathOf(added)} />
      ) : (
        <Form className="card padded stack" onSubmit={() => submit(false)}>
          <fieldset className="stack" onChange={() => add.isPending || add.reset()}>
            <div className="pair">
              <Input edit={edit} name="name" required hint="Letters, digits, underscores, dots and hyphens." />
              {product}
            </div>
            {children}
          </fieldset>
          <FormError error={add.error} fields={edit.fields} />
          <TestResult result={result} actions={addAnyway} />
          <div className="row">
            <button className="primary" aria-disabled={add.isPending}>
              {add.isPending ? "Connecting…" : "Test and add"}
            </button>
            <span className="muted">Nothing is saved until the test succeeds.</span>
            {edit.changed.length > 0 && (
              <button type="button" className="quiet push" onClick={edit.discard}>
                Clear the form
              </button>
            )}
          </div>
        </Form>
      )}
    </div>
  );
}
