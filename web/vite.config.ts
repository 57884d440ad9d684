import { defineConfig } from "vite";

const gateway = { target: process.env.SCHEMAGATE_URL ?? "http://127.0.0.1:8080" };

export default defineConfig({
  build: {
    outDir: "dist/app",
    // Some of the libraries may be passed on only with their licences.
    license: { fileName: "assets/licenses.txt" },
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
