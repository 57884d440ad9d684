import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { existsSync, realpathSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { delimiter, join } from "node:path";

export function findProgram(names: string[], ...firstFolders: string[]) {
  const folders = [...firstFolders, ...(process.env.PATH ?? "").split(delimiter)];
  const path = names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!path) throw new Error(`${names.join(" or ")} is not installed: put it on PATH`);
  return realpathSync(path);
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** Waits until a program prints what the pattern matches. */
export function printed(child: ChildProcess, pattern: RegExp) {
  return new Promise<RegExpExecArray>((resolve, reject) => {
    let output: string | undefined = "";
    const read = (chunk: Buffer) => {
      if (output === undefined) return;
      output += chunk.toString();
      const match = pattern.exec(output);
      if (!match) return;
      output = undefined;
      resolve(match);
    };
    child.stdout?.on("data", read);
    child.stderr?.on("data", read);
    child.on("error", reject).on("close", () => reject(new Error(`${child.spawnfile} ended:\n${output ?? ""}`)));
  });
}

export async function stop(child: ChildProcess, signal: NodeJS.Signals) {
  if (child.kill(signal)) await once(child, "exit");
}
