import { Folded, Input, Select, TextArea } from "../edit/Inputs";
import type { Edit } from "../edit/useEdit";
import type { EngineInfoFragment } from "../generated/graphql";
import { Options } from "../ui/Form";
import { PlanInputs, ScheduleInput } from "./PlanInputs";
import { tlsModes, type ConnectionField } from "./settingsOf";

interface Props {
  edit: Pick<Edit<ConnectionField>, "bind" | "fields" | "values" | "saved" | "set">;
  engine: EngineInfoFragment;
  /** Set where only the operator may change where it points and what it covers. */
  reserved?: boolean;
}

export function ConnectionInputs({ edit, engine, reserved }: Props) {
  const takes = (setting: string) => engine.settings.includes(setting);
  const isServer = !engine.file;
  const fixed = { edit, disabled: reserved };
  return (
    <>
      {isServer && (
        <div className="pair">
          <Input {...fixed} name="host" required placeholder="db.example.com" />
          <Input
            {...fixed}
            name="port"
            type="number"
            min={1}
            max={65535}
            placeholder={engine.defaultPort?.toString()}
          />
        </div>
      )}
      <div className="pair">
        <Input {...fixed} name="database" required />
        {isServer && (
          <Select {...fixed} name="tls">
            {!edit.saved.tls && <option value="">Verified, except towards loopback</option>}
            <Options values={tlsModes} />
          </Select>
        )}
      </div>
      {isServer && (
        <div className="pair">
          <Input
            {...fixed}
            name="user"
            placeholder={reserved ? "Not shown" : undefined}
            hint={takes("token") ? "Leave it empty to sign in with a token." : undefined}
          />
          <Password edit={edit} />
        </div>
      )}
      <div className="pair">
        <Input edit={edit} name="owner" placeholder="Whom to call" />
        <ScheduleInput edit={edit} />
      </div>
      <PlanInputs edit={edit} ofDatabase />
      <Folded title="More settings">
        <div className="pair">
          <Input
            {...fixed}
            name="include"
            placeholder="Every table"
            hint="Patterns such as sales.*, with commas between."
          />
          <Input {...fixed} name="exclude" hint="They win over those to include." />
        </div>
        <Input edit={edit} name="aliases" hint="Other host:port names by which jobs and BI tools know this server." />
        {!reserved && (takes("authDatabase") || takes("replicaSet") || takes("srv")) && (
          <div className="pair">
            {takes("authDatabase") && <Input edit={edit} name="authDatabase" placeholder="admin" />}
            {takes("replicaSet") && <Input edit={edit} name="replicaSet" />}
            {takes("srv") && (
              <Select edit={edit} name="srv">
                <option value="">A server</option>
                <option value="true">An SRV name</option>
              </Select>
            )}
          </div>
        )}
        {!reserved && isServer && (
          <TextArea
            edit={edit}
            name="caCertificate"
            className="mono"
            rows={3}
            hint="PEM text of the authority to trust in place of the system’s."
          />
        )}
        {(edit.saved.password || edit.values.noPassword) && (
          <label className="row">
            <input
              type="checkbox"
              checked={Boolean(edit.values.noPassword)}
              onChange={(event) => edit.set("noPassword", event.target.checked ? "true" : "")}
            />
            {edit.fields.noPassword.label}
          </label>
        )}
      </Folded>
    </>
  );
}

function Password({ edit }: Pick<Props, "edit">) {
  if (edit.values.noPassword) return <Input edit={edit} name="password" disabled placeholder="To be removed" />;
  return edit.saved.password ? (
    <Input
      edit={edit}
      name="password"
      placeholder="Unchanged"
      hint="Needed again if the host, port, database, user or TLS changes."
    />
  ) : (
    <Input edit={edit} name="password" hint="Stored encrypted, and never shown again." />
  );
}
