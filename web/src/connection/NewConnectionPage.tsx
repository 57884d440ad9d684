import { useState } from "react";
import { request } from "../api/client";
import {
  CreateConnectionDocument,
  DeleteConnectionDocument,
  RunPullDocument,
  TestConnectionDocument,
  type Engine,
} from "../generated/graphql";
import { paths } from "../shell/paths";
import { useSession } from "../shell/SessionGate";
import { Labelled, oneOf, Options } from "../ui/Form";
import { AddSource } from "./AddSource";
import { ConnectionInputs } from "./ConnectionInputs";
import { settingsOf } from "./settingsOf";

const servers: Engine[] = ["POSTGRESQL", "MYSQL", "SQLSERVER", "ORACLE", "MONGODB"];

export function NewConnectionPage() {
  const engines: Engine[] = useSession().operator ? [...servers, "SQLITE"] : servers;
  const [engine, setEngine] = useState<Engine>("POSTGRESQL");
  return (
    <AddSource
      title="Add a connection"
      purpose="schemagate never writes to a source, so give it an account that only reads."
      product={
        <Labelled label="Engine">
          <select value={engine} onChange={(event) => setEngine(oneOf(engines, event.target.value) ?? engine)}>
            <Options values={engines} />
          </select>
        </Labelled>
      }
      create={(name, value) => request(CreateConnectionDocument, { input: { ...settingsOf(value), name, engine } })}
      test={async (name) => (await request(TestConnectionDocument, { name })).testConnection}
      pull={(name) => request(RunPullDocument, { name })}
      remove={(name) => request(DeleteConnectionDocument, { name })}
      pathOf={paths.connection}
    >
      <ConnectionInputs engine={engine} />
    </AddSource>
  );
}
