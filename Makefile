VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
GO_BUILD_FLAGS = -ldflags '-s -w -X main.version=$(VERSION)'
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

# Tools are installed apart, so that they stay out of go.mod.
GQLGEN_VERSION = $(shell go list -m -f '{{.Version}}' github.com/99designs/gqlgen)
GQLGEN = .tools/gqlgen-$(GQLGEN_VERSION)/gqlgen
LINT_VERSION = v2.15.0
LINT = .tools/golangci-lint-$(LINT_VERSION)/golangci-lint

WEB_SOURCES = schema.graphqls $(shell find web -type f -not -path 'web/node_modules/*' -not -path 'web/dist/*' -not -path 'web/test-results/*' -not -path 'web/src/generated/*')
HAS_NODE = $(shell command -v npm)

# Only the race detector needs cgo. Leaving it off elsewhere lets every target share one build cache.
export CGO_ENABLED = $(if $(findstring -race,$(TEST_FLAGS)),1,0)

.PHONY: run build install web test test-web test-bi test-trino lint generate check-generated dist

run: build ## Serve the demo. Pass flags as ARGS='--listen 127.0.0.1:9000'.
	./schemagate serve --demo $(ARGS)

build: web ## Build ./schemagate, with the web catalog where Node is installed.
	go build $(GO_BUILD_FLAGS) -o schemagate .

install: web ## The same, into Go's bin folder.
	go install $(GO_BUILD_FLAGS) .

ifeq ($(HAS_NODE),)
web:
	@echo "Node.js is not installed: building without the web catalog."
else
web: web/dist/app/index.html
endif

web/dist/app/index.html: web/node_modules/.package-lock.json $(WEB_SOURCES)
	cd web && npm run --silent build

web/node_modules/.package-lock.json: web/package-lock.json
	cd web && npm ci

test: ## Test against real servers, installing those that are missing. TEST_FLAGS go to go test.
	internal/testserver/install.sh
	go test $(TEST_FLAGS) ./...

test-web: build ## Drive the catalog in Chromium and Firefox, and audit /graphql.
	cd web && npm test

test-bi: ## Test against a real Superset, installed once.
	internal/testserver/install.sh
	internal/testserver/install-superset.sh
	go test -tags bi -run Superset ./internal/bi/... ./internal/e2e/...

test-trino: ## Test against a real Trino, installed once.
	internal/testserver/install.sh trino
	go test -timeout 20m -tags trino -run Trino ./sources/trino/... ./internal/e2e/...

lint: $(LINT) web ## Lint and type-check all code.
	$(LINT) run --build-tags bi,trino ./...
	$(if $(HAS_NODE),cd web && npm run --silent lint)

generate: $(GQLGEN) ## Rewrite graph/ from schema.graphqls.
	$(GQLGEN) generate
	@# gqlgen has a variable named sources, which hides our package of that name and costs it its import.
	perl -pi -e 's/^var sources =/var schemaSources =/; s/\(sources\.\.\.\)/(schemaSources...)/; s|^(\t".*/)internal/catalog"$$|$$&\n$$1sources"|' graph/generated.go
	gofmt -r 'graphql.MarshalSliceConcurrently(c, n, 0, false, f) -> marshalList(c, n, f)' -w graph/generated.go

check-generated: generate
	go mod tidy -diff
	git diff --exit-code --stat -- graph

dist: web/dist/app/index.html ## Build an archive for each of PLATFORMS into dist/. Needs Node and zip.
	rm -rf dist
	@set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*}; arch=$${platform#*/}; name=schemagate-$(VERSION)-$$os-$$arch; \
		echo "dist/$$name"; mkdir -p dist/$$name; \
		GOOS=$$os GOARCH=$$arch go build -trimpath $(GO_BUILD_FLAGS) -o dist/$$name/ .; \
		cp -R README.md CHANGELOG.md schema.graphqls docs dist/$$name/; \
		if [ $$os = windows ]; then (cd dist && zip -qr $$name.zip $$name); else tar -C dist -czf dist/$$name.tar.gz $$name; fi; \
		rm -r dist/$$name; \
	done
	cd dist && shasum -a 256 * > SHA256SUMS

include internal/bench/bench.mk

$(GQLGEN):
	GOBIN=$(abspath $(@D)) go install github.com/99designs/gqlgen@$(GQLGEN_VERSION)

$(LINT):
	GOBIN=$(abspath $(@D)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
