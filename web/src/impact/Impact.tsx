import { useMemo } from "react";
import { useApi } from "../api/queries";
import { AssetList } from "../asset/AssetLink";
import { fullNameOf, placeOf } from "../asset/describe";
import { ImpactDocument, type AssetRefFragment, type ProposedChangeKind } from "../generated/graphql";
import { useParameter } from "../shell/router";
import { download } from "../ui/download";
import { Choice, Filter, oneOf } from "../ui/Form";
import { Loaded } from "../ui/Loaded";
import { Empty, Notice } from "../ui/Notice";
import { Section } from "../ui/Page";
import { sentence } from "../ui/sentence";
import { count, matching } from "../ui/text";
import { AffectedTable } from "./AffectedTable";
import { changesOf, gapsOf, reasonOf, stepsOf, titleOfChange, unfollowedMeans, type Findings } from "./describe";
import { reportOn } from "./report";
import { useDirectUsers } from "./useDirectUsers";

const verbs: Record<ProposedChangeKind, string> = { DROP: "Dropped", RENAME: "Renamed", RETYPE: "Retyped" };

function exportCsv(asset: AssetRefFragment, kind: ProposedChangeKind, findings: Findings) {
  const name = `impact-${kind.toLowerCase()}-${fullNameOf(asset)}.csv`;
  download(name, "text/csv", reportOn(titleOfChange(asset, kind), findings));
}

export function Impact({ asset }: { asset: AssetRefFragment }) {
  const kinds = changesOf(asset);
  const [chosen, setKind] = useParameter("change");
  const [filter, setFilter] = useParameter("filter");
  const kind = oneOf(kinds, chosen) ?? "DROP";
  const query = useApi(ImpactDocument, { change: { urn: asset.urn, kind } }, { select: (data) => data.impact });
  const findings = query.data;
  const actions = (
    <>
      {Boolean(findings?.affected.length) && <Filter label="Filter the list" value={filter} onChange={setFilter} />}
      {kinds.length > 1 && (
        <Choice
          label="Kind of change"
          value={kind}
          onChange={setKind}
          options={kinds.map((kind) => [kind, verbs[kind]])}
        />
      )}
      <button disabled={!findings} onClick={() => findings && exportCsv(asset, kind, findings)}>
        Export CSV
      </button>
    </>
  );
  return (
    <>
      <Section
        title={`What breaks if it is ${verbs[kind].toLowerCase()}`}
        total={findings?.affected.length}
        actions={actions}
      >
        <Loaded query={query}>
          {(findings) => (
            <>
              <Gaps findings={findings} />
              {findings.affected.length > 0 ? (
                <Filtered affected={findings.affected} filter={filter} />
              ) : (
                <Unharmed
                  asset={asset}
                  kind={kind}
                  whole={gapsOf(findings).length === 0}
                  showUsers={() => setKind("")}
                />
              )}
            </>
          )}
        </Loaded>
      </Section>
      {findings && (
        <AssetList title="Code that was not followed" assets={findings.unfollowed} about={`${unfollowedMeans}.`} />
      )}
    </>
  );
}

function Gaps({ findings }: { findings: Findings }) {
  const gaps = gapsOf(findings);
  return (
    <>
      {gaps.length > 0 && (
        <Notice tone="warn" title="This list may be short">
          {gaps.map((gap) => (
            <p key={gap}>{gap}</p>
          ))}
        </Notice>
      )}
      {findings.notes.map((note) => (
        <p key={note} className="muted">
          {sentence(note)}
        </p>
      ))}
    </>
  );
}

function Filtered({ affected, filter }: Pick<Findings, "affected"> & { filter: string }) {
  const rows = useMemo(
    () =>
      matching(affected, filter, (row) => [
        ...stepsOf(row).slice(1),
        placeOf(row.asset),
        row.asset.owner,
        reasonOf(row),
        row.certain ? "certainly" : "possibly",
      ]),
    [affected, filter],
  );
  return (
    <>
      {rows.length < affected.length && (
        <p className="muted" role="status">
          The filter leaves {rows.length.toLocaleString("en")} of {affected.length.toLocaleString("en")}.
        </p>
      )}
      <AffectedTable rows={rows} />
    </>
  );
}

interface UnharmedProps {
  asset: AssetRefFragment;
  kind: ProposedChangeKind;
  whole: boolean;
  showUsers: () => void;
}

/** That nothing breaks does not mean that nothing uses it: a view follows a rename by itself. */
function Unharmed({ asset, kind, whole, showUsers }: UnharmedProps) {
  const users = useDirectUsers(kind === "DROP" ? undefined : asset).data?.users.length;
  return (
    <Empty
      title={whole ? "Nothing that is known breaks" : "Nothing was found, but this is no all-clear"}
      actions={Boolean(users) && <button onClick={showUsers}>Show what breaks if it is dropped</button>}
    >
      {users ? `It is used by ${count(users, "asset")}, which this change is not known to harm.` : undefined}
    </Empty>
  );
}
