import { found } from "../api/client";
import { useApi } from "../api/queries";
import { TableDiagramDocument, type TableDiagramQuery, type TableRefFragment } from "../generated/graphql";
import { paths } from "../shell/paths";
import { Link } from "../shell/router";
import { Loaded } from "../ui/Loaded";
import { Empty } from "../ui/Notice";
import { Diagram } from "./Diagram";
import { schemaOf } from "./schema";

function toSchema({ asset }: TableDiagramQuery) {
  const table = found(asset?.__typename === "Table" ? asset : null, "table");
  const targets = table.foreignKeys.flatMap(({ target }) => target ?? []);
  return schemaOf([table, ...targets, ...table.referencedBy]);
}

export default function TableDiagram({
  table: { urn, name, namespace, connection, skeleton },
}: {
  table: TableRefFragment;
}) {
  const query = useApi(TableDiagramDocument, { urn }, { select: toSchema });
  if (skeleton || !connection) return <Empty title="Its keys are not known">Only lineage has named this table.</Empty>;
  const controls = (
    <>
      <span className="muted">What it refers to, and what refers to it.</span>
      <Link className="button" to={paths.diagram(connection.name, namespace ?? "")}>
        The whole schema
      </Link>
    </>
  );
  return (
    <Loaded query={query}>
      {(schema) => <Diagram subject={name} schema={schema} centre={name} controls={controls} />}
    </Loaded>
  );
}
