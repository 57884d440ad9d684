version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - misspell
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    gocognit:
      min-complexity: 30
    misspell:
      ignore-rules: [cancelled, cancelling]
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports point one way: docs/architecture.md draws the layers.
    depguard:
      rules:
        sources:
          files: ["**/sources/**", "!$test", "!**/sources/sourcetest/**"]
          deny:
            - pkg: github.com/schemagate/schemagate/internal
              desc: sources is embeddable and knows nothing of the gateway
            - pkg: github.com/99designs/gqlgen
              desc: sources knows nothing of GraphQL
        sqlflow:
          files: ["**/internal/sqlflow/**", "!$test"]
          list-mode: lax
          allow: [github.com/schemagate/schemagate/internal/sqlflow]
          deny:
            - { pkg: github.com/schemagate/schemagate/internal, desc: sqlflow knows only sources }
        gate:
          files: ["**/internal/{dbcode,gate}/**", "!$test", "!**/dbcodetest/**"]
          list-mode: lax
          allow:
            - github.com/schemagate/schemagate/internal/dbcode
            - github.com/schemagate/schemagate/internal/gate
            - github.com/schemagate/schemagate/internal/sqlflow
          deny:
            - { pkg: github.com/schemagate/schemagate/internal, desc: the gate knows only a database's structure and code }
        asset:
          files: ["**/internal/asset/**", "!$test"]
          deny:
            - pkg: github.com/schemagate/schemagate
              desc: asset imports nothing of ours
        domain:
          files:
            - "**/internal/{alert,auth,bi,catalog,check,dbt,gate,lineage,pull,search,usecase}/**"
            - "!$test"
          deny:
            - { pkg: github.com/schemagate/schemagate/internal/store, desc: the store implements the domain's interfaces }
            - { pkg: github.com/schemagate/schemagate/internal/httpapi, desc: the domain knows no transport }
            - { pkg: github.com/schemagate/schemagate/internal/cli, desc: the domain knows no transport }
            - { pkg: github.com/schemagate/schemagate/resolvers, desc: the domain knows no transport }
            - { pkg: github.com/schemagate/schemagate/graph, desc: the domain knows no transport }
        below-usecase:
          files: ["**/internal/{alert,auth,bi,budget,catalog,check,dbt,gate,lineage,pull,search}/**", "!$test"]
          deny:
            - { pkg: github.com/schemagate/schemagate/internal/usecase, desc: usecase is a layer above }
        below-pull:
          files: ["**/internal/{bi,catalog,lineage}/**", "!$test"]
          deny:
            - { pkg: github.com/schemagate/schemagate/internal/check, desc: check is a layer above }
            - { pkg: github.com/schemagate/schemagate/internal/pull, desc: pull is a layer above }
            - { pkg: github.com/schemagate/schemagate/internal/search, desc: search is a layer above }
        below-bi:
          files: ["**/internal/{catalog,lineage}/**", "!$test"]
          deny:
            - { pkg: github.com/schemagate/schemagate/internal/bi, desc: bi is a layer above }
            - { pkg: github.com/schemagate/schemagate/internal/dbt, desc: dbt is a layer above }
        below-feeds:
          files: ["**/internal/lineage/*.go", "**/internal/lineage/{identity,journal,openlineage}/**", "!$test"]
          deny:
            - { pkg: github.com/schemagate/schemagate/internal/lineage/dbsql, desc: the graph knows no feed }
            - { pkg: github.com/schemagate/schemagate/internal/lineage/events, desc: the graph knows no feed }
            - { pkg: github.com/schemagate/schemagate/internal/lineage/mappings, desc: the graph knows no feed }
            - { pkg: github.com/schemagate/schemagate/internal/lineage/producers, desc: the graph knows no feed }
        below-lineage:
          files: ["**/internal/catalog/**", "!$test"]
          deny:
            - { pkg: github.com/schemagate/schemagate/internal/lineage, desc: lineage is a layer above }
        resolvers:
          files: ["**/resolvers/**", "!$test"]
          deny:
            - { pkg: github.com/schemagate/schemagate/internal/store, desc: resolvers call the domain }
            - { pkg: github.com/schemagate/schemagate/internal/httpapi, desc: httpapi is a layer above }
            - { pkg: github.com/schemagate/schemagate/internal/cli, desc: cli is a layer above }
  exclusions:
    presets: [comments, std-error-handling]
    paths: [web/node_modules]
    rules:
      - path: _test\.go
        linters: [gocognit]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/schemagate/schemagate]
