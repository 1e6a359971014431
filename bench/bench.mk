# The benchmark. Pass it flags as `make bench BENCH_FLAGS='--data horse2zebra --resume'`.
# BENCH_PYTHON names an interpreter that already has bench/requirements.txt's packages.

BENCH_VENV   := .tools/bench-venv
BENCH_READY  := $(if $(BENCH_PYTHON),,$(BENCH_VENV)/complete)
BENCH_PYTHON ?= $(BENCH_VENV)/bin/python

.PHONY: bench turbo-check

bench: bin/frost $(BENCH_READY)
	@CGO_ENABLED=0 go build -buildvcs=false -o bin/bench ./bench
	@bin/bench --python $(BENCH_PYTHON) $(BENCH_FLAGS)

# The full-size turbo networks against diffusers, and the tokenizer on CLIP's real vocabulary.
turbo-check: $(BENCH_READY) .tools/open-clip
	PYTHONPATH=.tools/open-clip $(BENCH_PYTHON) reference/real_vocabulary.py .tools/clip-tokenizer
	FROST_TEST_TOKENIZER=$(abspath .tools/clip-tokenizer) CGO_ENABLED=0 go test -count=1 -run TokenIds ./model/turbo
	CGO_ENABLED=0 go run ./bench --python $(BENCH_PYTHON) --rows turbo-256 --peers none --seconds 0.1 $(BENCH_FLAGS)

.tools/open-clip: | $(BENCH_READY)
	$(BENCH_PYTHON) -m pip install --quiet --no-deps --target $@ open_clip_torch==4.3.0

# OpenVINO comes without its dependencies, which are NumPy and a telemetry client.
$(BENCH_VENV)/complete: bench/requirements.txt
	python3 -m venv $(BENCH_VENV)
	$(BENCH_VENV)/bin/pip install --quiet $$(grep -v '^openvino' $<)
	$(BENCH_VENV)/bin/pip install --quiet --no-deps $$(grep '^openvino' $<)
	touch $@
