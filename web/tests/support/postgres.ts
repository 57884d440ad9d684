import { execFileSync, spawn } from "node:child_process";
import { chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { findProgram, freePort, printed, stop } from "./programs";

const nobody = 65534;
const isRoot = process.getuid?.() === 0;
// Where internal/testserver/install.sh puts servers.
const installed =
  process.env.SCHEMAGATE_TEST_SERVERS ??
  join(isRoot ? "/var/cache" : (process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache")), "schemagate");

export type Postgres = Awaited<ReturnType<typeof startPostgres>>;

export async function startPostgres() {
  const bin = dirname(findProgram(["initdb"], join(installed, "postgresql", "bin")));
  const cwd = mkdtempSync(join(tmpdir(), "schemagate-postgres-"));
  const password = "superuser-password";
  writeFileSync(join(cwd, "password"), password);
  // PostgreSQL refuses to run as root.
  if (isRoot) chownSync(cwd, nobody, nobody);
  const options = isRoot ? { cwd, uid: nobody, gid: nobody } : { cwd };
  execFileSync(
    join(bin, "initdb"),
    [
      "-D",
      "data",
      "-U",
      "postgres",
      "--pwfile=password",
      "-A",
      "scram-sha-256",
      "-E",
      "UTF8",
      "--locale=C",
      "--no-sync",
    ],
    options,
  );
  const port = await freePort();
  const server = spawn(
    join(bin, "postgres"),
    [
      "-D",
      "data",
      "-h",
      "127.0.0.1",
      "-p",
      String(port),
      "-k",
      "",
      "-c",
      "fsync=off",
      "-c",
      "shared_preload_libraries=pg_stat_statements",
    ],
    options,
  );
  await printed(server, /ready to accept connections/);

  const run = (database: string, input: string) => {
    execFileSync(
      join(bin, "psql"),
      ["-Xq", "-v", "ON_ERROR_STOP=1", `postgres://postgres:${password}@127.0.0.1:${port}/${database}`],
      { input, stdio: "pipe" },
    );
  };
  return {
    run,
    /** Returns the settings of a connection to it. It replaces an earlier test's of that name. */
    createDatabase(database: string, script: string) {
      run("postgres", `drop database if exists ${database} with (force); create database ${database}`);
      run(database, script);
      return { name: database, engine: "POSTGRESQL", host: "127.0.0.1", port, database, user: "postgres", password };
    },
    async stop() {
      await stop(server, "SIGQUIT");
      rmSync(cwd, { recursive: true });
    },
  };
}
