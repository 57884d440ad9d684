import { PlanInputs, ScheduleInput } from "../connection/PlanInputs";
import { Folded, Input, Select, TextArea } from "../edit/Inputs";
import type { Edit } from "../edit/useEdit";
import { Options } from "../ui/Form";
import { tools, type BiField } from "./settingsOf";

interface Props {
  edit: Pick<Edit<BiField>, "bind" | "fields" | "values" | "saved" | "set">;
  /** Set where only the operator may change where it points. */
  reserved?: boolean;
}

export function ToolInput({ edit, reserved }: Props) {
  return (
    <Select edit={edit} name="tool" disabled={reserved}>
      <Options values={tools} />
    </Select>
  );
}

export function BiInputs({ edit, reserved }: Props) {
  const needsUser = edit.values.tool === "SUPERSET";
  return (
    <>
      <Input edit={edit} name="url" type="url" required disabled={reserved} placeholder="https://bi.example.com" />
      <div className="pair">
        <Input
          edit={edit}
          name="user"
          required={needsUser}
          disabled={reserved}
          placeholder={reserved ? "Not shown" : undefined}
          hint={needsUser ? undefined : "Leave it empty with an API key."}
        />
        {edit.saved.secret ? (
          <Input
            edit={edit}
            name="secret"
            placeholder="Unchanged"
            hint="Needed again if the tool, address, user or CA certificate changes."
          />
        ) : (
          <Input edit={edit} name="secret" required hint="Stored encrypted, and never shown again." />
        )}
      </div>
      <div className="pair">
        <Input edit={edit} name="owner" placeholder="Whom to call" />
        <ScheduleInput edit={edit} />
      </div>
      <PlanInputs edit={edit} />
      {!reserved && (
        <Folded title="More settings">
          <TextArea
            edit={edit}
            name="caCertificate"
            className="mono"
            rows={3}
            hint="Only where the system does not trust the tool’s own."
          />
        </Folded>
      )}
    </>
  );
}
