import { request } from "../api/client";
import { AddSource } from "../connection/AddSource";
import { ScheduleInput, scheduleOf } from "../connection/ScheduleInput";
import {
  CreateBiSourceDocument,
  DeleteBiSourceDocument,
  RunBiPullDocument,
  TestBiSourceDocument,
  type BiTool,
} from "../generated/graphql";
import { paths } from "../shell/paths";
import { Labelled, oneOf, Options, type FormValue } from "../ui/Form";

const tools: BiTool[] = ["SUPERSET", "METABASE"];

function create(name: string, value: FormValue) {
  const text = (name: string) => value(name).trim() || undefined;
  const schedule = scheduleOf(value);
  const input = {
    name,
    tool: oneOf(tools, value("tool")) ?? "SUPERSET",
    url: value("url").trim(),
    user: text("user"),
    secret: value("secret"),
    caCertificate: text("caCertificate"),
    owner: text("owner"),
    pull: schedule ? { schedule } : undefined,
  };
  return request(CreateBiSourceDocument, { input });
}

export function NewBiSourcePage() {
  return (
    <AddSource
      title="Add a BI tool"
      purpose="Its dashboards and charts then show in search, lineage and impact."
      product={
        <Labelled label="Tool">
          <select name="tool">
            <Options values={tools} />
          </select>
        </Labelled>
      }
      create={create}
      test={async (name) => (await request(TestBiSourceDocument, { name })).testBiSource}
      pull={(name) => request(RunBiPullDocument, { name })}
      remove={(name) => request(DeleteBiSourceDocument, { name })}
      pathOf={paths.biSource}
    >
      <Labelled label="Address">
        <input name="url" type="url" required placeholder="https://bi.example.com" />
      </Labelled>
      <div className="pair">
        <Labelled label="User" hint="Leave it empty with an API key.">
          <input name="user" autoComplete="off" />
        </Labelled>
        <Labelled label="Password or API key">
          <input name="secret" type="password" required autoComplete="new-password" />
        </Labelled>
      </div>
      <div className="pair">
        <Labelled label="Owner">
          <input name="owner" placeholder="Whom to call" />
        </Labelled>
        <ScheduleInput />
      </div>
      <Labelled label="CA certificate" hint="Only where the system does not trust the tool’s own.">
        <textarea name="caCertificate" className="mono" rows={2} />
      </Labelled>
    </AddSource>
  );
}
