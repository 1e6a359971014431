.DEFAULT_GOAL := build

GOLANGCI_VERSION := v2.15.0
GOLANGCI_LINT    := .tools/golangci-lint-$(GOLANGCI_VERSION)/golangci-lint
PYTHON_TOOLS     := .tools/lint-venv

include frontend/web.mk gpu/gpu.mk bench/bench.mk release/release.mk

.PHONY: build bin/frost run test test-all test-jobs bench-jobs test-wasm test-race test-arm64 lint go-lint python-lint check-generated

build: bin/frost $(CUDA_IF_FOUND)

# Go's own cache knows better than make what has changed. The tag adds HEIC and AVIF.
bin/frost: $(WEB_APP)
	CGO_ENABLED=0 go build -tags nodynamic -trimpath -ldflags='-s -w' -o $@ ./cmd/frost

run: build
	bin/frost serve

test: test-wasm
	CGO_ENABLED=0 go test -tags nodynamic ./...

test-wasm:
	GOOS=js GOARCH=wasm go test -exec "$$(go env GOROOT)/lib/wasm/go_js_wasm_exec" ./masks ./photo/resize

test-all: test test-jobs test-browser test-race test-arm64 test-cuda

# These run bin/frost, which Go's cache of results knows nothing about.
test-jobs: bin/frost
	CGO_ENABLED=0 go test -tags system -count=1 -timeout 30m ./server/systemtest

bench-jobs: bin/frost
	CGO_ENABLED=0 go test -tags system -run '^$$' -bench . -benchtime 1x ./server/systemtest

test-race:
	go test -race ./server ./model ./cmd/...
	go test -race -run 'Arena|Threads' ./engine/cpu

test-arm64:
	GOARCH=arm64 go test -exec qemu-aarch64 ./engine/cpu/kernel ./masks ./photo/resize
	GOARCH=arm64 go test -exec qemu-aarch64 -run '(Ops|Split|Random|Threads|Parity)/neon' ./engine/cpu ./train

lint: go-lint cuda-lint web-lint python-lint check-generated

go-lint: $(GOLANGCI_LINT)
	$(GOLANGCI_LINT) run --build-tags system,nodynamic ./...
	GOOS=js GOARCH=wasm $(GOLANGCI_LINT) run ./wasm
	GOOS=windows GOARCH=arm64 $(GOLANGCI_LINT) run ./...

$(GOLANGCI_LINT):
	GOBIN=$(abspath $(@D)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)

python-lint: $(PYTHON_TOOLS)/complete
	$(PYTHON_TOOLS)/bin/ruff check
	$(PYTHON_TOOLS)/bin/ruff format --check
	$(PYTHON_TOOLS)/bin/mypy

# PyTorch is here for its types, so it comes without its gigabytes of GPU libraries.
$(PYTHON_TOOLS)/complete: reference/requirements-lint.txt
	python3 -m venv $(PYTHON_TOOLS)
	$(PYTHON_TOOLS)/bin/pip install --quiet $$(grep -v '^torch' $<)
	$(PYTHON_TOOLS)/bin/pip install --quiet --no-deps $$(grep '^torch' $<)
	touch $@

check-generated:
	go generate ./...
	git diff --exit-code -- '*_amd64.*' '*_arm64.*'
