TOOL := go tool -modfile=tools/go.mod

.PHONY: generate build test lint lint-go lint-ts lint-py python cross crash soak bounds fuzz real-model real-speech bench conformance dist binaries install-test

build:
	CGO_ENABLED=0 go build -o bin/ ./cmd/toolgate

# The console's pages are templ, and the Go made from them is committed.
generate:
	$(TOOL) templ fmt internal/door/console
	$(TOOL) templ generate -path internal/door/console

# This is `go test ./...`, and ends with each skipped test and what it lacked.
test:
	$(TOOL) gotestsum --format-hide-empty-pkg -- ./...

lint: lint-go lint-ts lint-py

# With RACE=-race it compiles nothing that `go test -race` would not.
lint-go:
	go mod tidy -diff
	go -C tools mod tidy -diff
	go -C tools/dist mod tidy -diff
	$(TOOL) templ fmt -fail internal/door/console
	$(TOOL) templ generate -check -path internal/door/console
	go vet $(RACE) ./...
	go -C tools vet ./...
	go -C tools/dist vet ./...
	lint=$$($(TOOL) -n golangci-lint) && GOFLAGS="$$GOFLAGS $(RACE)" $$lint run && \
		cd tools && $$lint run && cd dist && $$lint run

lint-ts: node_modules/.package-lock.json
	npm run --silent lint
	npm run --silent typecheck

lint-py: python
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy --strict examples/python integrations/1c/tests examples/pipecat e2e/scripts/pipecat_*.py

# The linters, the clients that the tests of examples/python and examples/pipecat need, and the parser of 1C code.
python: .venv/installed

# Compiles and links the binary for the platforms that tests do not run on. It is
# not optimised, which is quicker. The tests themselves are type-checked.
cross:
	GOFLAGS="'-gcflags=all=-dwarf=false -N -l'" $(MAKE) binaries PLATFORMS='$(filter-out linux-amd64,$(PLATFORMS))'
	rm -r bin/release
	go -C tools run ./typecheck .. windows/amd64 darwin/arm64

# Kills a gateway at each step of an approval. For other rounds: make crash FLAGS='-seed 2'
crash:
	go test -C e2e -timeout 30m -run AcrossAKill -rounds 200 $(FLAGS)

# Ten minutes of verified load under faults. For another run: make soak FLAGS='-soak 1h -seed 2'
soak:
	go test -C e2e -count 1 -timeout 0 -v -run UnderEveryFault -soak 10m $(FLAGS)

# Sends input past each bound, under caps on memory and time. For a part: make bounds FLAGS='-run BoundsOfAResult'
bounds:
	go test -C e2e -count 1 -timeout 30m -v -run PastTheBounds -bounds $(FLAGS)

# Fuzzes each parser in turn, which takes two hours. For a glance: make fuzz FUZZTIME=10s
FUZZTIME ?= 5m
fuzz:
	git grep -o '^func Fuzz[A-Za-z0-9]*' -- '*_test.go' | while IFS=': ' read -r file _ target; do \
		echo "$$target"; go test -C "$$(dirname "$$file")" -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) || exit; \
	done

# Puts a few questions to a real model; see docs/real-model.md. One of:
#   make real-model GGUF=model.gguf [TEMPLATE=chat.jinja]
#   make real-model MODEL_URL=http://127.0.0.1:11434/v1 MODEL=qwen3
real-model:
	$(if $(GGUF)$(MODEL_URL),,$(error name a model: GGUF=FILE with llama-server on the PATH, or MODEL_URL=URL MODEL=NAME))
	go test -C e2e -count 1 -timeout 90m -run ARealModel -gguf '$(abspath $(GGUF))' -chat-template '$(abspath $(TEMPLATE))' \
		-model-url '$(MODEL_URL)' -model-name '$(or $(MODEL),local)'

# Holds a web call through real speech models; see docs/web-call.md.
#   make real-speech SPEECH_URL=http://127.0.0.1:8000/v1 [TRANSCRIPTION=whisper-1 SPEECH=tts-1 VOICE=alloy]
real-speech:
	$(if $(SPEECH_URL),,$(error name an OpenAI-compatible audio API: SPEECH_URL=URL))
	go test -C e2e -count 1 -timeout 30m -run RealSpeech -speech-url '$(SPEECH_URL)' \
		-transcription-model '$(or $(TRANSCRIPTION),whisper-1)' -speech-model '$(or $(SPEECH),tts-1)' -speech-voice '$(or $(VOICE),alloy)'

# For example: make bench FLAGS='-cases small,tunnel -rounds 3'
bench:
	go run ./bench $(FLAGS)

# Runs the official MCP suite, which needs Node.js 22; see docs/conformance.md.
#   make conformance [NODE=PATH] [FLAGS='-side server -scenario ping']
conformance: conformance/node_modules/.package-lock.json
	go run $(RACE) ./conformance $(FLAGS)

# A release takes its number from the commit's tag, such as v0.2.0, or else from the source.
VERSION ?= $(or $(shell git describe --tags --exact-match --match 'v[0-9]*' 2>/dev/null),$(shell sed -n 's/^var Number = "\(.*\)"/\1/p' internal/version/version.go))
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64 windows-arm64

# Everything that a release has; see docs/packages.md.
dist: binaries node_modules/.package-lock.json
	rm -rf dist
	go -C tools/dist build -o ../../bin/dist .
	bin/dist -version $(VERSION:v%=%) -binaries bin/release -out dist

binaries:
	rm -rf bin/release
	set -e; for platform in $(PLATFORMS); do \
		export CGO_ENABLED=0 GOOS=$${platform%-*} GOARCH=$${platform#*-}; \
		go build -trimpath -buildvcs=auto -ldflags '-s -w -X toolgate/internal/version.Number=$(VERSION:v%=%)' \
			-o bin/release/toolgate-$$platform$$(go env GOEXE) ./cmd/toolgate; \
	done

# Runs `go install` in a clone of the last commit, and tries what it installs.
install-test:
	go test -C e2e -count 1 -timeout 30m -run GoInstall -go-install $(FLAGS)

node_modules/.package-lock.json: package.json package-lock.json
	npm ci --no-audit --no-fund

conformance/node_modules/.package-lock.json: conformance/package.json conformance/package-lock.json
	cd conformance && npm ci --no-audit --no-fund --ignore-scripts --loglevel error

.venv/installed: tools/requirements.txt examples/python/requirements.txt
	python3 -m venv .venv
	.venv/bin/pip install --quiet --disable-pip-version-check $(addprefix --requirement ,$^)
	touch $@
