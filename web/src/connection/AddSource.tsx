import type { ReactNode } from "react";
import { useAction } from "../api/queries";
import type { TestResultFragment } from "../generated/graphql";
import { Link } from "../shell/router";
import { Form, Labelled, type FormValue } from "../ui/Form";
import { ErrorNotice } from "../ui/Notice";
import { PageHeader } from "../ui/Page";
import { scheduleOf } from "./ScheduleInput";
import { TestResult } from "./TestResult";

interface Props {
  title: string;
  purpose: string;
  /** The control that stands beside the name. */
  product: ReactNode;
  children: ReactNode;
  create: (name: string, value: FormValue) => Promise<unknown>;
  test: (name: string) => Promise<TestResultFragment>;
  pull: (name: string) => Promise<unknown>;
  remove: (name: string) => Promise<unknown>;
  pathOf: (name: string) => string;
}

/** Adds a database or a BI tool, if it can be reached. */
export function AddSource({ title, purpose, product, children, create, test, pull, remove, pathOf }: Props) {
  const add = useAction(async (value: FormValue) => {
    const name = value("name").trim();
    // Only a registered source can be tested, so one that fails is taken out again.
    await create(name, value);
    const result = await test(name);
    if (!result.ok) await remove(name);
    else if (scheduleOf(value)) await pull(name);
    return { name, result };
  });
  return (
    <div className="narrow">
      <PageHeader title={title} facts={purpose} />
      {add.data?.result.ok ? (
        <TestResult
          result={add.data.result}
          actions={
            <Link className="button primary" to={pathOf(add.data.name)}>
              Open {add.data.name}
            </Link>
          }
        />
      ) : (
        <Form className="card padded stack" onSubmit={(value) => add.isPending || add.mutate(value)}>
          <div className="pair">
            <Labelled label="Name" hint="Letters, digits, underscores, dots and hyphens.">
              <input name="name" required autoComplete="off" />
            </Labelled>
            {product}
          </div>
          {children}
          <ErrorNotice error={add.error} />
          <TestResult result={add.data?.result} />
          <div className="row">
            <button className="primary" aria-disabled={add.isPending}>
              {add.isPending ? "Connecting…" : "Test and add"}
            </button>
            <span className="muted">It is kept only if the test succeeds.</span>
          </div>
        </Form>
      )}
    </div>
  );
}
