import { appendFileSync } from "node:fs";
import { defineConfig } from "vite";

const gateway = { target: process.env.SCHEMAGATE_URL ?? "http://127.0.0.1:8080" };

const licences = "assets/licenses.txt";
// The Eclipse Public License asks that a copy of the program says where its source is.
const sourceNotice = `
## Source code

elkjs is included unchanged, under the Eclipse Public License 2.0. Its source code is available under that licence at
https://github.com/kieler/elkjs, and that of the Eclipse Layout Kernel in it at https://github.com/eclipse/elk.
`;

export default defineConfig({
  plugins: [{ name: "source-notice", writeBundle: ({ dir }) => appendFileSync(`${dir}/${licences}`, sourceNotice) }],
  build: {
    outDir: "dist/app",
    // Some of the libraries may be passed on only with their licences.
    license: { fileName: licences },
    chunkSizeWarningLimit: 1000,
    rolldownOptions: {
      input: ["index.html", "graphiql.html"],
      // Libraries say "use client" for servers that render React, which is not done here.
      onLog: (level, log, report) => log.code === "MODULE_LEVEL_DIRECTIVE" || report(level, log),
    },
  },
  // GraphiQL's styles hold 350 kB of fonts, and the system's are used.
  css: {
    postcss: { plugins: [{ postcssPlugin: "drop-fonts", AtRule: { "font-face": (rule) => void rule.remove() } }] },
  },
  server: {
    proxy: {
      "^/graphql$": gateway,
      "^/session$": gateway,
      "^/t/[^/]+/graphiql$": { ...gateway, bypass: () => "/graphiql.html" },
    },
  },
});
