import { useState } from "react";
import { Labelled, type FormValue } from "../ui/Form";

const presets = [
  ["@daily", "Daily"],
  ["@hourly", "Hourly"],
  ["@weekly", "Weekly"],
  ["", "Only when asked"],
] as const;

export const scheduleOf = (value: FormValue) =>
  value("schedule") === "cron" ? value("cron").trim() : value("schedule");

export function ScheduleInput({ schedule = "@daily" }: { schedule?: string }) {
  const isPreset = presets.some(([cron]) => cron === schedule);
  const [choice, setChoice] = useState(isPreset ? schedule : "cron");
  return (
    <>
      <Labelled label="Pull">
        <select name="schedule" value={choice} onChange={(event) => setChoice(event.target.value)}>
          {presets.map(([cron, title]) => (
            <option key={cron} value={cron}>
              {title}
            </option>
          ))}
          <option value="cron">By a cron line</option>
        </select>
      </Labelled>
      {choice === "cron" && (
        <Labelled label="Cron line">
          <input name="cron" required placeholder="0 3 * * *" defaultValue={isPreset ? "" : schedule} />
        </Labelled>
      )}
    </>
  );
}
