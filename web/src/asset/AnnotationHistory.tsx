import { keepPreviousData, useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { hasCode, request } from "../api/client";
import { reloadAll, useApi } from "../api/queries";
import "../edit/edit.css";
import { AnnotateDocument, AnnotationHistoryDocument, type AnnotationHistoryQuery } from "../generated/graphql";
import { useSession } from "../shell/SessionGate";
import { Dialog } from "../ui/Dialog";
import { Loaded } from "../ui/Loaded";
import { Badge, ErrorNotice, Notice } from "../ui/Notice";
import { Moment } from "../ui/Time";

type Version = AnnotationHistoryQuery["annotationHistory"][number];

const [firstVersions, mostVersions] = [20, 1000];

/** A key's id tells people nothing. */
const shortName = (actor: string) => actor.replace(/^(key .*) \(\w+\)$/, "$1");

export function AnnotationHistory({ urn, name, onClose }: { urn: string; name: string; onClose: () => void }) {
  const { canEdit } = useSession();
  const [first, setFirst] = useState(firstVersions);
  const query = useApi(AnnotationHistoryDocument, { urn, first }, { gcTime: 0, placeholderData: keepPreviousData });
  const revision = query.data?.asset?.annotation?.revision ?? 0;
  const restore = useMutation({
    mutationFn: ({ description, owner, tags }: Version) =>
      request(AnnotateDocument, { urn, revision, input: { description: description ?? "", owner: owner ?? "", tags } }),
    onSettled: reloadAll,
  });
  const action = (version: Version, index: number) => {
    if (index === 0 && revision > 0) return <Badge>Current</Badge>;
    const run = () => restore.isPending || restore.mutate(version, { onSuccess: onClose });
    return (
      canEdit && (
        <button aria-disabled={restore.isPending} onClick={run}>
          Restore
        </button>
      )
    );
  };
  return (
    <Dialog title={`What was written about ${name}`} onClose={onClose}>
      {hasCode(restore.error, "CONFLICT") ? (
        <Notice tone="warn">Someone else has just saved, so nothing was restored. Their version is at the top.</Notice>
      ) : (
        <ErrorNotice error={restore.error} />
      )}
      <Loaded query={query}>
        {({ annotationHistory: versions }) =>
          versions.length === 0 ? (
            <p className="muted">Nothing yet.</p>
          ) : (
            <ol className="versions">
              {versions.map((version, index) => (
                <li key={index} className="stack tight">
                  <div className="row spread">
                    <small title={version.updatedBy ?? undefined}>
                      <Moment at={version.updatedAt} />
                      {version.updatedBy && `, by ${shortName(version.updatedBy)}`}
                    </small>
                    {action(version, index)}
                  </div>
                  <p className={version.description ? "prose" : "muted"}>{version.description ?? "No description."}</p>
                  <small>
                    Owner: {version.owner ?? "none"} · Tags: {version.tags.join(", ") || "none"}
                  </small>
                </li>
              ))}
            </ol>
          )
        }
      </Loaded>
      <div className="row end">
        {query.data?.annotationHistory.length === firstVersions && (
          <button onClick={() => setFirst(mostVersions)}>Show older ones</button>
        )}
        <button onClick={onClose}>Close</button>
      </div>
    </Dialog>
  );
}
