//go:build gpu

//nolint:gocritic // it takes the 0 == 0 in what cgo generates for a mistake
package nvidia

/*
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>

static void *open_library(const char *path, const char **found) {
	struct link_map *map;
	void *handle = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
	*found = handle && dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : dlerror();
	return handle;
}
*/
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"unsafe"
)

// Library is one of NVIDIA's shared libraries. It stays open until the process ends.
type Library struct {
	Name    string
	Version string
	Path    string

	handle unsafe.Pointer
}

// Libraries are the three that the back end needs, built for one major version of CUDA.
type Libraries struct {
	CuDNN, CuBLAS, NVRTC Library
}

// Load finds libraries that work with a driver for the given major version of CUDA.
func Load(driverMajor int) (found Libraries, err error) {
	const cudnn = "libcudnn.so.9"
	if found.CuDNN, err = openFirst("cuDNN", candidates(cudnn)); err != nil {
		return found, missing(cudnn, driverMajor, err)
	}
	// Trying another would not help: this one's parts stay loaded, and the next would use them.
	major := describeCuDNN(&found.CuDNN)
	if major < 12 || major > driverMajor {
		return found, fmt.Errorf("%s is for CUDA %d and the driver for CUDA %d; update the driver, or list the folders of matching libraries in %s",
			found.CuDNN.Path, major, driverMajor, libraryPathVariable)
	}
	cublas, nvrtc := fmt.Sprintf("libcublas.so.%d", major), fmt.Sprintf("libnvrtc.so.%d", major)
	if found.CuBLAS, err = openCuBLAS(candidatesBeside(found.CuDNN.Path, cublas)); err != nil {
		return found, missing(cublas, major, err)
	}
	if found.NVRTC, err = OpenNVRTC(candidatesBeside(found.CuDNN.Path, nvrtc)); err != nil {
		return found, missing(nvrtc, major, err)
	}
	return found, nil
}

func missing(file string, major int, cause error) error {
	packages := "nvidia-cudnn-cu12 nvidia-cublas-cu12 nvidia-cuda-nvrtc-cu12"
	if major > 12 {
		packages = "nvidia-cudnn-cu13 nvidia-cublas nvidia-cuda-nvrtc"
	}
	return fmt.Errorf("%s: %w; run \"pip install %s\", or list its folder in %s", file, cause, packages, libraryPathVariable)
}

// openFirst returns the first of the files that opens.
func openFirst(name string, files []string) (Library, error) {
	cause := errors.New("not found")
	for _, file := range files {
		library, err := open(name, file)
		if err == nil {
			return library, nil
		}
		if strings.Contains(file, "/") {
			cause = err // the file is there, so the reason matters
		}
	}
	return Library{}, cause
}

func open(name, file string) (Library, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	path := C.CString(file)
	defer C.free(unsafe.Pointer(path))
	var found *C.char
	handle := C.open_library(path, &found)
	if handle == nil {
		return Library{}, errors.New(C.GoString(found))
	}
	return Library{Name: name, Path: C.GoString(found), handle: handle}, nil
}
