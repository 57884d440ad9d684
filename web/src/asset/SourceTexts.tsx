import type { AssetFragment } from "../generated/graphql";
import { tableOf } from "./describe";

function Text({ title, text }: { title: string; text: string | null }) {
  return (
    <section aria-label={title}>
      <div className="row">
        <h2>{title}</h2>
      </div>
      {text ? <p className="prose">{text}</p> : <p className="muted">None.</p>}
    </section>
  );
}

/** What an asset's database and its producer say of it, beside what people wrote here. */
export function SourceTexts({ asset }: { asset: AssetFragment }) {
  // No database was asked about a skeleton, so its comment is a producer's.
  const isSkeleton = tableOf(asset)?.skeleton;
  const documentation =
    ("documentation" in asset && asset.documentation) || (isSkeleton && "comment" in asset && asset.comment);
  const producer = asset.__typename === "Exposure" ? "dbt" : "its producer";
  return (
    <>
      {"comment" in asset && !isSkeleton && <Text title="Comment in the source" text={asset.comment} />}
      {documentation && <Text title={`Documentation from ${producer}`} text={documentation} />}
    </>
  );
}
