# Installing, the release archives, and the checks of what is shipped. The root Makefile includes
# this file after gpu/gpu.mk.

PREFIX ?= /usr/local

VERSION      := $(shell awk '/^\#\# / { print $$2; exit }' CHANGELOG.md)
DIST_TARGETS ?= linux_amd64 linux_arm64 darwin_amd64 darwin_arm64 windows_amd64 windows_arm64
NOTICES      := .tools/THIRD_PARTY_NOTICES.txt
# What goes beside the programs, under the paths that the manual links to.
DOCUMENTS    := README.md CHANGELOG.md CREDITS.md LICENSE model/bundled/README.md frontend/samples/CREDITS.md \
                bench/README.md docs configs

INSTALLED   = $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))
COMPLETIONS := bash:bash-completion/completions/frost zsh:zsh/site-functions/_frost fish:fish/vendor_completions.d/frost.fish

.PHONY: install uninstall dist dist-folder check-dist check-onnx fuzz

# $(call copy_documents,FOLDER)
copy_documents = tar -cf - $(DOCUMENTS) | tar -xof - -C $(1) && cp $(NOTICES) $(1)

install: build $(NOTICES)
	install -d "$(INSTALLED)/bin" "$(INSTALLED)/share/doc/frost"
	install bin/frost $(if $(CUDA_IF_FOUND),bin/frost-cuda) "$(INSTALLED)/bin"
	$(call copy_documents,"$(INSTALLED)/share/doc/frost")
	for entry in $(COMPLETIONS); do \
	  file="$(INSTALLED)/share/$${entry#*:}"; \
	  install -d "$${file%/*}" && bin/frost completion "$${entry%:*}" > "$$file" || exit; \
	done

uninstall:
	rm -f "$(INSTALLED)/bin/frost" "$(INSTALLED)/bin/frost-cuda"
	rm -rf "$(INSTALLED)/share/doc/frost"
	for entry in $(COMPLETIONS); do rm -f "$(INSTALLED)/share/$${entry#*:}"; done

$(NOTICES): release/notices.sh release/libyuv.txt go.mod go.sum $(WEB_PACKAGES)
	@mkdir -p $(@D)
	release/notices.sh > $@.tmp && mv $@.tmp $@

dist: $(DIST_TARGETS:%=dist-%)
	cd dist && sha256sum frost_* > SHA256SUMS

dist-folder:
	rm -rf dist && mkdir dist

dist-linux_amd64: cuda

dist-%: NAME = frost_$(VERSION)_$*
dist-%: OS   = $(word 1,$(subst _, ,$*))
dist-%: dist-folder $(WEB_APP) $(NOTICES)
	mkdir dist/$(NAME)
	GOOS=$(OS) GOARCH=$(word 2,$(subst _, ,$*)) CGO_ENABLED=0 go build -tags nodynamic -trimpath -ldflags='-s -w' -o dist/$(NAME)/ ./cmd/frost
	$(if $(filter cuda,$^),cp bin/frost-cuda dist/$(NAME))
	$(call copy_documents,dist/$(NAME))
	cd dist && $(if $(filter windows,$(OS)),zip -qr $(NAME).zip,tar --owner=0 --group=0 -czf $(NAME).tar.gz) $(NAME)
	rm -r dist/$(NAME)

# After `make dist`: the Linux archive, and an install from a fresh clone, at work without a network.
check-dist:
	release/check.sh dist/frost_$(VERSION)_linux_amd64.tar.gz

# ONNX_MODELS names more models to check, such as full-size ones.
check-onnx: $(BENCH_READY)
	CGO_ENABLED=0 go test ./model -count=1 -v -run ONNXFiles -onnx-python $(if $(findstring /,$(BENCH_PYTHON)),$(abspath $(BENCH_PYTHON)),$(BENCH_PYTHON)) -onnx-models '$(ONNX_MODELS)'

FUZZ_TIME ?= 10s

fuzz:
	git grep -oE '^func Fuzz\w+' -- '*_test.go' | while IFS=: read -r file test; do \
	  CGO_ENABLED=0 go test "./$${file%/*}" -run '^$$' -fuzz "^$${test#func }$$" -fuzztime $(FUZZ_TIME) || exit; \
	done
