import { request } from "../api/client";
import { useApi } from "../api/queries";
import { SettingsForm } from "../connection/SettingsForm";
import { useEdit } from "../edit/useEdit";
import { useSave } from "../edit/useSave";
import {
  BiSettingsDocument,
  PatchBiSourceDocument,
  TestBiSourceDocument,
  type BiSettingsFragment,
} from "../generated/graphql";
import { Loaded } from "../ui/Loaded";
import { BiInputs, ToolInput } from "./BiInputs";
import { biFields, patchOf, sourceNamed, valuesOfBiSource } from "./settingsOf";

export function BiSettings({ name }: { name: string }) {
  const query = useApi(BiSettingsDocument, {}, { select: (reply) => sourceNamed(reply, name) });
  return <Loaded query={query}>{(source) => <Settings source={source} />}</Loaded>;
}

function Settings({ source }: { source: BiSettingsFragment }) {
  const { name, declaredBy, revision } = source;
  const edit = useEdit(`bi/${name}`, biFields, valuesOfBiSource(source));
  const save = useSave(edit, {
    revision,
    send: (edit, revision) => request(PatchBiSourceDocument, { name, input: patchOf(edit), revision }),
    async reload() {
      const latest = sourceNamed(await request(BiSettingsDocument, {}), name);
      return { values: valuesOfBiSource(latest), revision: latest.revision };
    },
  });
  const test = async () => {
    const input = edit.changed.length > 0 ? patchOf(edit) : null;
    return (await request(TestBiSourceDocument, { name, input })).testBiSource;
  };
  return (
    <SettingsForm noun="BI tool" {...{ declaredBy, edit, save, test }}>
      <ToolInput edit={edit} reserved={!source.settings} />
      <BiInputs edit={edit} reserved={!source.settings} />
    </SettingsForm>
  );
}
