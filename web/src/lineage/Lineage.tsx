import { keepPreviousData, useQueries } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { found, request } from "../api/client";
import { useApi } from "../api/queries";
import { AssetLink } from "../asset/AssetLink";
import { tableOf } from "../asset/describe";
import {
  FieldNamesDocument,
  WalkDocument,
  type AssetRefFragment,
  type StepFragment,
  type WalkQuery,
} from "../generated/graphql";
import { paths } from "../shell/paths";
import { Link, useParameter } from "../shell/router";
import { Choice, oneOf } from "../ui/Form";
import { Loaded } from "../ui/Loaded";
import { ErrorNotice, Notice } from "../ui/Notice";
import { Canvas } from "./Canvas";
import { CardActions } from "./CardView";
import { arrange, type Expansion, type FieldName } from "./layout";
import { mostDrawnSteps, nearest } from "./nearest";
import { Steps } from "./Steps";

const depths = ["1", "3", "6", "12"];

function toWalk({ asset }: WalkQuery) {
  const start = found(asset, "asset");
  const { upstream, downstream } = start;
  // A step of a cycle is both upstream and downstream.
  const key = ({ from, to, kind, evidence, job }: StepFragment) =>
    [from.urn, to.urn, kind, evidence, job?.urn].join(" ");
  const steps = new Map([...upstream.edges, ...downstream.edges].map((step) => [key(step), step]));
  return { start, steps: [...steps.values()], truncated: upstream.truncated || downstream.truncated };
}

const fieldsAndError = (results: { data?: FieldName[]; error: Error | null }[]) => ({
  lists: results.map(({ data }) => data),
  error: results.find(({ error }) => error)?.error,
});

function useFieldLists(tables: string[]) {
  const load = async (urn: string) => {
    const { asset } = await request(FieldNamesDocument, { urn });
    return asset?.__typename === "Table" ? asset.fields : [];
  };
  return useQueries({
    queries: tables.map((urn) => ({ queryKey: ["field names", urn], queryFn: () => load(urn) })),
    combine: fieldsAndError,
  });
}

export default function Lineage({ asset }: { asset: AssetRefFragment }) {
  const [chosenDepth, setDepth] = useParameter("depth");
  const [chosenField, chooseField] = useParameter("field");
  const [filters, setFilters] = useState(new Map<string, string>());
  const depth = oneOf(depths, chosenDepth) ?? "3";
  const field = chosenField || (asset.__typename === "Field" ? asset.urn : "");

  const options = { select: toWalk, placeholderData: keepPreviousData };
  const whole = useApi(WalkDocument, { urn: (tableOf(asset) ?? asset).urn, depth: Number(depth) }, options);
  const pathQuery = useApi(WalkDocument, { urn: field, depth: Number(depth) }, { ...options, enabled: field !== "" });
  const path = field ? pathQuery.data : undefined;
  const { lists, error } = useFieldLists([...filters.keys()]);
  const graph = useMemo(() => {
    const expansions = new Map<string, Expansion>();
    [...filters].forEach(
      ([urn, filter], index) => lists[index] && expansions.set(urn, { fields: lists[index], filter }),
    );
    return whole.data && arrange(nearest(whole.data), path && nearest(path), expansions);
  }, [whole.data, path, filters, lists]);

  const expand = (table: string, filter: string | undefined) => {
    const next = new Map(filters);
    if (filter === undefined) next.delete(table);
    else next.set(table, filter);
    setFilters(next);
  };
  return (
    <Loaded query={whole}>
      {(walk) => (
        <>
          <div className="stack">
            <div className="row spread">
              {path ? (
                <div className="row">
                  <span className="muted">The path of</span>
                  <AssetLink asset={path.start} />
                  <Link className="button" to={paths.asset(path.start.urn, "impact")}>
                    What breaks if it changes
                  </Link>
                  {chosenField && <button onClick={() => chooseField("")}>Clear</button>}
                </div>
              ) : (
                <span className="muted">Open a table and choose a field to follow its path.</span>
              )}
              <div className="row">
                <span className="muted">
                  {(path ?? walk).truncated ? "There is more than is shown. Depth" : "Depth"}
                </span>
                <Choice
                  label="Depth"
                  value={depth}
                  onChange={setDepth}
                  options={depths.map((depth) => [depth, depth])}
                />
              </div>
            </div>
            <ErrorNotice error={pathQuery.error ?? error} />
            {(path ?? walk).steps.length > mostDrawnSteps && (
              <Notice>The graph draws the nearest {mostDrawnSteps} steps. The list below has the others too.</Notice>
            )}
            <CardActions value={{ field, chooseField, expand }}>{graph && <Canvas {...graph} />}</CardActions>
          </div>
          <Steps steps={(path ?? walk).steps} />
        </>
      )}
    </Loaded>
  );
}
