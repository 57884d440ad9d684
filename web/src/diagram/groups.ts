import { UndirectedGraph } from "graphology";
import louvain from "graphology-communities-louvain";
import { groupedBy } from "../ui/groupedBy";

/** Tables that are drawn together, by name. A key to another group is named on its row, with no line. */
export interface Group {
  /** Empty where one group is the whole diagram. */
  title: string;
  tables: string[];
  /** It has no lines, even between its own tables. */
  isList?: boolean;
}

/** Past about this many tables, the lines of one picture cannot be followed. */
const mostInGroup = 28;
const leastInGroup = 4;
const mostLinks = 2 * mostInGroup;

type Link = [from: string, to: string];

function graphOf(tables: string[], links: Link[]) {
  const graph = new UndirectedGraph();
  for (const table of tables) graph.addNode(table);
  for (const [from, to] of links) {
    if (from !== to && graph.hasNode(from) && graph.hasNode(to)) graph.mergeEdge(from, to);
  }
  return graph;
}

const isSmall = (graph: UndirectedGraph) => graph.order <= mostInGroup && graph.size <= mostLinks;

/** Splits tables where the fewest keys cross, until each part is small enough. */
function communitiesOf(tables: string[], links: Link[]): string[][] {
  const graph = graphOf(tables, links);
  if (isSmall(graph)) return [tables];
  const community = louvain(graph, { randomWalk: false });
  const parts = [...groupedBy(tables, (table) => community[table]).values()];
  // Where all refer to all, one cut is as good as another.
  const halves = [tables.slice(0, tables.length / 2), tables.slice(tables.length / 2)];
  return (parts.length > 1 ? parts : halves).flatMap((part) => communitiesOf(part, links));
}

const mostLinked = (tables: string[], graph: UndirectedGraph) =>
  tables.toSorted((a, b) => graph.degree(b) - graph.degree(a))[0] ?? "";

function splitUp(tables: string[], links: Link[], graph: UndirectedGraph): Group[] {
  // A table that very many refer to, such as the tenants', says nothing of what belongs together.
  const isHub = (table: string) => graph.degree(table) >= mostInGroup;
  const parts = communitiesOf(
    tables.filter((table) => !isHub(table)),
    links,
  );
  const isSubject = (part: string[]) => part.length >= leastInGroup && graphOf(part, links).size > 0;
  const subjects = parts
    .filter(isSubject)
    .map((part) => ({ title: mostLinked(part, graphOf(part, links)), tables: part }));
  const titleOfRest = (part: string[]) => {
    const hubs = part.flatMap((table) => graph.neighbors(table)).filter(isHub);
    return hubs.length > 0 ? `Linked to ${mostLinked(hubs, graph)}` : "Other tables";
  };
  const rest = groupedBy(
    parts.filter((part) => !isSubject(part)),
    titleOfRest,
  );
  return [
    ...communitiesOf(tables.filter(isHub), links).map((part) => ({ title: "Shared tables", tables: part })),
    ...subjects.sort((a, b) => a.title.localeCompare(b.title)),
    ...[...rest].map(([title, parts]) => ({ title, tables: parts.flat().sort() })),
  ];
}

/** A crowd of neighbours stands apart from the table and those that it refers to. */
function splitAround(centre: string, tables: string[], links: Link[]): Group[] {
  const near = new Set([centre, ...links.flatMap(([from, to]) => (from === centre ? [to] : []))]);
  return [
    { title: centre, tables: tables.filter((table) => near.has(table)) },
    { title: `Tables that refer to ${centre}`, tables: tables.filter((table) => !near.has(table)), isList: true },
  ];
}

export function groupsOf(tables: string[], links: Link[], centre?: string): Group[] {
  const withKeys = new Set(links.flat());
  const linked = tables.filter((table) => withKeys.has(table));
  const graph = graphOf(linked, links);
  const split = () => (centre === undefined ? splitUp(linked, links, graph) : splitAround(centre, linked, links));
  const groups = [
    ...(isSmall(graph) ? [{ title: "Linked by foreign keys", tables: linked }] : split()),
    { title: "No foreign keys", tables: tables.filter((table) => !withKeys.has(table)) },
  ].filter((group) => group.tables.length > 0);
  return groups.length > 1 ? groups : groups.map((group) => ({ ...group, title: "" }));
}
