import type { CodegenConfig } from "@graphql-codegen/cli";

export default {
  schema: "../schema.graphqls",
  documents: "src/**/*.graphql",
  generates: {
    "src/generated/": {
      preset: "client",
      presetConfig: { fragmentMasking: false },
      config: {
        documentMode: "string",
        enumsAsTypes: true,
        useTypeImports: true,
        strictScalars: true,
        scalars: {
          ID: "string",
          Time: "string",
          Duration: "string",
          MappedFields: "Record<string, Record<string, string[]>>",
        },
      },
    },
  },
} satisfies CodegenConfig;
