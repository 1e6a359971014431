//go:build gpu

//nolint:gocritic // it takes the 0 == 0 in what cgo generates for a mistake
package nvidia

/*
#include <stdlib.h>
#include <nvrtc.h>
#include "bind.h"

BIND(nvrtcResult, nvrtcVersion, (int *major, int *minor), (major, minor))
BIND(const char *, nvrtcGetErrorString, (nvrtcResult status), (status))
BIND(nvrtcResult, nvrtcCreateProgram, (nvrtcProgram *program, const char *source), (program, source, "kernels.cu", 0, NULL, NULL))
BIND(nvrtcResult, nvrtcCompileProgram, (nvrtcProgram program, int count, const char *const *options), (program, count, options))
BIND(nvrtcResult, nvrtcGetProgramLogSize, (nvrtcProgram program, size_t *size), (program, size))
BIND(nvrtcResult, nvrtcGetProgramLog, (nvrtcProgram program, char *log), (program, log))
BIND(nvrtcResult, nvrtcGetCUBINSize, (nvrtcProgram program, size_t *size), (program, size))
BIND(nvrtcResult, nvrtcGetCUBIN, (nvrtcProgram program, char *cubin), (program, cubin))
BIND(nvrtcResult, nvrtcDestroyProgram, (nvrtcProgram *program), (program))
*/
import "C"

import (
	"fmt"
	"path/filepath"
	"strings"
	"unsafe"
)

// OpenNVRTC opens the first of the files that is NVIDIA's run-time compiler.
func OpenNVRTC(files []string) (Library, error) {
	library, err := openFirst("NVRTC", files)
	if err != nil {
		return library, err
	}
	var major, minor C.int
	err = library.nvrtcError(C.call_nvrtcVersion(library.handle, &major, &minor))
	library.Version = fmt.Sprintf("%d.%d", major, minor)
	// NVRTC asks the loader for this by name, and some builds do not say to look
	// beside them. If it is elsewhere, NVRTC finds it or reports it.
	_, _ = open("", filepath.Join(filepath.Dir(library.Path), "libnvrtc-builtins.so."+library.Version))
	return library, err
}

func (l Library) nvrtcError(status C.nvrtcResult) error {
	if status == C.NVRTC_SUCCESS {
		return nil
	}
	return fmt.Errorf("NVRTC %s: %s", l.Version, C.GoString(C.call_nvrtcGetErrorString(l.handle, status)))
}

// Compile turns CUDA C++ into machine code for the architecture that the
// options name. It also returns the compiler's messages.
func Compile(nvrtc Library, source string, options []string) (cubin []byte, log string, err error) {
	texts := make([]*C.char, 0, 1+len(options))
	for _, text := range append([]string{source}, options...) {
		copied := C.CString(text)
		defer C.free(unsafe.Pointer(copied))
		texts = append(texts, copied)
	}
	var program C.nvrtcProgram
	if err := nvrtc.nvrtcError(C.call_nvrtcCreateProgram(nvrtc.handle, &program, texts[0])); err != nil {
		return nil, "", err
	}
	defer C.call_nvrtcDestroyProgram(nvrtc.handle, &program)

	err = nvrtc.nvrtcError(C.call_nvrtcCompileProgram(nvrtc.handle, program, C.int(len(options)), &texts[1]))
	log = nvrtc.programLog(program)
	if err != nil {
		return nil, log, fmt.Errorf("%w: %s", err, strings.Join(strings.Fields(log), " "))
	}
	var size C.size_t
	if err := nvrtc.nvrtcError(C.call_nvrtcGetCUBINSize(nvrtc.handle, program, &size)); err != nil {
		return nil, log, err
	}
	cubin = make([]byte, size)
	return cubin, log, nvrtc.nvrtcError(C.call_nvrtcGetCUBIN(nvrtc.handle, program, (*C.char)(unsafe.Pointer(unsafe.SliceData(cubin)))))
}

func (l Library) programLog(program C.nvrtcProgram) string {
	var size C.size_t
	C.call_nvrtcGetProgramLogSize(l.handle, program, &size)
	log := make([]C.char, size+1)
	C.call_nvrtcGetProgramLog(l.handle, program, &log[0])
	return C.GoString(&log[0])
}
