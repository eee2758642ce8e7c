VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
BUILD   := -trimpath -ldflags '-X github.com/laige-go/laige/internal/cli.version=$(VERSION)'

# Linters run from the module cache, so that they are not dependencies.
STATICCHECK := go run honnef.co/go/tools/cmd/staticcheck@v0.8.2
ACTIONLINT  := go run github.com/rhysd/actionlint/cmd/actionlint@v1.7.12

.PHONY: build demo test sweep next-toolchain next extra soak web race lint cross fuzz bench install dist nuget header clean

build: ## the tools and the Go examples, in bin/
	go build $(BUILD) -o bin/ ./cmd/... ./examples/...

demo: build ## play a match that desyncs, as a player with sound would, and keep its black box
	SOUND=on bin/duel run --blackbox player.lgbox

TEST_NEEDS = git cc c++ gdb clang cmake mcs rustc
# These spend much of their time checking types, which is faster if Go collects less often.
test extra lint: export GOGC = 400
test: ## uncached, because scripts use files and programs that the cache cannot see
	@for need in $(TEST_NEEDS); do command -v $$need >/dev/null || echo "SKIPPED: the tests that need $$need"; done
	go test -count=1 ./...
	go test -tags laige_norecord -run NoRecord ./replay
	go test -tags purego -short ./internal/base/fnv1a ./internal/games

sweep: TEST_NEEDS += i686-linux-gnu-gcc s390x-linux-gnu-gcc aarch64-linux-gnu-gcc qemu-s390x qemu-aarch64
sweep: ## the long runs: make test with every target, fault and timeout, the scripts under race, cross and soak
	LAIGE_SWEEP=1 $(MAKE) test TEST_NEEDS='$(TEST_NEEDS)'
	$(MAKE) race RACE_TOO=.
	$(MAKE) cross soak

NEXT_GO = go1.27.5
next-toolchain:
	GOTOOLCHAIN=$(NEXT_GO) go version
next: ## the short tests of the library, on the next release of Go
	GOTOOLCHAIN=$(NEXT_GO) go test -short ./sim/... ./replay/... ./blackbox ./internal/games ./internal/track/...

extra: ## the nested modules, whose tests need other modules
	go test -C extra -count=1 ./examples/... ./kubernetes
	go test -C extra/donburisim -count=1 .

soak: ## 20,000 verdicts on random rollback matches, in Go and in C
	go test -count=1 -v -timeout 1h ./internal/dev/soak -verdicts 20000

web: ## lint and type-check the page's script and style, and try it in Chromium; needs npm
	cd extra/page && npm ci --no-audit --no-fund && npx tsc
	mkdir -p .cache/web && cd internal/page && cp page.css ../../.cache/web && cat film.js table.js unit.js listing.js map.js plot.js clock.js page.js > ../../.cache/web/script.js
	cd .cache/web && ../../extra/page/node_modules/.bin/biome lint --error-on-warnings .
	go test -C extra -count=1 ./page

race: ## the packages that have goroutines or unsafe code, or run those that do
	GORACE=atexit_sleep_ms=0 go test -race -short $(RACE_TOO) ./sim ./replay/... ./blackbox ./detcheck ./examples/netplay ./internal/track ./internal/cli/... ./internal/check/fuzz

lint:
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "run gofmt on: $$unformatted"; exit 1; }
	go vet ./...
	go vet -tags laige_norecord ./replay/...
	go vet -tags purego ./internal/base/fnv1a
	GOOS=windows go vet ./...
	$(STATICCHECK) ./...
	go run ./cmd/laige-vet ./examples/hello ./examples/hello-fp32 ./examples/netplay ./internal/games
	$(ACTIONLINT) .github/workflows/*.yml docs/workflows/*.yml
	go mod tidy -diff
	cd extra && go vet ./... && $(STATICCHECK) ./... && go mod tidy -diff
	cd extra/donburisim && go vet . && $(STATICCHECK) . && go mod tidy -diff

cross: ## the tests on other CPUs and systems
	scripts/cross.sh

FUZZTIME ?= 1m
fuzz: ## each native fuzz target, for FUZZTIME
	go test -run '^$$' -fuzztime $(FUZZTIME) -fuzz FuzzLog ./internal/check/parsefuzz
	go test -run '^$$' -fuzztime $(FUZZTIME) -fuzz FuzzConfig ./internal/check/parsefuzz
	go test -run '^$$' -fuzztime $(FUZZTIME) -fuzz FuzzSave ./internal/check/parsefuzz
	go test -run '^$$' -fuzztime $(FUZZTIME) -fuzz FuzzBox ./internal/check/parsefuzz
	go test -run '^$$' -fuzztime $(FUZZTIME) -fuzz FuzzLoad ./internal/track
	go test -run '^$$' -fuzztime $(FUZZTIME) -fuzz FuzzReader ./internal/history/hashstream
	go test -run '^$$' -fuzztime $(FUZZTIME) -fuzz FuzzBytes ./internal/base/fnv1a

bench: ## each speed target; needs a C compiler
	go build $(BUILD) -o .cache/bench/ ./cmd/...
	go build $(BUILD) -tags purego -o .cache/bench/laige-replay-purego ./cmd/laige-replay
	$(CC) -O3 -o .cache/bench/simtick internal/dev/bench/testdata/simtick.c
	$(CC) -O2 -I include -o .cache/bench/cbox internal/dev/bench/testdata/cbox.c
	$(CC) -O2 -I include -o .cache/bench/cmarks internal/dev/bench/testdata/cmarks.c
	$(CC) -O2 -I include -o .cache/bench/units csharp/test/units.c
	go run ./internal/dev/bench .cache/bench $(TABLES)
	if command -v dotnet >/dev/null; then scripts/nuget.sh && echo "µs for 10,000 fields in C: $$(.cache/bench/units), in C#: $$(dotnet .cache/dotnet/tests/Tests.dll bench)"; fi
	go test -run '^$$' -bench Experiment ./internal/locate/golang
	go test -C extra -run '^$$' -bench . ./examples/physics

install: ## the tools, in GOBIN or ~/go/bin
	go install $(BUILD) ./cmd/...

dist: ## archives for Linux, macOS and Windows, in dist/
	go run ./internal/dev/dist '$(VERSION)' dist

nuget: ## the package for C#, in dist/, and its tests on .NET; needs dotnet
	scripts/nuget.sh $(NUGET_VERSION)

header: ## include/laige.h, from its parts
	go run ./c > include/laige.h

clean:
	rm -rf bin dist .cache a.lgrp b.lgrp
