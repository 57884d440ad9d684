# PART picks benchmarks of the binary by name, as in `make bench-http PART=Discovery`.
PART ?= .
BENCH = CGO_ENABLED=0 go test -run '^$$' -timeout 1h -bench

.PHONY: bench bench-http bench-packages bench-tools

bench: ## Measure everything. Run it without -j, on a quiet machine.
	$(MAKE) bench-http
	$(MAKE) bench-packages

bench-tools:
	internal/testserver/install.sh
	internal/bench/install.sh

bench-http: build bench-tools ## Measure the binary through HTTP, beside its floors and peers.
	$(BENCH) '$(PART)' -benchtime 1x ./internal/bench -args -binary $(abspath schemagate)

bench-packages: bench-tools ## Run the packages' own benchmarks, briefly.
	$(BENCH) . -benchtime 11x ./sources/postgres
	$(BENCH) . -benchtime 11x ./sources/mysql
	$(BENCH) . -benchtime 10x ./sources/mongodb
	$(BENCH) . -benchtime 11x -tags trino ./sources/trino
	$(BENCH) . -benchtime 20x ./sources/pack
	$(BENCH) . -benchtime 15x ./internal/pull
	$(BENCH) Statements -benchtime 11x ./internal/e2e
	$(BENCH) Intake -benchtime 4000x ./internal/lineage
	$(BENCH) Graph -benchtime 5x ./internal/lineage
	$(BENCH) Import -benchtime 1x ./internal/dbt
	$(BENCH) . -benchtime 100ms ./internal/search
	$(BENCH) . -benchtime 1s ./internal/sqlflow
