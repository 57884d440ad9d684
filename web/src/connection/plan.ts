import { listField, type Fields, type Overlay, type Values } from "../edit/fields";
import type { PlanFragment, PullPlanInput } from "../generated/graphql";
import { splitList } from "../ui/text";

export const queryLogChoices = { "": "Where the account can", true: "Always", false: "Never" };

export const planFields = {
  schedule: { label: "Schedule" },
  timezone: { label: "Time zone" },
  window: { label: "Hours" },
  after: listField("Wait for"),
  maxAge: { label: "Freshness limit" },
  priority: { label: "Priority" },
  batchSize: { label: "Tables in a batch" },
  concurrency: { label: "Batches at once" },
  accountsSchedule: { label: "Schedule for accounts" },
  queryLog: { label: "Read the query log", show: (text) => (text === "true" ? "Always" : "Never") },
  statementWindow: { label: "A statement counts for" },
} satisfies Fields<string>;

export type PlanField = keyof typeof planFields;

export const valuesOfPlan = (plan: PlanFragment | null): Values<PlanField> => ({
  schedule: plan?.schedule ?? "",
  timezone: plan?.timezone ?? "",
  window: plan?.window ?? "",
  after: plan?.after.join(", ") ?? "",
  maxAge: plan?.maxAge ?? "",
  priority: plan?.priority?.toString() ?? "",
  batchSize: plan?.batchSize?.toString() ?? "",
  concurrency: plan?.concurrency?.toString() ?? "",
  accountsSchedule: plan?.accountsSchedule ?? "",
  queryLog: plan?.queryLog?.toString() ?? "",
  statementWindow: plan?.statementWindow ?? "",
});

export function planOf(values: Values<PlanField>): PullPlanInput {
  const text = (name: PlanField) => values[name].trim() || undefined;
  const number = (name: PlanField) => (text(name) ? Number(values[name]) : undefined);
  // The API's own refusal of a span could not say which one it is.
  const span = (name: PlanField) => {
    if (/^(\d{1,4}d)?(\d+(\.\d+)?(h|m|s|ms))*$/.test(values[name].trim())) return text(name);
    throw new Error(`${name} must be a span such as 90s, 15m, 24h or 7d`);
  };
  return {
    schedule: text("schedule"),
    timezone: text("timezone"),
    window: text("window"),
    after: text("after") ? splitList(values.after) : undefined,
    maxAge: span("maxAge"),
    priority: number("priority"),
    batchSize: number("batchSize"),
    concurrency: number("concurrency"),
    accountsSchedule: text("accountsSchedule"),
    queryLog: text("queryLog") ? values.queryLog === "true" : undefined,
    statementWindow: span("statementWindow"),
  };
}

/** The whole plan if any of it has changed, since a patch replaces it. */
export const changedPlan = ({ values, changed }: Overlay<PlanField>) =>
  changed.some((name) => name in planFields) ? planOf(values) : undefined;
