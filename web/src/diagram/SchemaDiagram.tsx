import { keepPreviousData } from "@tanstack/react-query";
import { found } from "../api/client";
import { useApi } from "../api/queries";
import { SchemaDiagramDocument, type SchemaDiagramQuery, type TableKind } from "../generated/graphql";
import { useParameter } from "../shell/router";
import { Filter } from "../ui/Form";
import { Loaded } from "../ui/Loaded";
import { Empty, Notice } from "../ui/Notice";
import { count } from "../ui/text";
import { Diagram } from "./Diagram";
import { schemaAround } from "./schema";

const mostTables = 1500;
/** Views have no keys. */
const kinds: TableKind[] = ["TABLE", "FOREIGN_TABLE", "COLLECTION", "UNKNOWN"];

function toView({ connection }: SchemaDiagramQuery) {
  const { snapshot } = found(connection, "connection");
  if (!snapshot) return null;
  const { nodes, totalCount: total } = snapshot.tables;
  const warned = new Set(snapshot.warnings.map(({ table }) => table));
  return {
    total,
    unread: nodes.filter(({ name }) => warned.has(name)).length,
    namespaces: snapshot.namespaces.filter(({ tableCount }) => tableCount > 0).map(({ name }) => name),
    schema: schemaAround(total > mostTables ? [] : nodes),
  };
}

function NothingDrawn({ total, isFiltered }: { total: number; isFiltered: boolean }) {
  if (total === 0) return <Empty title={isFiltered ? "No table matches" : "There is no table here"} />;
  return (
    <Empty title={`${count(total, "table")} are too many for one diagram`}>
      Choose a schema or filter by name, to leave {mostTables.toLocaleString("en")} or fewer.
    </Empty>
  );
}

export default function SchemaDiagram({ connection }: { connection: string }) {
  const [namespace, setNamespace] = useParameter("schema");
  const [text, setText] = useParameter("filter");
  const filter = { kinds, namespace: namespace || null, nameContains: text.trim() };
  const query = useApi(
    SchemaDiagramDocument,
    { name: connection, filter, first: mostTables },
    { select: toView, placeholderData: keepPreviousData },
  );
  return (
    <Loaded query={query}>
      {(view) => {
        if (!view) return <Empty title="No version is recorded yet">A pull records the tables and their keys.</Empty>;
        const { total, unread, schema } = view;
        const namespaces = [...new Set([...view.namespaces, namespace].filter(Boolean))];
        const controls = (
          <>
            {(namespaces.length > 1 || namespace) && (
              <select aria-label="Schema" value={namespace} onChange={(event) => setNamespace(event.target.value)}>
                <option value="">All schemas</option>
                {namespaces.map((name) => (
                  <option key={name} value={name}>
                    {name}
                  </option>
                ))}
              </select>
            )}
            <Filter label="Filter tables" value={text} onChange={setText} />
            <span className="muted">{count(total, "table")}</span>
          </>
        );
        return (
          <Diagram
            subject={[connection, namespace].filter(Boolean).join("-")}
            schema={schema}
            controls={controls}
            caveat={
              unread > 0 && (
                <Notice tone="warn">{count(unread, "table")} could not be read in full, so keys may be missing.</Notice>
              )
            }
            instead={schema.tables.length === 0 && <NothingDrawn total={total} isFiltered={text !== ""} />}
          />
        );
      }}
    </Loaded>
  );
}
