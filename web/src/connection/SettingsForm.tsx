import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Clashes, FormError, Unsaved } from "../edit/Notices";
import type { Edit } from "../edit/useEdit";
import type { useSave } from "../edit/useSave";
import type { Declarer, TestResultFragment } from "../generated/graphql";
import { useSession } from "../shell/SessionGate";
import { Form } from "../ui/Form";
import { Notice } from "../ui/Notice";
import { TestResult } from "./TestResult";

interface Props<Name extends string> {
  noun: string;
  declaredBy: Declarer;
  edit: Edit<Name>;
  save: ReturnType<typeof useSave>;
  /** Tests what is in the form, and saves nothing. */
  test: () => Promise<TestResultFragment>;
  /** The button that deletes the source. */
  remove?: ReactNode;
  children: ReactNode;
}

/** The settings of a database or a BI tool. */
export function SettingsForm<Name extends string>(props: Props<Name>) {
  const { noun, declaredBy, edit, save } = props;
  const { operator } = useSession();
  const test = useMutation({ mutationFn: props.test });
  const editable = declaredBy !== "FILE";
  const isEdited = edit.changed.length > 0;
  const submit = () => {
    test.reset();
    save.submit();
  };
  const discard = () => {
    edit.discard();
    test.reset();
    save.reset();
  };
  const tryOut = () => {
    save.reset();
    if (!test.isPending) test.mutate();
  };
  return (
    <Form className="card padded stack narrow" onSubmit={submit}>
      {!editable && <Notice>The config file declares this {noun}, so it is changed there.</Notice>}
      {declaredBy === "OPERATOR" && !operator && (
        <Notice>The operator made this {noun}, and only the operator may change what it reads, and as whom.</Notice>
      )}
      <fieldset className="stack" disabled={!editable} onChange={test.reset}>
        {props.children}
      </fieldset>
      {!save.isPending && <Clashes edit={edit} />}
      <FormError error={save.error ?? test.error} fields={edit.fields} />
      <TestResult result={test.data} />
      <div className="row">
        {editable && (
          <button
            className="primary"
            aria-disabled={save.isPending}
            disabled={!save.isPending && edit.clashes.length > 0}
          >
            Save
          </button>
        )}
        <button type="button" aria-disabled={test.isPending} onClick={tryOut}>
          {isEdited ? "Test without saving" : "Test"}
        </button>
        {isEdited && (
          <button type="button" onClick={discard}>
            Discard
          </button>
        )}
        {editable && props.remove}
      </div>
      <p className="muted" role="status">
        {isEdited ? <Unsaved edit={edit} /> : save.data && "Saved"}
      </p>
    </Form>
  );
}
