import type { ConnectionFragment, Engine } from "../generated/graphql";
import { useSession } from "../shell/SessionGate";
import { Labelled, Options } from "../ui/Form";
import { ScheduleInput } from "./ScheduleInput";
import { tlsModes } from "./settingsOf";

export function ConnectionInputs({ engine, current }: { engine: Engine; current?: ConnectionFragment }) {
  const kept = current && "Unchanged";
  const info = useSession().engines.find((info) => info.engine === engine);
  const takes = (setting: string) => info?.settings.includes(setting);
  const isServer = !info?.file;
  return (
    <>
      {isServer && (
        <div className="pair">
          <Labelled label="Host">
            <input name="host" required defaultValue={current?.host ?? ""} placeholder="db.example.com" />
          </Labelled>
          <Labelled label="Port">
            <input
              name="port"
              type="number"
              min={1}
              max={65535}
              defaultValue={current?.port ?? ""}
              placeholder={info?.defaultPort?.toString()}
            />
          </Labelled>
        </div>
      )}
      <div className="pair">
        <Labelled label={info?.databaseTitle ?? "Database"}>
          <input name="database" required defaultValue={current?.database} />
        </Labelled>
        {isServer && (
          <Labelled label="TLS">
            <select name="tls" defaultValue={current?.tls ?? ""}>
              {!current && <option value="">Verified, except towards loopback</option>}
              <Options values={tlsModes} />
            </select>
          </Labelled>
        )}
      </div>
      {isServer && (
        <div className="pair">
          <Labelled label="User" hint={takes("token") ? "Leave it empty to sign in with a token." : undefined}>
            <input name="user" autoComplete="off" placeholder={kept} />
          </Labelled>
          <Labelled
            label={takes("token") ? "Password or token" : "Password"}
            hint={
              current
                ? "Needed again if the host, port, database, user or TLS changes."
                : "Stored encrypted, and never shown again."
            }
          >
            <input name="password" type="password" autoComplete="new-password" placeholder={kept} />
          </Labelled>
        </div>
      )}
      <div className="pair">
        <Labelled label="Owner">
          <input name="owner" defaultValue={current?.owner ?? ""} placeholder="Whom to call" />
        </Labelled>
        <ScheduleInput schedule={current && (current.pull?.schedule ?? "")} />
      </div>
      <details>
        <summary>More settings</summary>
        <div className="stack">
          <div className="pair">
            <Labelled label="Include" hint="Patterns such as sales.*, with commas between.">
              <input name="include" defaultValue={current?.include.join(", ")} placeholder="Every table" />
            </Labelled>
            <Labelled label="Exclude" hint="They win over those to include.">
              <input name="exclude" defaultValue={current?.exclude.join(", ")} />
            </Labelled>
          </div>
          <Labelled label="Aliases" hint="Other host:port names by which jobs and BI tools know this server.">
            <input name="aliases" defaultValue={current?.aliases.join(", ")} />
          </Labelled>
          {!!info?.settings.length && (
            <div className="pair">
              {takes("authDatabase") && (
                <Labelled label="Authentication database">
                  <input name="authDatabase" placeholder={kept ?? "admin"} />
                </Labelled>
              )}
              {takes("replicaSet") && (
                <Labelled label="Replica set">
                  <input name="replicaSet" placeholder={kept} />
                </Labelled>
              )}
              {takes("srv") && (
                <Labelled label="Kind of host">
                  <select name="srv">
                    {current && <option value="">Unchanged</option>}
                    <option value="false">A server</option>
                    <option value="true">An SRV name</option>
                  </select>
                </Labelled>
              )}
            </div>
          )}
          {isServer && (
            <Labelled label="CA certificate" hint="PEM text of the authority to trust in place of the system’s.">
              <textarea name="caCertificate" className="mono" rows={3} placeholder={kept} />
            </Labelled>
          )}
        </div>
      </details>
    </>
  );
}
