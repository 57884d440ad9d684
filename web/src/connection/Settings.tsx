import { found, request } from "../api/client";
import { useApi } from "../api/queries";
import { useEdit } from "../edit/useEdit";
import { useSave } from "../edit/useSave";
import {
  ConnectionSettingsDocument,
  TestConnectionDocument,
  UpdateConnectionDocument,
  type ConnectionSettingsFragment,
} from "../generated/graphql";
import { useSession } from "../shell/SessionGate";
import { Loaded } from "../ui/Loaded";
import { ConnectionInputs } from "./ConnectionInputs";
import { DeleteConnection } from "./DeleteConnection";
import { SettingsForm } from "./SettingsForm";
import { connectionFields, patchOf, valuesOfConnection } from "./settingsOf";

export function Settings({ name }: { name: string }) {
  const query = useApi(
    ConnectionSettingsDocument,
    { name },
    { select: (data) => found(data.connection, "connection") },
  );
  return <Loaded query={query}>{(connection) => <ConnectionSettings connection={connection} />}</Loaded>;
}

function ConnectionSettings({ connection }: { connection: ConnectionSettingsFragment }) {
  const { name, declaredBy, revision } = connection;
  const engine = found(
    useSession().engines.find(({ engine }) => engine === connection.engine),
    "engine",
  );
  const edit = useEdit(`connection/${name}`, connectionFields(engine), valuesOfConnection(connection));
  const save = useSave(edit, {
    revision,
    send: (edit, revision) => request(UpdateConnectionDocument, { name, input: patchOf(edit, engine), revision }),
    async reload() {
      const latest = found((await request(ConnectionSettingsDocument, { name })).connection, "connection");
      return { values: valuesOfConnection(latest), revision: latest.revision };
    },
  });
  const test = async () => {
    const input = edit.changed.length > 0 ? patchOf(edit, engine) : null;
    return (await request(TestConnectionDocument, { name, input })).testConnection;
  };
  return (
    <SettingsForm noun="connection" {...{ declaredBy, edit, save, test }} remove={<DeleteConnection name={name} />}>
      <ConnectionInputs edit={edit} engine={engine} reserved={!connection.settings} />
    </SettingsForm>
  );
}
