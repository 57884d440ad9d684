import { useState } from "react";
import { Folded, Input, Select } from "../edit/Inputs";
import type { Edit } from "../edit/useEdit";
import { Labelled } from "../ui/Form";
import { queryLogChoices, type PlanField } from "./plan";

type PlanEdit = Pick<Edit<PlanField>, "bind" | "fields" | "values" | "set">;

const presets = [
  ["@daily", "Daily"],
  ["@hourly", "Hourly"],
  ["@weekly", "Weekly"],
  ["", "Only when asked"],
] as const;

export function ScheduleInput({ edit }: { edit: PlanEdit }) {
  const { schedule } = edit.values;
  // A line that is being typed may pass through a preset, or be empty.
  const [typedLine, setTypedLine] = useState<string>();
  const byLine = typedLine === schedule || !presets.some(([cron]) => cron === schedule);
  const choose = (choice: string) => {
    setTypedLine(choice === "cron" ? schedule : undefined);
    if (choice !== "cron") edit.set("schedule", choice);
  };
  const type = (line: string) => {
    setTypedLine(line);
    edit.set("schedule", line);
  };
  return (
    <>
      <Labelled label="Pull">
        <select value={byLine ? "cron" : schedule} onChange={(event) => choose(event.target.value)}>
          {presets.map(([cron, title]) => (
            <option key={cron} value={cron}>
              {title}
            </option>
          ))}
          <option value="cron">By a cron line</option>
        </select>
      </Labelled>
      {byLine && (
        <Labelled label={edit.fields.schedule.label}>
          <input required placeholder="0 3 * * *" value={schedule} onChange={(event) => type(event.target.value)} />
        </Labelled>
      )}
    </>
  );
}

/** All of a plan but its schedule. A database's has more than a BI tool's. */
export function PlanInputs({ edit, ofDatabase }: { edit: PlanEdit; ofDatabase?: boolean }) {
  return (
    <Folded title="Pull plan">
      <div className="pair">
        <Input edit={edit} name="timezone" placeholder="UTC" hint="Such as Europe/Lisbon." />
        <Input edit={edit} name="window" placeholder="Any" hint="When a pull may begin, such as 01:00-05:00." />
      </div>
      <div className="pair">
        <Input
          edit={edit}
          name="maxAge"
          placeholder="Twice the interval"
          hint="Past a span such as 36h, it is stale."
        />
        <Input
          edit={edit}
          name="priority"
          type="number"
          min={-1000}
          max={1000}
          placeholder="0"
          hint="Of those due together, the higher goes first."
        />
      </div>
      <Input edit={edit} name="after" hint="Connections whose pull must end first, with commas between." />
      {ofDatabase && (
        <>
          <div className="pair">
            <Input edit={edit} name="batchSize" type="number" min={1} max={100_000} placeholder="Default" />
            <Input edit={edit} name="concurrency" type="number" min={1} max={16} placeholder="Default" />
          </div>
          <div className="pair">
            <Select edit={edit} name="queryLog" hint="With “Always”, a log that cannot be read is a gap.">
              {Object.entries(queryLogChoices).map(([value, title]) => (
                <option key={value} value={value}>
                  {title}
                </option>
              ))}
            </Select>
            <Input
              edit={edit}
              name="statementWindow"
              placeholder="Default"
              hint="A span after it last ran, such as 7d."
            />
          </div>
          <Input
            edit={edit}
            name="accountsSchedule"
            placeholder="Daily or weekly"
            hint="A cron line for reading who may read what."
          />
        </>
      )}
    </Folded>
  );
}
