import { changesOf, listField, type Fields, type Overlay, type Values } from "../edit/fields";
import type { ConnectionPatch, ConnectionSettingsFragment, EngineInfoFragment, TlsMode } from "../generated/graphql";
import { oneOf } from "../ui/Form";
import { label, splitList } from "../ui/text";
import { changedPlan, planFields, valuesOfPlan } from "./plan";

export const tlsModes: TlsMode[] = ["VERIFIED", "UNVERIFIED", "DISABLED"];

export const connectionFields = (engine?: EngineInfoFragment) =>
  ({
    host: { label: "Host" },
    port: { label: "Port" },
    database: { label: engine?.databaseTitle ?? "Database" },
    tls: { label: "TLS", show: label },
    user: { label: "User" },
    password: { label: engine?.settings.includes("token") ? "Password or token" : "Password", secret: true },
    noPassword: { label: "Remove the saved password" },
    owner: { label: "Owner" },
    include: listField("Include"),
    exclude: listField("Exclude"),
    aliases: listField("Aliases"),
    authDatabase: { label: "Authentication database" },
    replicaSet: { label: "Replica set" },
    srv: { label: "Kind of host", show: () => "An SRV name" },
    caCertificate: { label: "CA certificate" },
    ...planFields,
  }) satisfies Fields<string>;

export type ConnectionField = keyof ReturnType<typeof connectionFields>;

export function valuesOfConnection(connection: ConnectionSettingsFragment): Values<ConnectionField> {
  const { settings } = connection;
  const { port, tls } = settings ?? connection;
  return {
    host: connection.host ?? "",
    port: port?.toString() ?? "",
    database: connection.database,
    tls: tls ?? "",
    user: settings?.user ?? "",
    password: connection.passwordRevision?.toString() ?? "",
    noPassword: "",
    owner: connection.owner ?? "",
    include: connection.include.join(", "),
    exclude: connection.exclude.join(", "),
    aliases: connection.aliases.join(", "),
    authDatabase: settings?.authDatabase ?? "",
    replicaSet: settings?.replicaSet ?? "",
    srv: settings?.srv ? "true" : "",
    caCertificate: settings?.caCertificate ?? "",
    ...valuesOfPlan(connection.pull),
  };
}

/** Only what has changed, of what the engine takes. An emptied field clears its setting. */
export function patchOf(edit: Overlay<ConnectionField>, engine: EngineInfoFragment): ConnectionPatch {
  const changed = changesOf(edit);
  const as = <Value>(name: ConnectionField, convert: (text: string) => Value) => {
    const text = changed(name);
    return text === undefined ? undefined : convert(text);
  };
  const takes = (name: ConnectionField) => engine.settings.includes(name);
  const server = {
    host: changed("host"),
    port: as("port", Number),
    tls: as("tls", (text) => oneOf(tlsModes, text)),
    user: changed("user"),
    password: edit.values.noPassword ? "" : edit.values.password || undefined,
    caCertificate: changed("caCertificate"),
    authDatabase: takes("authDatabase") ? changed("authDatabase") : undefined,
    replicaSet: takes("replicaSet") ? changed("replicaSet") : undefined,
    srv: takes("srv") ? as("srv", Boolean) : undefined,
  };
  return {
    ...(!engine.file && server),
    database: changed("database"),
    include: as("include", splitList),
    exclude: as("exclude", splitList),
    aliases: as("aliases", splitList),
    owner: changed("owner"),
    pull: changedPlan(edit),
  };
}
