import { useMemo, useState } from "react";
import { AssetLink } from "../asset/AssetLink";
import type { AssetRefFragment } from "../generated/graphql";
import { paths } from "../shell/paths";
import { Link, useParameter } from "../shell/router";
import { Choice, oneOf } from "../ui/Form";
import { Loaded } from "../ui/Loaded";
import { ErrorNotice, Notice } from "../ui/Notice";
import { count } from "../ui/text";
import type { Actions } from "./CardView";
import { isGroupId } from "./fold";
import { Graph } from "./Graph";
import { modelOf } from "./model";
import { Steps } from "./Steps";
import { useFieldLists, usePath, useWalks, type Branch, type FieldName } from "./useWalks";
import { cardOf, directions } from "./walk";

const depths = ["1", "3", "6", "12"];
const mostDepth = 1000;
const noLineage =
  "No lineage is known. It comes from views, OpenLineage events, query logs, BI tools and saved mappings.";
const noPath = "No step names this field. What reads its table may still use it: its impact tells.";

/** A list in the address, so that going back from a card's page finds the graph as it was left. */
function useListParameter(name: string) {
  const [text, setText] = useParameter(name);
  const list = useMemo(() => text.split("\n").filter(Boolean), [text]);
  return [list, (next: string[]) => setText(next.join("\n"))] as const;
}

const isBranch = (text: string): text is Branch => directions.some((direction) => text.startsWith(`${direction} `));

export default function Lineage({ asset }: { asset: AssetRefFragment }) {
  const [chosenDepth, setDepth] = useParameter("depth");
  const [chosenField, chooseField] = useParameter("field");
  const [branches, setBranches] = useListParameter("more");
  const [pinned, setPinned] = useListParameter("own");
  const [filters, setFilters] = useState(new Map<string, string>());
  const [namingAll, setNamingAll] = useState(new Set<string>());
  const depth = oneOf(depths, chosenDepth) ?? "3";
  const field = chosenField || (asset.__typename === "Field" ? asset.urn : "");

  const walks = useWalks(cardOf(asset), branches.filter(isBranch), Number(depth));
  // The path reaches as far as the graph may, from whichever card its field is on.
  const pathQuery = usePath(field, Math.min(mostDepth, 2 * Number(depth) * (branches.length + 1)));
  const path = field ? pathQuery.data : undefined;
  const tables = useMemo(() => [...filters.keys()].filter((id) => !isGroupId(id)), [filters]);
  const { lists, error } = useFieldLists(tables);
  const model = useMemo(() => {
    const fields = new Map<string, FieldName[]>();
    tables.forEach((urn, index) => lists[index] && fields.set(urn, lists[index]));
    return walks.data && modelOf(walks.data, path, { fields, filters, pinned: new Set(pinned), namingAll });
  }, [walks.data, path, tables, lists, filters, pinned, namingAll]);

  const actions: Actions = {
    field,
    chooseField,
    list(card, filter) {
      const next = new Map(filters);
      if (filter === undefined) next.delete(card);
      else next.set(card, filter);
      setFilters(next);
    },
    toggleBranch(branch) {
      const opened = [...(walks.data?.opened ?? [])];
      setBranches(opened.includes(branch) ? opened.filter((other) => other !== branch) : [...opened, branch]);
    },
    pin: (urn) => setPinned([...pinned, urn]),
    nameAll: (edge) => setNamingAll(new Set(namingAll).add(edge)),
  };
  const startOver = () => {
    setBranches([]);
    setPinned([]);
  };
  return (
    <Loaded query={walks}>
      {({ isCut }) => (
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
                {branches.length + pinned.length > 0 && <button onClick={startOver}>Start over</button>}
                <span className="muted">Depth</span>
                <Choice
                  label="Depth"
                  value={depth}
                  onChange={setDepth}
                  options={depths.map((depth) => [depth, depth])}
                />
              </div>
            </div>
            <ErrorNotice error={pathQuery.error ?? error} />
            {isCut && <Notice tone="warn">There are more steps than can be listed. These are the nearest.</Notice>}
            {!!model?.leftOut && (
              <Notice>
                To stay readable, the graph leaves out {count(model.leftOut, "line")}. Steps lists them all.
              </Notice>
            )}
            {model && <Graph model={model} isLoading={walks.isPlaceholderData} actions={actions} />}
          </div>
          {model && <Steps steps={model.steps} empty={path ? noPath : noLineage} />}
        </>
      )}
    </Loaded>
  );
}
