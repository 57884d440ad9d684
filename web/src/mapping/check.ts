import { request } from "../api/client";
import {
  RunPullDocument,
  ValidateMappingDocument,
  type CachePolicy,
  type IssueFragment,
  type MappingInput,
} from "../generated/graphql";
import { parseMapping } from "./parse";

/** A mapping's issues in its sources, and at the same time against their recorded versions. */
export interface Check {
  input: MappingInput;
  found: IssueFragment[];
  recorded: IssueFragment[];
}

const issuesOf = async (input: MappingInput, policy: CachePolicy) =>
  (await request(ValidateMappingDocument, { input, policy })).validateMapping.issues;

export const isCertain = (issue: IssueFragment) => !("certain" in issue) || issue.certain;
export const isUnread = (issue: IssueFragment) => issue.code === "DATA_SOURCE_DOWN";

/** The sources of which two lists say different things. */
function disputed(one: IssueFragment[], other: IssueFragment[]) {
  const said = (issues: IssueFragment[], source: string | null) =>
    JSON.stringify(issues.filter((issue) => issue.source === source && isCertain(issue)).map(({ message }) => message));
  const sources = new Set([...one, ...other].map(({ source }) => source));
  return [...sources].filter((source) => source !== null).filter((source) => said(one, source) !== said(other, source));
}

/** The sources that were read, and are not as their recorded versions say. */
export const outdated = ({ found, recorded }: Check) =>
  disputed(found, recorded).filter((source) => !found.some((issue) => issue.source === source && isUnread(issue)));

export async function checkMapping(text: string, policy: CachePolicy): Promise<Check> {
  const { input } = parseMapping(text);
  const recorded = await issuesOf(input, "STORED");
  const check = { input, recorded, found: await issuesOf(input, policy) };
  // Either may be the older one, and only the source can tell.
  if (policy === "CACHED" && outdated(check).length > 0) check.found = await issuesOf(input, "LIVE");
  return check;
}

/** The check as it stands, now that the recorded versions give these issues: a newer version replaces what was read. */
export function updated(check: Check, recorded = check.recorded): Check {
  const newer: (string | null)[] = disputed(check.recorded, recorded);
  const found = [
    ...check.found.filter(({ source }) => !newer.includes(source)),
    ...recorded.filter(({ source }) => newer.includes(source)),
  ];
  return { ...check, found, recorded };
}

/** Pulls the outdated sources, since a saved mapping is judged by the recorded versions. */
export const catchUp = (check: Check) => Promise.all(outdated(check).map((name) => request(RunPullDocument, { name })));
