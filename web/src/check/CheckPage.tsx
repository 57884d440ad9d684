import { useMutation } from "@tanstack/react-query";
import { useRef, useState } from "react";
import { found, request } from "../api/client";
import { CheckMigrationDocument, type SourceFragment } from "../generated/graphql";
import { useParameter } from "../shell/router";
import { useSession } from "../shell/SessionGate";
import { Labelled } from "../ui/Form";
import { Loading } from "../ui/Loaded";
import { Empty, ErrorNotice } from "../ui/Notice";
import { PageHeader, Section } from "../ui/Page";
import { ConnectionSelect, OriginChoice, WithConnections, type Origin } from "./Connections";
import { marksOf, Report } from "./Report";
import { SqlEditor, type SqlEditorHandle } from "./SqlEditor";
import "./check.css";

interface Draft {
  sql: string;
  schema: string;
  placeholders: string;
}

interface Question extends Draft {
  connection: string;
  origin: Origin;
}

// By tenant. A migration may hold a secret, so it outlives this page only in memory.
const drafts = new Map<string, Draft>();

function variablesOf(placeholders: string) {
  return placeholders.split("\n").flatMap((line, index) => {
    if (!line.trim()) return [];
    const [, name, value] = /^\s*([^=\s]+)\s*=(.*)$/.exec(line) ?? [];
    if (name === undefined || value === undefined)
      throw new Error(`line ${index + 1} of Placeholders is not name=value`);
    return { name, value: value.trim() };
  });
}

async function ask({ connection, origin, sql, schema, placeholders }: Question) {
  const data = await request(CheckMigrationDocument, {
    connection,
    policy: origin,
    files: [{ name: "migration.sql", sql }],
    schema: schema.trim() || null,
    variables: variablesOf(placeholders),
  });
  return { report: found(data.connection, "connection").checkMigration, at: new Date().toISOString() };
}

export default function CheckPage() {
  return (
    <>
      <PageHeader title="Check a migration" facts="What would it break? The SQL is never run, stored or logged." />
      <WithConnections>{(connections) => <MigrationChecker connections={connections} />}</WithConnections>
    </>
  );
}

function MigrationChecker({ connections }: { connections: SourceFragment[] }) {
  const { slug } = useSession().tenant;
  const [chosen, choose] = useParameter("connection");
  const [origin, setOrigin] = useState<Origin>("LIVE");
  const [draft, setDraft] = useState(drafts.get(slug) ?? { sql: "", schema: "", placeholders: "" });
  const editor = useRef<SqlEditorHandle>(null);
  const check = useMutation({ mutationFn: ask });

  const question: Question = { ...draft, origin, connection: chosen || (connections[0]?.name ?? "") };
  // An answer shows only beside the very question that it is for, even one that arrives late.
  const isCurrent = JSON.stringify(check.variables) === JSON.stringify(question);
  const answer = isCurrent ? check.data : undefined;
  const isPending = isCurrent && check.isPending;
  const isBlank = draft.sql.trim() === "";
  const run = () => {
    if (!isBlank && !isPending) check.mutate(question);
  };
  const edit = (part: Partial<Draft>) => {
    drafts.set(slug, { ...draft, ...part });
    setDraft({ ...draft, ...part });
  };

  return (
    <div className="columns check">
      <Section
        title="SQL"
        actions={
          <ConnectionSelect label="Connection" among={connections} value={question.connection} onChange={choose} />
        }
      >
        <SqlEditor
          ref={editor}
          value={draft.sql}
          marks={answer ? marksOf(answer.report) : []}
          onChange={(sql) => edit({ sql })}
          onSubmit={run}
        />
        <div className="row spread">
          <button className="primary" disabled={isBlank} aria-disabled={isPending} onClick={run}>
            Check
          </button>
          <OriginChoice value={origin} onChange={setOrigin} />
        </div>
        <details>
          <summary className="muted">Schema and placeholders{(draft.schema || draft.placeholders) && " (set)"}</summary>
          <div className="pair">
            <Labelled label="Schema" hint="For bare names. By default the account’s own.">
              <input value={draft.schema} onChange={(event) => edit({ schema: event.target.value })} />
            </Labelled>
            <Labelled label="Placeholders" hint="A line of name=value for each ${name} or :name.">
              <textarea
                className="mono"
                rows={2}
                value={draft.placeholders}
                onChange={(event) => edit({ placeholders: event.target.value })}
              />
            </Labelled>
          </div>
        </details>
      </Section>
      <Section title="Result">
        {!isCurrent && (
          <Empty title={isBlank ? "Paste a migration" : check.isIdle ? "Press Check" : "Changed since the last check"}>
            {isBlank || check.isIdle
              ? "It is held against the database’s views, routines, triggers and statements, and against jobs, dashboards and mappings."
              : "Press Check again."}
          </Empty>
        )}
        {isPending && <Loading />}
        {isCurrent && <ErrorNotice error={check.error} />}
        {answer && <Report {...answer} sql={draft.sql} onLine={(line) => editor.current?.showLine(line)} />}
      </Section>
    </div>
  );
}
