import type { Caller } from "./gateway";

/** Imports a dbt project of sources and exposures, each under its unique id. */
export const importDbt = (
  caller: Caller,
  connection: string,
  project: string,
  parts: Record<"sources" | "exposures", object>,
) =>
  caller.post(`/api/v1/dbt?connection=${connection}`, {
    manifest: {
      metadata: {
        dbt_schema_version: "https://schemas.getdbt.com/dbt/manifest/v12.json",
        project_name: project,
        adapter_type: "postgres",
      },
      nodes: {},
      ...parts,
    },
  });
