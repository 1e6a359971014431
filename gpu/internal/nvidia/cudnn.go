//go:build gpu

//nolint:gocritic // it takes the 0 == 0 in what cgo generates for a mistake
package nvidia

/*
#include <cudnn.h>
#include "bind.h"

typedef cudnnBackendDescriptor_t descriptor;

BIND(cudnnStatus_t, cudnnGetProperty, (libraryPropertyType property, int *value), (property, value))
BIND(size_t, cudnnGetCudartVersion, (int unused), ())
BIND(const char *, cudnnGetErrorString, (cudnnStatus_t status), (status))
BIND(void, cudnnGetLastErrorString, (char *message, size_t size), (message, size))
BIND(cudnnStatus_t, cudnnCreate, (cudnnHandle_t *handle), (handle))
BIND(cudnnStatus_t, cudnnDestroy, (cudnnHandle_t handle), (handle))
BIND(cudnnStatus_t, cudnnSetStream, (cudnnHandle_t handle, void *stream), (handle, stream))
BIND(cudnnStatus_t, cudnnBackendCreateDescriptor, (cudnnBackendDescriptorType_t kind, descriptor *made), (kind, made))
BIND(cudnnStatus_t, cudnnBackendDestroyDescriptor, (descriptor d), (d))
BIND(cudnnStatus_t, cudnnBackendFinalize, (descriptor d), (d))
BIND(cudnnStatus_t, cudnnBackendSetAttribute,
	(descriptor d, cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t kind, int64_t count, void *values),
	(d, name, kind, count, values))
BIND(cudnnStatus_t, cudnnBackendGetAttribute,
	(descriptor d, cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t kind, int64_t room, int64_t *count, void *values),
	(d, name, kind, room, count, values))
BIND(cudnnStatus_t, cudnnBackendExecute, (cudnnHandle_t handle, descriptor plan, descriptor pack), (handle, plan, pack))
*/
import "C"

import (
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"gorgonia.org/cu"
)

// describeCuDNN returns the major version of CUDA that the library is built for.
func describeCuDNN(library *Library) int {
	version := versionOf(func(property C.libraryPropertyType, value *C.int) {
		C.call_cudnnGetProperty(library.handle, property, value)
	})
	major := int(C.call_cudnnGetCudartVersion(library.handle, 0)) / 1000
	library.Version = fmt.Sprintf("%s for CUDA %d", version, major)
	return major
}

// DNN is cuDNN on one stream.
type DNN struct {
	library unsafe.Pointer
	handle  C.cudnnHandle_t
}

// NewDNN starts cuDNN on the current device.
func NewDNN(cudnn Library, stream cu.Stream) (*DNN, error) {
	d := &DNN{library: cudnn.handle}
	var handle C.cudnnHandle_t
	if err := d.check(C.call_cudnnCreate(d.library, &handle)); err != nil {
		return nil, err
	}
	d.handle = handle
	if err := d.check(C.call_cudnnSetStream(d.library, handle, unsafe.Pointer(stream.C()))); err != nil {
		_ = d.Close()
		return nil, err
	}
	return d, nil
}

// Close releases the handle.
func (d *DNN) Close() error { return d.check(C.call_cudnnDestroy(d.library, d.handle)) }

func (d *DNN) check(status C.cudnnStatus_t) error {
	switch status {
	case C.CUDNN_STATUS_SUCCESS:
		return nil
	case C.CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED:
		return fmt.Errorf("cuDNN: %w", cu.OutOfMemory)
	}
	var detail [512]C.char
	C.call_cudnnGetLastErrorString(d.library, &detail[0], C.size_t(len(detail)))
	words := strings.Fields(C.GoString(C.call_cudnnGetErrorString(d.library, status)) + " " + C.GoString(&detail[0]))
	return fmt.Errorf("cuDNN: %s", strings.Join(words, " "))
}

type descriptor = C.cudnnBackendDescriptor_t

// attribute is one named array of a descriptor.
type attribute struct {
	name   C.cudnnBackendAttributeName_t
	kind   C.cudnnBackendAttributeType_t
	count  int
	values unsafe.Pointer
}

func attributeOf[T any](name C.cudnnBackendAttributeName_t, kind C.cudnnBackendAttributeType_t, values ...T) attribute {
	return attribute{name, kind, len(values), unsafe.Pointer(unsafe.SliceData(values))}
}

func integers(name C.cudnnBackendAttributeName_t, values ...int) attribute {
	return attributeOf(name, C.CUDNN_TYPE_INT64, values...)
}

func descriptors(name C.cudnnBackendAttributeName_t, values ...descriptor) attribute {
	return attributeOf(name, C.CUDNN_TYPE_BACKEND_DESCRIPTOR, values...)
}

// scope owns descriptors, which refer to one another and so are destroyed
// together. After its first error it does nothing more.
type scope struct {
	*DNN
	owned []descriptor
	err   error
}

func (s *scope) create(kind C.cudnnBackendDescriptorType_t) descriptor {
	var made descriptor
	if s.err == nil {
		s.err = s.check(C.call_cudnnBackendCreateDescriptor(s.library, kind, &made))
	}
	if s.err == nil {
		s.owned = append(s.owned, made)
	}
	return made
}

// build returns a finalised descriptor with the given attributes.
func (s *scope) build(kind C.cudnnBackendDescriptorType_t, attributes ...attribute) descriptor {
	made := s.create(kind)
	for _, a := range attributes {
		if s.err == nil {
			s.err = s.check(C.call_cudnnBackendSetAttribute(s.library, made, a.name, a.kind, C.int64_t(a.count), a.values))
		}
	}
	if s.err == nil {
		s.err = s.check(C.call_cudnnBackendFinalize(s.library, made))
	}
	return made
}

// read fills the attribute's values, and returns how many the descriptor gave.
func (s *scope) read(from descriptor, a attribute) int {
	var count C.int64_t
	if s.err == nil {
		s.err = s.check(C.call_cudnnBackendGetAttribute(s.library, from, a.name, a.kind, C.int64_t(a.count), &count, a.values))
	}
	return int(count)
}

func (s *scope) execute(plan, pack descriptor) {
	if s.err == nil {
		s.err = s.check(C.call_cudnnBackendExecute(s.library, s.handle, plan, pack))
	}
}

func (s *scope) destroy() {
	for _, owned := range slices.Backward(s.owned) {
		C.call_cudnnBackendDestroyDescriptor(s.library, owned)
	}
	s.owned = nil
}
