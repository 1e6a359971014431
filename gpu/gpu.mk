# The CUDA back end. The root Makefile includes this file after frontend/web.mk, and makes
# `build` depend on $(CUDA_IF_FOUND).

CUDA_MAJOR ?= 12
CUDA_TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/frost-tools/cuda$(CUDA_MAJOR)
CUDA_WORK  := .tools/cuda$(CUDA_MAJOR)

# NVIDIA's own wheels, for the tests and for machines without a toolkit.
CUDA_WHEELS_12 := nvidia-cuda-runtime-cu12==12.9.79 nvidia-cuda-nvcc-cu12==12.9.86 nvidia-cuda-nvrtc-cu12==12.9.86 \
                  nvidia-cuda-cccl-cu12==12.9.27 nvidia-cublas-cu12==12.9.3.13 nvidia-cudnn-cu12==9.19.0.56
CUDA_WHEELS_13 := nvidia-cuda-runtime==13.2.86 nvidia-cuda-crt==13.2.86 nvidia-cuda-cccl==13.3.5.0.6 nvidia-cuda-nvrtc==13.2.86 \
                  nvidia-cublas==13.4.3.11 nvidia-cudnn-cu13==9.19.0.56
CUDA_FETCHED   := $(CUDA_TOOLS)/complete
CUDA_FETCHED_FOLDERS = $(shell echo $(CUDA_TOOLS)/nvidia/*/include)

# The first folder that has each header, under a toolkit, conda, pip or the system.
CUDA_PREFIXES ?= $(CUDA_HOME) $(CUDA_PATH) $(CONDA_PREFIX) $(VIRTUAL_ENV) /usr/local/cuda /opt/cuda /usr
CUDA_HEADERS  := cuda.h crt/host_defines.h nv/target nvrtc.h cublasLt.h cudnn_graph.h
CUDA_LAYOUTS  := include targets/*/include include/*-linux-gnu lib/python3*/site-packages/nvidia/*/include
cuda_folder    = $(patsubst %/$(1),%,$(firstword $(wildcard $(foreach p,$(CUDA_PREFIXES),$(CUDA_LAYOUTS:%=$(p)/%/$(1))))))
CUDA_FOLDERS  := $(foreach header,$(CUDA_HEADERS),$(call cuda_folder,$(header)))
CUDA_SYSTEM   := $(and $(word $(words $(CUDA_HEADERS)),$(CUDA_FOLDERS)), \
                   $(shell grep -Es 'define CUDA_VERSION 1[23][0-9]{3}' $(firstword $(CUDA_FOLDERS))/cuda.h))

CUDA_IF_FOUND := $(and $(filter Linux,$(shell uname)),$(or $(CUDA_SYSTEM),$(wildcard $(CUDA_FETCHED))),cuda)
CUDA_READY    := $(if $(CUDA_SYSTEM),,$(CUDA_FETCHED))
CUDA_INCLUDE   = $(addprefix -I,$(abspath gpu/include) $(if $(CUDA_SYSTEM),$(CUDA_FOLDERS),$(CUDA_FETCHED_FOLDERS)))
CUDA_NAMES    := $(CUDA_WORK)/stub/names.o
CUDA_STUB     := $(CUDA_WORK)/stub/libcuda.so
CUDA_ENV       = CGO_ENABLED=1 CGO_LDFLAGS='-L$(abspath $(dir $(CUDA_STUB))) -Wl,-z,lazy' \
                 CGO_CFLAGS='-O2 -Wno-deprecated-declarations $(CUDA_INCLUDE)'
CUDA_GO_FLAGS := -tags gpu,nodynamic -trimpath

.PHONY: cuda cuda-tools cuda-lint cuda-rig test-cuda cuda-memory gpu-bundle gpu-check

cuda: $(CUDA_STUB) $(WEB_APP)
	$(CUDA_ENV) go build $(CUDA_GO_FLAGS) -ldflags='-s -w' -o bin/frost-cuda ./cmd/frost

cuda-tools: $(CUDA_FETCHED)

$(CUDA_FETCHED):
	python3 -m pip install --quiet --no-deps --no-compile --no-cache-dir --upgrade --target $(CUDA_TOOLS) $(CUDA_WHEELS_$(CUDA_MAJOR))
	touch $@

# Every name in the driver, refusing to work: something to link against where there is no GPU.
$(CUDA_NAMES): gpu/include/cuda.h $(CUDA_READY)
	@mkdir -p $(@D)
	echo '#include <cuda.h>' | $(CC) -E -dD $(CUDA_INCLUDE) - | grep -oE '\bcu[A-Z][A-Za-z0-9_]+' | sort -u | \
	  sed 's/.*/__attribute__((weak)) int &(void) { return 801; }/' | $(CC) -c -fPIC -x c -o $@ -

$(CUDA_STUB): $(CUDA_NAMES)
	$(CC) -shared -Wl,-soname,libcuda.so.1 -o $@ $<

cuda-lint: $(CUDA_STUB) $(GOLANGCI_LINT)
	$(CUDA_ENV) $(GOLANGCI_LINT) run --build-tags gpu ./gpu/... ./cmd/... ./model/... ./train/... ./bench/...

# The rig: stand-in libraries that run the kernels on the host (Linux on x86-64).
RIG           := $(abspath $(CUDA_WORK)/rig)
RIG_LIBRARIES := $(addprefix $(RIG)/,libcuda.so.1 libcudnn.so.9 libcublas.so.$(CUDA_MAJOR) libnvrtc.so.$(CUDA_MAJOR))
RIG_CXX        = $(CXX) -std=c++20 -O2 -Wall -Werror -DRIG_CUDA_MAJOR=$(CUDA_MAJOR) \
                 -Igpu/include $(addprefix -isystem ,$(CUDA_FETCHED_FOLDERS))
RIG_LIBRARY    = $(RIG_CXX) -shared -fPIC -Wl,-soname,$(@F) -o $@ $(filter %.cc %.o %.so.1,$^)
RIG_FAST      := -O3 -march=native -fassociative-math -fno-signed-zeros -fno-trapping-math
RIG_CUBLASLT   = $(foreach file,$(shell echo $(CUDA_TOOLS)/nvidia/*/lib/libcublasLt.so.$(CUDA_MAJOR)),$(file) -Wl,-rpath,$(dir $(file)))
RIG_ENV        = LD_LIBRARY_PATH=$(RIG) FROST_CUDA_LIBS=$(RIG) FROST_TEST_CACHE=$(RIG)/cache \
                 RIG_CUDNN=$(CUDA_TOOLS)/nvidia/cudnn/lib/libcudnn.so.9 \
                 FROST_TEST_NVRTC=$(shell echo $(CUDA_TOOLS)/nvidia/*/lib/libnvrtc.so.$(CUDA_MAJOR))

cuda-rig: $(RIG_LIBRARIES)

$(RIG_LIBRARIES) $(RIG)/violations: $(wildcard gpu/rig/*.h) $(CUDA_FETCHED) | $(RIG)
$(RIG):
	mkdir -p $@
$(RIG)/libcuda.so.1: $(addprefix gpu/rig/,device.cc memory.cc streams.cc launch.cc) $(CUDA_NAMES)
	$(RIG_LIBRARY) -fno-semantic-interposition
$(RIG)/libcudnn.so.9: gpu/rig/cudnn.cc $(RIG)/libcuda.so.1
	$(RIG_LIBRARY) $(RIG_FAST)
$(RIG)/libcublas.so.$(CUDA_MAJOR): gpu/rig/cublas.cc $(RIG)/libcuda.so.1
	$(RIG_LIBRARY) $(RIG_FAST) $(RIG_CUBLASLT)
$(RIG)/libnvrtc.so.$(CUDA_MAJOR): gpu/rig/nvrtc.cc
	$(RIG_LIBRARY)
	cp gpu/rig/prelude.h gpu/rig/module.h $(RIG)
	rm -rf $(RIG)/cache
$(RIG)/violations: gpu/rig/violations.cc $(RIG_LIBRARIES)
	$(RIG_CXX) -o $@ $< $(RIG_LIBRARIES) $(RIG_CUBLASLT)

test-cuda: $(RIG)/violations bin/frost cuda
	$(RIG_ENV) $(RIG)/violations
	$(CUDA_ENV) $(RIG_ENV) FROST_TEST_BIN=$(abspath bin) go test $(CUDA_GO_FLAGS) -count=1 ./gpu/...
	$(CUDA_ENV) $(RIG_ENV) go test $(CUDA_GO_FLAGS) -count=1 -run OnGPU ./model/... ./train/...

# The device memory of the full-size turbo networks, which the rig lays out without computing.
cuda-memory: $(RIG_LIBRARIES) $(CUDA_STUB)
	$(CUDA_ENV) go build $(CUDA_GO_FLAGS) -o $(CUDA_WORK)/bench ./bench
	$(RIG_ENV) XDG_CACHE_HOME=$(RIG)/cache RIG_DRY=1 RIG_MEMORY_MIB=15258 $(CUDA_WORK)/bench --device cuda \
	  --rows '^turbo-' --peers none --no-check --seconds 0.001 $(BENCH_FLAGS) | cut -s -d '|' -f 2-4 | sed -E 's/[0-9.]+ m?s, //'

# Everything that gpu/check.sh needs on a machine without Go. To add a check, give it a line there,
# and its package and files here.
GPU_CHECK       := $(CUDA_WORK)/frost-gpu-check
GPU_CHECK_TESTS := ./gpu ./model ./model/cyclegan ./model/turbo ./model/vision ./train
GPU_CHECK_FILES := $(wildcard model/*/testdata train/testdata frontend/samples reference/*.py bench/peers/*.py bench/requirements.txt)
# The second archive has these, and no other program.
GPU_CHECK_PARITY := $(patsubst %,%.test,$(notdir $(filter-out ./gpu,$(GPU_CHECK_TESTS))))
GPU_CHECK_BYTES  := 40000000

# $(call pack_gpu_check,NAME,FILES TO LEAVE OUT). The long dictionary stores the embedded models once.
pack_gpu_check = tar -C $(CUDA_WORK) -c $(addprefix --exclude=,$(2)) frost-gpu-check | xz --lzma2=preset=2,dict=192MiB > bin/$(1).tar.xz && \
                 test "$$(wc -c < bin/$(1).tar.xz)" -lt $(GPU_CHECK_BYTES)

gpu-bundle: bin/frost cuda
	rm -rf $(GPU_CHECK) && mkdir -p $(GPU_CHECK)/bin $(GPU_CHECK)/gpu
	cp bin/frost bin/frost-cuda $(GPU_CHECK)/bin
	$(CUDA_ENV) go build $(CUDA_GO_FLAGS) -ldflags='-s -w' -o $(GPU_CHECK)/bin/ ./bench
	$(CUDA_ENV) go test $(CUDA_GO_FLAGS) -ldflags='-s -w' -c -o $(GPU_CHECK)/bin/ $(GPU_CHECK_TESTS)
	cp -R --parents $(GPU_CHECK_FILES) $(GPU_CHECK) && cp gpu/check.sh gpu/targets.awk $(GPU_CHECK)
	$(call pack_gpu_check,frost-gpu-check,$(GPU_CHECK_PARITY) testdata)
	$(call pack_gpu_check,frost-gpu-parity,bin/frost bin/frost-cuda bin/bench gpu.test)

gpu-check: gpu-bundle
	@if nvidia-smi -L > /dev/null 2>&1; then $(GPU_CHECK)/check.sh; else \
	  echo 'No GPU here. On one, unpack bin/frost-gpu-*.tar.xz and run frost-gpu-check/check.sh'; fi
