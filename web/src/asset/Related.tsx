import { useApi } from "../api/queries";
import { ChangeList } from "../connection/Changes";
import { AssetChangesDocument } from "../generated/graphql";
import { Loaded } from "../ui/Loaded";
import { Section } from "../ui/Page";

export function AssetChanges({ urn, title, first }: { urn: string; title: string; first: number }) {
  const query = useApi(
    AssetChangesDocument,
    { urn, first },
    { select: ({ asset }) => (asset && "changes" in asset ? asset.changes : []) },
  );
  return (
    <Section
      title={title}
      actions={query.data?.length === first && <span className="muted">The latest {first.toLocaleString("en")}</span>}
    >
      <Loaded query={query}>{(changes) => <ChangeList changes={changes} empty="No change is recorded" />}</Loaded>
    </Section>
  );
}
