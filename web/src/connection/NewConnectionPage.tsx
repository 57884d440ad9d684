import { found, request } from "../api/client";
import { blank } from "../edit/fields";
import { Select } from "../edit/Inputs";
import { useEdit } from "../edit/useEdit";
import { ConnectionDocument, CreateConnectionDocument, TestNewConnectionDocument } from "../generated/graphql";
import { paths } from "../shell/paths";
import { useSession } from "../shell/SessionGate";
import { AddSource } from "./AddSource";
import { ConnectionInputs } from "./ConnectionInputs";
import { planOf } from "./plan";
import { connectionFields, patchOf } from "./settingsOf";

const fields = { name: { label: "Name" }, engine: { label: "Engine" }, ...connectionFields() };

export function NewConnectionPage() {
  const { operator, engines } = useSession();
  const offered = engines.filter(({ file }) => operator || !file);
  const first = found(offered[0], "engine");
  const typed = useEdit("new-connection", fields, { ...blank(fields), engine: first.engine, schedule: "@daily" });
  const engine = offered.find(({ engine }) => engine === typed.values.engine) ?? first;
  const edit = { ...typed, fields: { ...fields, ...connectionFields(engine) } };
  const variables = () => {
    const { name, database } = edit.values;
    const always = { name: name.trim(), engine: engine.engine, database: database.trim(), pull: planOf(edit.values) };
    return { input: { ...patchOf(edit, engine), ...always } };
  };
  return (
    <AddSource
      title="Add a connection"
      purpose="schemagate never writes to a source, so give it an account that only reads."
      edit={edit}
      product={
        <Select edit={edit} name="engine">
          {offered.map(({ engine, title }) => (
            <option key={engine} value={engine}>
              {title}
            </option>
          ))}
        </Select>
      }
      test={async () => (await request(TestNewConnectionDocument, variables())).testNewConnection}
      create={() => request(CreateConnectionDocument, variables())}
      pullsOf={async (name) => found((await request(ConnectionDocument, { name })).connection, "connection")}
      pathOf={paths.connection}
    >
      <ConnectionInputs edit={edit} engine={engine} />
    </AddSource>
  );
}
