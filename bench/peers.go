package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"frost/bench/workload"
)

const (
	frost = "frost"
	// torchEager is the engine whose results the others are compared with.
	torchEager  = "torch-nchw"
	onnxRuntime = "onnxruntime"
	openVINO    = "openvino"
	numPy       = "numpy"
)

// peer is an engine of bench/peers.
type peer struct {
	name, heading string
	kinds         []workload.Kind
}

var allPeers = []peer{
	{torchEager, "PyTorch NCHW", []workload.Kind{workload.Forward, workload.Training, workload.TurboForward, workload.TurboTraining, workload.Scoring}},
	{"torch-nhwc", "PyTorch NHWC", []workload.Kind{workload.Forward, workload.Training, workload.TurboForward, workload.TurboTraining, workload.Translate, workload.Scoring}},
	{"torch-compile", "torch.compile", []workload.Kind{workload.Forward, workload.Training, workload.TurboForward, workload.TurboTraining}},
	{onnxRuntime, "ONNX Runtime", []workload.Kind{workload.Forward}},
	{openVINO, "OpenVINO", []workload.Kind{workload.Forward}},
	{numPy, "NumPy", []workload.Kind{workload.Masks, workload.MasksCommand}},
}

func peerNames() string {
	var names []string
	for _, p := range allPeers {
		names = append(names, p.name)
	}
	return strings.Join(names, ", ")
}

func selectPeers(pattern string) ([]peer, error) {
	expression, err := regexp.Compile(pattern)
	if err != nil {
		return nil, fmt.Errorf("--peers: %w", err)
	}
	peers := slices.DeleteFunc(slices.Clone(allPeers), func(p peer) bool { return !expression.MatchString(p.name) })
	if len(peers) == 0 && pattern != "none" {
		return nil, fmt.Errorf("--peers %q matches none of %s", pattern, peerNames())
	}
	return peers, nil
}

// obstacle says why an engine cannot do a job like for like, if it cannot.
func obstacle(job workload.Job) string {
	switch {
	case job.Device != "cpu" && (job.Engine == onnxRuntime || job.Engine == openVINO):
		return "CPU only"
	case job.Device == "cpu" && job.Engine == "torch-compile" && job.Base != "":
		return "run on a GPU only"
	case job.Engine == onnxRuntime && job.Precision == auto:
		return "has no bf16"
	case job.Engine == onnxRuntime && job.Kernels == avx2:
		return "cannot be held to AVX2"
	}
	return ""
}

// allocator has malloc keep freed memory, on huge pages. By default it returns
// each large tensor to the kernel, and the next one pays for the page faults.
const allocator = "glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=68719476736:glibc.malloc.hugetlb=1"

// peerEnvironment holds what has to be set before a peer's libraries load.
func (o options) peerEnvironment(job workload.Job) ([]string, error) {
	compiled, err := filepath.Abs(filepath.Join(o.dir, "inductor"+job.Kernels))
	threads := strconv.Itoa(job.Threads)
	if job.Kind == workload.MasksCommand {
		threads = "1" // in each process of a pool
	}
	environment := []string{
		"PYTHONPATH=reference", "GLIBC_TUNABLES=" + allocator, "TORCHINDUCTOR_CACHE_DIR=" + compiled,
		"OMP_NUM_THREADS=" + threads, "MKL_NUM_THREADS=" + threads, "OPENBLAS_NUM_THREADS=" + threads,
	}
	if job.Kernels == avx2 {
		environment = append(environment, "ONEDNN_MAX_CPU_ISA=AVX2", "OV_CPU_MAX_ISA=AVX2", "ATEN_CPU_CAPABILITY=avx2", "MKL_ENABLE_INSTRUCTIONS=AVX2")
	}
	// The caller's own settings come last, and so win.
	return append(environment, os.Environ()...), err
}
