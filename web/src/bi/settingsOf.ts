import { found } from "../api/client";
import { changedPlan, planFields, valuesOfPlan } from "../connection/plan";
import { changesOf, type Fields, type Overlay, type Values } from "../edit/fields";
import type { BiSettingsFragment, BiSourcePatch, BiTool } from "../generated/graphql";
import { oneOf } from "../ui/Form";
import { label } from "../ui/text";

export const tools: BiTool[] = ["SUPERSET", "METABASE"];

export const biFields = {
  tool: { label: "Tool", show: label },
  url: { label: "Address" },
  user: { label: "User" },
  secret: { label: "Password or API key", secret: true },
  owner: { label: "Owner" },
  caCertificate: { label: "CA certificate" },
  ...planFields,
} satisfies Fields<string>;

export type BiField = keyof typeof biFields;

export const sourceNamed = <Source extends { name: string }>(
  reply: { tenant: { biSources: Source[] } },
  name: string,
) =>
  found(
    reply.tenant.biSources.find((source) => source.name === name),
    "BI tool",
  );

export const valuesOfBiSource = (source: BiSettingsFragment): Values<BiField> => ({
  tool: source.tool,
  url: source.url,
  user: source.settings?.user ?? "",
  secret: source.secretRevision?.toString() ?? "",
  owner: source.owner ?? "",
  caCertificate: source.settings?.caCertificate ?? "",
  ...valuesOfPlan(source.pull),
});

/** Only what has changed. An emptied field clears its setting. */
export function patchOf(edit: Overlay<BiField>): BiSourcePatch {
  const changed = changesOf(edit);
  return {
    tool: oneOf(tools, changed("tool") ?? ""),
    url: changed("url"),
    user: changed("user"),
    secret: edit.values.secret || undefined,
    owner: changed("owner"),
    caCertificate: changed("caCertificate"),
    pull: changedPlan(edit),
  };
}
