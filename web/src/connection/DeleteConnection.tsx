import { found, request } from "../api/client";
import { useApi } from "../api/queries";
import { AssetLink } from "../asset/AssetLink";
import { kindOf } from "../asset/describe";
import { useBiSources } from "../bi/useBiSources";
import { DeleteConnectionDocument, DependentsDocument } from "../generated/graphql";
import { useSources } from "../home/useSources";
import { navigate } from "../shell/router";
import { ActionButton } from "../ui/ActionButton";
import { Loaded } from "../ui/Loaded";
import { Notice } from "../ui/Notice";
import { count } from "../ui/text";

export function DeleteConnection({ name }: { name: string }) {
  const remove = async () => {
    await request(DeleteConnectionDocument, { name });
    navigate("/");
  };
  const confirm = {
    question: `Delete ${name}?`,
    consequence: "Its history and annotations are deleted with it. The database is not touched.",
    details: <Dependents name={name} />,
  };
  return (
    <ActionButton className="push" action={remove} confirm={confirm}>
      Delete
    </ActionButton>
  );
}

function Dependents({ name }: { name: string }) {
  const query = useApi(
    DependentsDocument,
    { name },
    { select: ({ connection }) => found(connection, "connection").dependents, gcTime: 0 },
  );
  const sources = [...(useSources().data ?? []), ...(useBiSources().data ?? [])];
  const waiting = sources.filter(({ pull }) => pull?.after.includes(name));
  return (
    <>
      <Loaded query={query}>
        {({ totalCount, nodes }) =>
          totalCount === 0 ? (
            <p className="muted">No mapping, job or BI tool is known to use it.</p>
          ) : (
            <Notice tone="warn" title={`It is used by ${count(totalCount, "asset")}`}>
              <ul className="plain-list">
                {nodes.map((asset) => (
                  <li key={asset.urn}>
                    <AssetLink asset={asset} />{" "}
                    <small>{[kindOf(asset), asset.owner].filter(Boolean).join(" · ")}</small>
                  </li>
                ))}
                {totalCount > nodes.length && <li>and {(totalCount - nodes.length).toLocaleString("en")} more</li>}
              </ul>
              <p>Mappings that name it will be broken. For the others, its tables will be known only by their names.</p>
            </Notice>
          )
        }
      </Loaded>
      {waiting.length > 0 && (
        <p>The pulls of {waiting.map(({ name }) => name).join(", ")} wait for it, and will no longer wait.</p>
      )}
    </>
  );
}
