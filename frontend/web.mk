# The web app and its WebAssembly module. The root Makefile includes this file
# and makes bin/frost, which embeds the app, depend on $(WEB_APP).

WEB_APP      := frontend/dist/app/index.html
WEB_PACKAGES := frontend/node_modules/.package-lock.json
WEB_WASM     := frontend/generated/masks.wasm
WEB_WASM_JS  := frontend/generated/wasm_exec.js

WEB_SOURCES      := $(shell find frontend/src frontend/samples) frontend/index.html frontend/vite.config.ts frontend/tsconfig.json
WEB_WASM_SOURCES := $(shell find wasm masks photo/resize internal/cellgrid internal/pcg64 internal/pngfile -name '*.go' ! -name '*_test.go') go.mod go.sum

.PHONY: web web-lint test-browser bench-studio

web: $(WEB_APP)

web-lint: $(WEB_PACKAGES)
	cd frontend && npm run --silent typecheck && npm run --silent lint

test-browser: bin/frost $(WEB_PACKAGES)
	cd frontend && npm run --silent test:browser

bench-studio: bin/frost $(WEB_PACKAGES)
	cd frontend && npm run --silent bench

$(WEB_APP): $(WEB_SOURCES) $(WEB_PACKAGES) $(WEB_WASM) $(WEB_WASM_JS)
	cd frontend && npm run --silent build

$(WEB_PACKAGES): frontend/package.json frontend/package-lock.json
	cd frontend && npm ci --no-audit --no-fund --ignore-scripts --loglevel=error

$(WEB_WASM): $(WEB_WASM_SOURCES)
	GOOS=js GOARCH=wasm go build -trimpath -buildvcs=false -ldflags='-s -w' -o $@ ./wasm
	@touch $@

# The loader has to come from the toolchain that built the module.
$(WEB_WASM_JS): $(WEB_WASM)
	install -m 644 "$$(go env GOROOT)/lib/wasm/wasm_exec.js" $@
