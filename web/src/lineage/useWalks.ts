import { keepPreviousData, useQueries, useQuery } from "@tanstack/react-query";
import { found, request } from "../api/client";
import { queryClient, useApi } from "../api/queries";
import {
  FieldNamesDocument,
  FieldPathDocument,
  WalkDocument,
  type AssetRefFragment,
  type Direction,
  type FieldPathQuery,
} from "../generated/graphql";
import { directions, distinct, endsOf, makerOf, type Walk } from "./walk";

/** One side of a card, from which lineage can be followed further. */
export type Branch = `${Direction} ${string}`;

export const branchOf = (direction: Direction, urn: string): Branch => `${direction} ${urn}`;

/** The walks from the start and from each opened branch, as one. */
export interface Walks extends Walk {
  /** How many of a branch's neighbours no step leads to yet. */
  unseen: Map<Branch, number>;
  opened: Set<Branch>;
  /** A walk ended at the most steps that the API gives. */
  isCut: boolean;
}

const mostStepsOfWalk = 10_000;

async function walkFrom(branch: Branch, depth: number) {
  const direction = branch.startsWith("UPSTREAM") ? "UPSTREAM" : "DOWNSTREAM";
  const variables = { urn: branch.slice(direction.length + 1), direction, depth } as const;
  const { asset } = await queryClient.query({
    queryKey: ["walk", variables],
    queryFn: () => request(WalkDocument, variables),
    retry: false,
  });
  return asset?.lineage;
}

async function loadWalks(start: AssetRefFragment, asked: Branch[], depth: number): Promise<Walks> {
  const first = directions.map((direction) => branchOf(direction, start.urn));
  const loaded = await Promise.all(
    [...first, ...asked].map(async (branch) => ({ branch, walk: await walkFrom(branch, depth) })),
  );
  // A branch counts only while the walks before it reach its card, so closing one closes those beyond it.
  const reachable = new Set(first);
  const opened = new Set<Branch>();
  const walks = [];
  for (const { branch, walk } of loaded) {
    if (!walk || !reachable.has(branch)) continue;
    if (!first.includes(branch)) opened.add(branch);
    walks.push(walk);
    for (const { urn } of endsOf({ start, steps: walk.edges })) {
      for (const direction of directions) reachable.add(branchOf(direction, urn));
    }
  }

  const steps = distinct(walks.flatMap(({ edges }) => edges));
  const joined = new Set<string>();
  for (const step of steps) {
    const [from, to, maker = ""] = [step.from.urn, step.to.urn, makerOf(step)?.urn];
    joined.add(`${from} ${to}`).add(`${from} ${maker}`).add(`${maker} ${to}`);
  }
  const unseen = new Map<Branch, number>();
  for (const { urn, UPSTREAM, DOWNSTREAM } of walks.flatMap(({ nodes }) => nodes)) {
    unseen.set(branchOf("UPSTREAM", urn), UPSTREAM.nodes.filter((far) => !joined.has(`${far.urn} ${urn}`)).length);
    unseen.set(branchOf("DOWNSTREAM", urn), DOWNSTREAM.nodes.filter((far) => !joined.has(`${urn} ${far.urn}`)).length);
  }
  const isCut = walks.some(({ edges, truncated }) => truncated && edges.length >= mostStepsOfWalk);
  return { start, steps, unseen, opened, isCut };
}

export function useWalks(start: AssetRefFragment, branches: Branch[], depth: number) {
  return useQuery({
    queryKey: ["walks", start.urn, branches, depth],
    queryFn: () => loadWalks(start, branches, depth),
    placeholderData: keepPreviousData,
    structuralSharing: false,
  });
}

function toPath({ asset }: FieldPathQuery): Walk {
  const start = found(asset, "field");
  return { start, steps: distinct([...start.upstream.edges, ...start.downstream.edges]) };
}

export const usePath = (field: string, depth: number) =>
  useApi(
    FieldPathDocument,
    { urn: field, depth },
    { select: toPath, placeholderData: keepPreviousData, enabled: field !== "" },
  );

export interface FieldName {
  urn: string;
  name: string;
}

const fieldsAndError = (results: { data?: FieldName[]; error: Error | null }[]) => ({
  lists: results.map(({ data }) => data),
  error: results.find(({ error }) => error)?.error,
});

export function useFieldLists(tables: string[]) {
  const load = async (urn: string) => {
    const { asset } = await request(FieldNamesDocument, { urn });
    return asset?.__typename === "Table" ? asset.fields : [];
  };
  return useQueries({
    queries: tables.map((urn) => ({ queryKey: ["field names", urn], queryFn: () => load(urn) })),
    combine: fieldsAndError,
  });
}
