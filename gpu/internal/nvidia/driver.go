//go:build gpu

//nolint:gocritic // it takes the 0 == 0 in what cgo generates for a mistake
package nvidia

/*
#cgo LDFLAGS: -ldl
#include <stdio.h>
#include <unistd.h>
#include <cuda.h>

// gorgonia.org/cu ends the process from its init when the driver does not
// start, with a link for a message. This runs first and names the cause.
__attribute__((constructor)) static void start_driver(void) {
	CUresult status = cuInit(0);
	const char *cause = "unknown error";
	if (status == CUDA_SUCCESS) return;
	cuGetErrorString(status, &cause);
	fprintf(stderr, "frost: the NVIDIA driver did not start: %s; check nvidia-smi and CUDA_VISIBLE_DEVICES\n",
		cause ? cause : "unknown error");
	_exit(1);
}
*/
import "C"

import (
	"fmt"
	"slices"
	"unsafe"

	"gorgonia.org/cu"
)

// driverError names a failed call. Running out of memory wraps cu.OutOfMemory.
func driverError(call string, status C.CUresult) error {
	switch status {
	case C.CUDA_SUCCESS:
		return nil
	case C.CUDA_ERROR_OUT_OF_MEMORY:
		return fmt.Errorf("%s: %w", call, cu.OutOfMemory)
	}
	var text *C.char
	C.cuGetErrorString(status, &text)
	return fmt.Errorf("%s: %s (%d)", call, C.GoString(text), int(status))
}

func rawStream(stream cu.Stream) C.CUstream { return C.CUstream(unsafe.Pointer(stream.C())) }

// AllocPinned returns page-locked host memory, which cu.MemFreeHost releases.
func AllocPinned(bytes int) (unsafe.Pointer, error) {
	var memory unsafe.Pointer
	err := driverError("cuMemHostAlloc", C.cuMemHostAlloc(&memory, C.size_t(bytes), 0))
	return memory, err
}

// Node is one operation in a graph that is being captured.
type Node struct{ handle C.CUgraphNode }

// Graph is captured work, ready to launch.
type Graph struct{ handle C.CUgraphExec }

// Capture records what enqueue puts on the stream, without running it. The mode
// is relaxed because cuDNN and cuBLAS may load kernels on the way.
func Capture(stream cu.Stream, enqueue func() error) (*Graph, error) {
	raw := rawStream(stream)
	if err := driverError("cuStreamBeginCapture", C.cuStreamBeginCapture(raw, C.CU_STREAM_CAPTURE_MODE_RELAXED)); err != nil {
		return nil, err
	}
	failure := enqueue()
	var captured C.CUgraph
	err := driverError("cuStreamEndCapture", C.cuStreamEndCapture(raw, &captured))
	if err == nil {
		defer C.cuGraphDestroy(captured)
	}
	if failure != nil {
		return nil, failure
	}
	if err != nil {
		return nil, err
	}
	var handle C.CUgraphExec
	if err := driverError("cuGraphInstantiate", C.cuGraphInstantiateWithFlags(&handle, captured, 0)); err != nil {
		return nil, err
	}
	return &Graph{handle}, nil
}

// Follow makes what is captured next wait for these nodes and no others.
func Follow(stream cu.Stream, nodes []Node) error {
	first := (*C.CUgraphNode)(unsafe.Pointer(unsafe.SliceData(nodes)))
	status := C.cuStreamUpdateCaptureDependencies(rawStream(stream), first, C.size_t(len(nodes)), C.CU_STREAM_SET_CAPTURE_DEPENDENCIES)
	return driverError("cuStreamUpdateCaptureDependencies", status)
}

// Tail returns the nodes that what is captured next would wait for.
func Tail(stream cu.Stream) ([]Node, error) {
	var (
		state C.CUstreamCaptureStatus
		first *C.CUgraphNode
		count C.size_t
	)
	if err := driverError("cuStreamGetCaptureInfo", C.cuStreamGetCaptureInfo_v2(rawStream(stream), &state, nil, nil, &first, &count)); err != nil {
		return nil, err
	}
	if state != C.CU_STREAM_CAPTURE_STATUS_ACTIVE {
		return nil, driverError("cuStreamGetCaptureInfo", C.CUDA_ERROR_STREAM_CAPTURE_INVALIDATED)
	}
	return slices.Clone(unsafe.Slice((*Node)(unsafe.Pointer(first)), count)), nil
}

// Launch enqueues the graph.
func (g *Graph) Launch(stream cu.Stream) error {
	return driverError("cuGraphLaunch", C.cuGraphLaunch(g.handle, rawStream(stream)))
}

// Close frees the graph once its launches have finished.
func (g *Graph) Close() error {
	return driverError("cuGraphExecDestroy", C.cuGraphExecDestroy(g.handle))
}
