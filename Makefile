GOLANGCI_LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
GOTESTSUM := gotest.tools/gotestsum@v1.13.0
# Tests of whole processes cannot be cached: Go does not see what they build and start.
TEST := go test -count=1

.PHONY: build install demo test test-cluster servers lint console console-lint loadtest compare chaos bench

build:
	go build -o bin/holdfast ./cmd/holdfast

install:
	go install ./cmd/holdfast

demo:
	go run ./cmd/holdfast demo

test:
	$(TEST) -parallel 8 ./...

# One package at a time: each starts its own servers. These tests run in real time, so a switch that stalls can fail
# one. RERUN=1 prints such a failure and runs the test again, for up to three. A chaos run's findings always stand.
REAL := -tags real -p 1 -parallel 2 -timeout 60m
REAL_PACKAGES = $(filter-out %/chaos,$(shell go list ./esl/... ./store/... ./analytics/... ./internal/... ./cmd/... ./deploy/...))
test-cluster: servers .cache/bin/gotestsum
	$(TEST) $(REAL) -v ./internal/chaos
	.cache/bin/gotestsum --format standard-verbose --packages '$(REAL_PACKAGES)' \
		--rerun-fails=$(or $(RERUN),0) --rerun-fails-max-failures=3 --rerun-fails-run-root-test -- -count=1 $(REAL)

.cache/bin/gotestsum:
	GOBIN=$(CURDIR)/.cache/bin go install $(GOTESTSUM)

servers:
	scripts/install-servers

lint: .cache/bin/golangci-lint console-lint
	go vet -tags real,load ./...
	.cache/bin/golangci-lint run

.cache/bin/golangci-lint:
	GOBIN=$(CURDIR)/.cache/bin go install $(GOLANGCI_LINT)

# The console's bundle is committed, so only these targets need Node.js.
console: console/node_modules/.package-lock.json
	cd console && npm run -s types && npm run -s format && node build.js ../api/console/dist && node widget/build.js ../gateway/dist

console-lint: console/node_modules/.package-lock.json
	cd console && npm run -s types && npm run -s lint && node build.js ../.cache/console/dist && node widget/build.js ../.cache/widget/dist
	@diff -rq .cache/console/dist api/console/dist && diff -rq .cache/widget/dist gateway/dist || { echo "The console's bundle is out of date: run make console."; exit 1; }

console/node_modules/.package-lock.json: console/package-lock.json
	cd console && npm ci

loadtest: servers
	$(TEST) -tags real,load -timeout 30m -v ./internal/loadtest -run '$(or $(RUN),^TestLoad)'

compare: servers
	$(TEST) -tags real,load -timeout 30m -v ./internal/loadtest -run '^TestCompare'

chaos: servers
	$(TEST) -tags real,load -timeout 60m -v ./internal/chaos -run '^TestChaos$$' $(ARGS)

bench: servers
	$(TEST) -tags real,load -timeout 60m -v ./internal/bench -run '^TestBench$$' $(if $(RUNS),-runs '$(RUNS)')
