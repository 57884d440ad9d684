import type { AssetRefFragment } from "../generated/graphql";
import type { Affected } from "../impact/describe";
import { useDirectUsers } from "../impact/useDirectUsers";
import { paths } from "../shell/paths";
import { Link } from "../shell/router";
import { DataTable } from "../ui/DataTable";
import { Gaps } from "../ui/Gaps";
import { Loaded } from "../ui/Loaded";
import { Badge } from "../ui/Notice";
import { Section } from "../ui/Page";
import { label } from "../ui/text";
import { Time } from "../ui/Time";
import { AssetLink, AssetList } from "./AssetLink";
import type { AssetOf } from "./describe";
import { firingOf, ObjectLink, scopeOf } from "./Objects";
import { asCode, Properties } from "./Properties";

/** Each table once, with the fields of it that are used. */
export function Uses({
  dependencies,
  empty,
  about,
}: {
  dependencies: AssetRefFragment[];
  empty: string;
  about?: string;
}) {
  const rows = new Map<string, { asset: AssetRefFragment; fields: AssetRefFragment[] }>();
  for (const used of dependencies) {
    const asset = used.__typename === "Field" ? used.table : used;
    if (!rows.has(asset.urn)) rows.set(asset.urn, { asset, fields: [] });
    if (used !== asset) rows.get(asset.urn)?.fields.push(used);
  }
  const fields = (row: { fields: AssetRefFragment[] }) =>
    row.fields.length > 0 && (
      <ul className="chips">
        {row.fields.map(({ urn, name }) => (
          <li key={urn}>
            <Link to={paths.asset(urn)}>
              <code>{name}</code>
            </Link>
          </li>
        ))}
      </ul>
    );
  return (
    <Section title="Uses" total={rows.size}>
      {about && rows.size > 0 && <p className="muted">{about}</p>}
      <DataTable
        bare
        label="Uses"
        rows={[...rows.values()]}
        empty={empty}
        columns={[
          { title: "Name", width: "2fr", cell: ({ asset }) => <AssetLink asset={asset} /> },
          { title: "Fields", width: "3fr", cell: fields },
        ]}
      />
    </Section>
  );
}

const unusedOf = ({ problem, dropped }: { problem: string | null; dropped: boolean }) =>
  problem || dropped ? "What it uses is not known" : "It uses no table or routine";

interface UsersProps {
  of: AssetRefFragment;
  title: string;
  empty: string;
  counts: (user: Pick<Affected, "reason">) => boolean;
}

function Users({ of, title, empty, counts }: UsersProps) {
  return (
    <Loaded query={useDirectUsers(of)}>
      {({ users, gaps }) => (
        <div className="stack">
          <AssetList title={title} assets={users.filter(counts).map(({ asset }) => asset)} empty={empty} />
          <Gaps title="There may be more" gaps={gaps} />
        </div>
      )}
    </Loaded>
  );
}

export function RoutineOverview({ routine }: { routine: AssetOf<"Routine"> }) {
  return (
    <>
      <Properties
        title="Definition"
        values={{
          Kind: label(routine.routineKind),
          Language: routine.language,
          Arguments: routine.signature === "()" ? "None" : asCode(routine.signature),
          Returns: asCode(routine.returns),
        }}
      />
      <div className="columns">
        <Uses dependencies={routine.dependencies} empty={unusedOf(routine)} />
        {!routine.dropped && (
          <Users
            of={routine}
            title="Used by"
            empty="Nothing is known to call it"
            counts={({ reason }) => reason !== "FOLLOWS"}
          />
        )}
      </div>
    </>
  );
}

function Holder({ of: { table, partition } }: { of: AssetOf<"Trigger" | "Policy"> }) {
  return (
    <>
      <AssetLink asset={table} /> {partition && <small>only on {partition}</small>}
    </>
  );
}

export function TriggerOverview({ trigger }: { trigger: AssetOf<"Trigger"> }) {
  const { routine } = trigger;
  return (
    <>
      <Properties
        title="Definition"
        values={{
          State: !trigger.enabled && <Badge tone="warn">Switched off</Badge>,
          On: <Holder of={trigger} />,
          Fires: firingOf(trigger),
          When: asCode(trigger.condition),
          Runs: routine && <ObjectLink icon="Routine" urn={routine.urn} name={routine.name + routine.signature} />,
        }}
      />
      <div className="columns">
        <Uses dependencies={trigger.dependencies} empty={unusedOf(trigger)} />
        {!trigger.dropped && (
          <Users
            of={trigger.table}
            title="Writers of its table"
            empty="Nothing is known to write its table"
            counts={({ reason }) => reason === "WRITES"}
          />
        )}
      </div>
    </>
  );
}

export function PolicyOverview({ policy }: { policy: AssetOf<"Policy"> }) {
  const idle = !policy.enabled
    ? "Switched off"
    : policy.table.rowSecurity === false && !policy.partition && "Not in force: row security is off";
  return (
    <>
      <Properties
        title="Definition"
        values={{
          State: idle && <Badge tone="warn">{idle}</Badge>,
          On: <Holder of={policy} />,
          "Holds for": scopeOf(policy),
          Kind: policy.restrictive
            ? "Restrictive: every row must pass it"
            : "Permissive: a row must pass it or another",
          Using: asCode(policy.command === "INSERT" && policy.check ? null : policy.expression),
          "With check": asCode(policy.check),
        }}
      />
      <div className="columns">
        <Uses dependencies={policy.dependencies} empty={unusedOf(policy)} />
        {!policy.dropped && (
          <Users
            of={policy.table}
            title="Users of its table"
            empty="Nothing is known to use its table"
            counts={({ reason }) => reason !== "REFERS"}
          />
        )}
      </div>
    </>
  );
}

export function StatementOverview({ statement }: { statement: AssetOf<"Statement"> }) {
  return (
    <>
      <Properties
        title="Activity"
        values={{
          Account: statement.account,
          Calls: statement.calls.toLocaleString("en"),
          "Last seen": <Time at={statement.lastSeenAt} />,
          "Its text": (
            <>
              Never kept here. The server has it under <code className="token">{statement.engineId}</code>
            </>
          ),
        }}
      />
      <Uses dependencies={statement.dependencies} empty="What it uses is not known" />
    </>
  );
}
