import { useApi } from "../api/queries";
import { FieldObjectsDocument } from "../generated/graphql";
import { Loaded } from "../ui/Loaded";
import { TypeParts } from "./DataType";
import type { AssetOf } from "./describe";
import { References, Referrers } from "./Keys";
import { Constraints, Indexes, Unread } from "./Objects";
import { asCode, Properties } from "./Properties";

const partTitles = { ENUM: "Labels", DOMAIN: "Base type", COMPOSITE: "Attributes" };

/** An index's key is a name or an expression, either with its order. */
const namesIn = (key: string) => [key, ...(key.match(/(?<=")[^"]+(?=")|[\p{L}\p{N}_$.]+(?![\p{L}\p{N}_$.(])/gu) ?? [])];

/** A field's own definition, and the keys, indexes and constraints that it is part of. */
export function FieldObjects({ field: { urn, name, table } }: { field: AssetOf<"Field"> }) {
  const query = useApi(FieldObjectsDocument, { urn });
  return (
    <Loaded query={query}>
      {({ asset }) => {
        if (asset?.__typename !== "Field") return null;
        const { dataType, table: objects } = asset;
        return (
          <>
            <Unread table={objects} />
            <Properties
              title="Definition"
              values={{
                "Primary key": objects.primaryKey.includes(name) && asCode(objects.primaryKey.join(", ")),
                Default: asCode(asset.default),
                "Generated as": asCode(asset.generated),
                Identity: asset.identity && "Numbered by the database",
                ...(dataType &&
                  dataType.kind !== "OTHER" && { [partTitles[dataType.kind]]: <TypeParts type={dataType} /> }),
                "Comment on its type": dataType?.comment,
              }}
            />
            <References keys={objects.foreignKeys.filter(({ fields }) => fields.includes(name))} />
            <Referrers table={table} field={name} />
            <Indexes
              indexes={objects.indexes.filter(({ keys, predicate }) =>
                [...keys, predicate ?? ""].flatMap(namesIn).includes(name),
              )}
            />
            <Constraints constraints={objects.constraints.filter(({ fields }) => fields.includes(name))} />
          </>
        );
      }}
    </Loaded>
  );
}
