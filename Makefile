TOOL := go tool -modfile=tools/go.mod

.PHONY: build test lint lint-go lint-ts cross bench

build:
	CGO_ENABLED=0 go build -o bin/ ./cmd/toolgate

# This is `go test ./...`, and ends with each skipped test and what it lacked.
test:
	$(TOOL) gotestsum --format-hide-empty-pkg -- ./...

lint: lint-go lint-ts cross

lint-go:
	go mod tidy -diff
	go -C tools mod tidy -diff
	go vet ./...
	$(TOOL) golangci-lint run

lint-ts: node_modules/.package-lock.json
	npm run --silent lint
	npm run --silent typecheck

# Vet compiles the tests too, and links nothing.
cross:
	CGO_ENABLED=0 GOOS=windows GOARCH=amd64 go vet ./...
	CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 go vet ./...

# For example: make bench FLAGS='-cases small,tunnel -rounds 3'
bench:
	go run ./bench $(FLAGS)

node_modules/.package-lock.json: package.json package-lock.json
	npm ci --no-audit --no-fund
