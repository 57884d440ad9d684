import { useState } from "react";
import { request } from "../api/client";
import { useAction } from "../api/queries";
import {
  TestConnectionDocument,
  UpdateConnectionDocument,
  type ConnectionFragment,
  type ConnectionPatch,
} from "../generated/graphql";
import { Form } from "../ui/Form";
import { ErrorNotice, Notice } from "../ui/Notice";
import { ConnectionInputs } from "./ConnectionInputs";
import { DeleteConnection } from "./DeleteConnection";
import { patchOf } from "./settingsOf";
import { TestResult } from "./TestResult";

export function Settings({ connection }: { connection: ConnectionFragment }) {
  const { name, engine, declaredBy } = connection;
  const [edited, setEdited] = useState(false);
  const test = useAction(async () => (await request(TestConnectionDocument, { name })).testConnection);
  const save = useAction(async (input: ConnectionPatch) => {
    test.reset();
    await request(UpdateConnectionDocument, { name, input });
    setEdited(false);
  });
  const editable = declaredBy !== "FILE";
  return (
    <Form className="card padded stack narrow" onSubmit={(value) => save.mutate(patchOf(value, connection))}>
      {declaredBy === "FILE" && <Notice>The config file declares this connection, so it is changed there.</Notice>}
      {declaredBy === "OPERATOR" && (
        <Notice>
          The operator made this connection. Only the operator may change where it points or which tables it covers.
        </Notice>
      )}
      <fieldset className="stack" disabled={!editable} onChange={() => setEdited(true)}>
        <ConnectionInputs engine={engine} current={connection} />
      </fieldset>
      <ErrorNotice error={save.error ?? test.error} />
      <TestResult result={test.data} />
      <div className="row">
        {editable && (
          <button className="primary" aria-disabled={save.isPending}>
            Save
          </button>
        )}
        <button type="button" aria-disabled={test.isPending} onClick={() => test.mutate()}>
          Test the saved settings
        </button>
        <span className="muted" role="status">
          {save.isSuccess && !edited && "Saved"}
        </span>
        {editable && <DeleteConnection name={name} />}
      </div>
    </Form>
  );
}
