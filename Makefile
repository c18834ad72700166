PREFIX ?= /usr/local
# The architecture of the engine's machine, if it is not this one's.
GUEST_ARCH ?= $(shell go env GOHOSTARCH)
# The computer of `make run`. Without it: the default one, or a new one named main.
COMPUTER ?=
# Which benchmarks `make bench` runs, as a regular expression.
BENCH ?= .

export CGO_ENABLED := 0
# Property tests draw the same cases in every run; RAPID_SEED=0 draws new ones.
export RAPID_SEED ?= 1
export PATH := $(CURDIR)/.tools/bin:$(PATH):/usr/sbin:/sbin
# Tests contact no image registry unless this names one.
TEST_ENV := COMPUTER_MCP_BASE_IMAGE="$${COMPUTER_MCP_BASE_IMAGE:-bootstrap}"
BUILD := go build -trimpath -ldflags='-s -w'
CONSOLE := host/console/bundle/main.js

.PHONY: run build install deps test lint bench reference clean
.NOTPARALLEL:

## run: install what is missing, build, start a computer, and print its console URL and an MCP entry
run:
	@scripts/deps.sh run
	@$(MAKE) --no-print-directory build
	@scripts/run.sh "$(COMPUTER)"

## build: bin/computer-mcp for this machine, and bin/computer-guestagent for the engine
build:
	@scripts/deps.sh build
	@$(MAKE) --no-print-directory --silent $(CONSOLE)
	$(BUILD) -o bin/ ./host/cmd/computer-mcp
	GOOS=linux GOARCH=$(GUEST_ARCH) $(BUILD) -o bin/ ./guestagent/cmd/computer-guestagent

# Folders count as sources, so that a deleted file is noticed.
$(CONSOLE): $(shell find host/console/src) package.json package-lock.json tsconfig.json
	rm -f $(@D)/*
	npm run --silent bundle

## install: both binaries into PREFIX/bin
install: build
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install -m 0755 bin/computer-mcp bin/computer-guestagent "$(DESTDIR)$(PREFIX)/bin"

## deps: install all that run, test and lint need
deps:
	@scripts/deps.sh run test lint

## test: every test; the end-to-end packages go one at a time, since each runs desktops
test:
	@scripts/deps.sh test
	@$(MAKE) --no-print-directory build
	go test -trimpath -timeout 20m ./...
	$(TEST_ENV) go test -trimpath -count 1 -p 1 -timeout 40m ./e2e/...

## lint: Go, the host's builds for macOS and Windows, shell scripts, and JavaScript and TypeScript
lint:
	@scripts/deps.sh lint
	GOFLAGS="$$(go env GOFLAGS) -trimpath" golangci-lint run ./... ./e2e/...
	go vet -trimpath ./... ./e2e/...
	GOOS=darwin GOARCH=arm64 go build -trimpath ./host/...
	GOOS=windows GOARCH=amd64 go build -trimpath ./host/...
	shellcheck scripts/*.sh .ci/run
	npm run --silent lint

## bench: time the product beside its peers, through the interfaces that users call
bench:
	@scripts/deps.sh test bench
	$(TEST_ENV) go test -trimpath -count 1 -p 1 -timeout 60m -run '^$$' -bench '$(BENCH)' -benchtime 1x ./e2e/bench/...

## reference: rewrite docs/reference from the code
reference:
	go test -trimpath ./host/internal/reference -update

## clean: remove what make built or fetched; computers and images stay
clean:
	rm -rf bin .tools node_modules host/console/bundle/*
