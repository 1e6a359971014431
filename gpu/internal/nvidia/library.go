//go:build gpu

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
	"path/filepath"
	"runtime"
	"strings"
	"unsafe"
)

// Library is one of NVIDIA's shared libraries. It stays open until the process ends.
type Library struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Path    string `json:"path"`

	handle unsafe.Pointer
}

// Libraries are the three that the back end needs, built for one major version of CUDA.
type Libraries struct {
	CuDNN, CuBLAS, NVRTC Library
}

// Load finds libraries that work with a driver for the given major version of CUDA.
func Load(driverMajor int) (Libraries, error) {
	var found Libraries
	major, err := found.loadCuDNN(driverMajor)
	if err != nil {
		return found, err
	}
	// Those beside cuDNN are the ones it would open for itself.
	beside := []string{filepath.Dir(found.CuDNN.Path)}
	if wheels := filepath.Join(beside[0], "../.."); filepath.Base(wheels) == "nvidia" {
		beside = append(beside, filepath.Join(wheels, "*/lib"))
	}
	candidates := func(name string) []string { return append(filesIn(beside, name), Candidates(name)...) }
	cublas, nvrtc := fmt.Sprintf("libcublas.so.%d", major), fmt.Sprintf("libnvrtc.so.%d", major)
	if found.CuBLAS, err = openFirst("cuBLAS", candidates(cublas), describeCuBLAS); err != nil {
		return found, missing(cublas, major, err)
	}
	if found.NVRTC, err = OpenNVRTC(candidates(nvrtc)); err != nil {
		return found, missing(nvrtc, major, err)
	}
	return found, nil
}

// loadCuDNN returns the major version of CUDA that the cuDNN it found is built for.
func (l *Libraries) loadCuDNN(driverMajor int) (major int, err error) {
	const name = "libcudnn.so.9"
	l.CuDNN, err = openFirst("cuDNN", Candidates(name), func(library *Library) error {
		if major = describeCuDNN(library); major < 12 || major > driverMajor {
			return fmt.Errorf("%s is for CUDA %d and the driver for CUDA %d", library.Path, major, driverMajor)
		}
		return nil
	})
	if err != nil {
		return 0, missing(name, driverMajor, err)
	}
	return major, nil
}

var errNotFound = errors.New("not found")

func missing(file string, major int, cause error) error {
	packages := "nvidia-cudnn-cu12 nvidia-cublas-cu12 nvidia-cuda-nvrtc-cu12"
	if major > 12 {
		packages = "nvidia-cudnn-cu13 nvidia-cublas nvidia-cuda-nvrtc"
	}
	return fmt.Errorf("%s: %w; run \"pip install %s\", or list its folder in %s", file, cause, packages, LibraryPathVariable)
}

// openFirst returns the first of the files that opens and that accept agrees to.
func openFirst(name string, files []string, accept func(*Library) error) (Library, error) {
	cause := errNotFound
	for _, file := range files {
		library, err := open(name, file)
		if err != nil {
			if strings.Contains(file, "/") {
				cause = err
			}
			continue
		}
		if cause = accept(&library); cause == nil {
			return library, nil
		}
		C.dlclose(library.handle)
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
