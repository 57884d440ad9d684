import { request } from "../api/client";
import { AddSource } from "../connection/AddSource";
import { planOf } from "../connection/plan";
import { blank } from "../edit/fields";
import { useEdit } from "../edit/useEdit";
import { BiSourcesDocument, CreateBiSourceDocument, TestNewBiSourceDocument } from "../generated/graphql";
import { paths } from "../shell/paths";
import { oneOf } from "../ui/Form";
import { BiInputs, ToolInput } from "./BiInputs";
import { biFields, patchOf, sourceNamed, tools } from "./settingsOf";

const fields = { name: { label: "Name" }, ...biFields };

export function NewBiSourcePage() {
  const edit = useEdit("new-bi-source", fields, { ...blank(fields), tool: "SUPERSET", schedule: "@daily" });
  const variables = () => {
    const { name, tool, url, secret } = edit.values;
    const always = { name: name.trim(), tool: oneOf(tools, tool) ?? "SUPERSET", url: url.trim(), secret };
    return { input: { ...patchOf(edit), ...always, pull: planOf(edit.values) } };
  };
  return (
    <AddSource
      title="Add a BI tool"
      purpose="Its dashboards and charts then show in search, lineage and impact."
      edit={edit}
      product={<ToolInput edit={edit} />}
      test={async () => (await request(TestNewBiSourceDocument, variables())).testNewBiSource}
      create={() => request(CreateBiSourceDocument, variables())}
      pullsOf={async (name) => sourceNamed(await request(BiSourcesDocument, {}), name)}
      pathOf={paths.biSource}
    >
      <BiInputs edit={edit} />
    </AddSource>
  );
}
