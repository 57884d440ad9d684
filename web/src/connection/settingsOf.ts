import type { ConnectionFragment, ConnectionPatch, TlsMode } from "../generated/graphql";
import { oneOf, type FormValue } from "../ui/Form";
import { splitList } from "../ui/text";
import { scheduleOf } from "./ScheduleInput";

export const tlsModes: TlsMode[] = ["VERIFIED", "UNVERIFIED", "DISABLED"];

/** All that the form says. A blank control that the API never fills is left out, which keeps its setting. */
export function settingsOf(value: FormValue) {
  const text = (name: string) => value(name).trim() || undefined;
  const schedule = scheduleOf(value);
  return {
    host: text("host"),
    port: text("port") ? Number(value("port")) : undefined,
    database: value("database").trim(),
    user: text("user"),
    password: value("password") || undefined,
    tls: oneOf(tlsModes, value("tls")),
    caCertificate: text("caCertificate"),
    authDatabase: text("authDatabase"),
    replicaSet: text("replicaSet"),
    srv: value("srv") ? value("srv") === "true" : undefined,
    include: splitList(value("include")),
    exclude: splitList(value("exclude")),
    aliases: splitList(value("aliases")),
    owner: value("owner").trim(),
    pull: schedule ? { schedule } : {},
  } satisfies ConnectionPatch;
}

/** Only what differs, so that a new owner needs no password, and the parts of a plan that the form lacks stay. */
export function patchOf(value: FormValue, connection: ConnectionFragment): ConnectionPatch {
  const patch: ConnectionPatch = settingsOf(value);
  for (const key of ["host", "port", "database", "tls", "owner"] as const) {
    if (patch[key] === (connection[key] ?? "")) patch[key] = undefined;
  }
  for (const key of ["include", "exclude", "aliases"] as const) {
    if (value(key) === connection[key].join(", ")) patch[key] = undefined;
  }
  const schedule = scheduleOf(value);
  const plan = { ...connection.pull, schedule: schedule || null, nextRunAt: undefined };
  return { ...patch, pull: schedule === (connection.pull?.schedule ?? "") ? undefined : plan };
}
