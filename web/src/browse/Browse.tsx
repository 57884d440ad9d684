import { useQuery } from "@tanstack/react-query";
import { Tables } from "../connection/Tables";
import { useParameter } from "../shell/router";
import { Choice, oneOf } from "../ui/Form";
import { Loaded } from "../ui/Loaded";
import { Empty } from "../ui/Notice";
import { Routines, Types } from "./Objects";
import { inSchema, loadOutline, type Outline } from "./outline";
import { Schemas } from "./Schemas";
import "./browse.css";

/** What a connection holds, by schema and by kind. */
export function Browse({ name }: { name: string }) {
  const query = useQuery({
    queryKey: ["outline", name],
    queryFn: ({ signal }) => loadOutline(name, signal),
    structuralSharing: false,
  });
  return <Loaded query={query}>{(outline) => <Contents name={name} outline={outline} />}</Loaded>;
}

function Contents({ name, outline }: { name: string; outline: Outline | null }) {
  const [schema] = useParameter("schema");
  const [shown, show] = useParameter("show");
  const kind = oneOf(["routines", "types"], shown) ?? "";
  const { namespaces = [], routines = [], types = [] } = outline ?? {};
  const namespace = namespaces.find((namespace) => namespace.name === schema);
  // Only where there are known to be none is there nothing to choose.
  const hasOnlyTables =
    !outline || (outline.objectsRead && outline.warnings.length + routines.length + types.length === 0);
  return (
    <div className="browse">
      {(namespaces.length > 1 || schema) && <Schemas connection={name} namespaces={namespaces} />}
      <div className="stack">
        {(namespace?.comment || !hasOnlyTables || kind) && (
          <div className="row browse-kinds">
            <Choice
              label="What to list"
              value={kind}
              onChange={show}
              options={[
                ["", "Tables"],
                ["routines", "Routines"],
                ["types", "Types"],
              ]}
            />
            {namespace?.comment && <p className="muted prose">{namespace.comment}</p>}
          </div>
        )}
        {outline && schema && !namespace ? (
          <Empty title={`The recorded version has no schema ${schema}`} />
        ) : outline && kind === "routines" ? (
          <Routines outline={outline} routines={inSchema(routines, schema)} />
        ) : outline && kind === "types" ? (
          <Types connection={name} outline={outline} types={inSchema(types, schema)} />
        ) : (
          <Tables name={name} />
        )}
      </div>
    </div>
  );
}
