# The benchmark. Pass it flags as `make bench BENCH_FLAGS='--data horse2zebra --resume'`.
# BENCH_PYTHON names an interpreter that already has bench/requirements.txt's packages.

BENCH_VENV   := .tools/bench-venv
BENCH_READY  := $(if $(BENCH_PYTHON),,$(BENCH_VENV)/complete)
BENCH_PYTHON ?= $(BENCH_VENV)/bin/python

.PHONY: bench

bench: bin/frost $(BENCH_READY)
	@CGO_ENABLED=0 go build -buildvcs=false -o bin/bench ./bench
	@bin/bench --python $(BENCH_PYTHON) $(BENCH_FLAGS)

# OpenVINO comes without its dependencies, which are NumPy and a telemetry client.
$(BENCH_VENV)/complete: bench/requirements.txt
	python3 -m venv $(BENCH_VENV)
	$(BENCH_VENV)/bin/pip install --quiet $$(grep -v '^openvino' $<)
	$(BENCH_VENV)/bin/pip install --quiet --no-deps $$(grep '^openvino' $<)
	touch $@
