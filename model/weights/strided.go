package weights

import (
	"errors"
	"slices"
)

// storage is a flat array that tensors view. The pickle only names it; raw is
// filled in from the container afterwards.
type storage struct {
	element elementType
	raw     []byte
}

// storageView is a storage from some element on, as legacy files may refer to one.
type storageView struct {
	*storage
	offset int
}

// stridedTensor has element (i, j, ...) at offset + i*strides[0] + j*strides[1] + ...
type stridedTensor struct {
	storageView
	shape, strides []int
}

var errOutsideStorage = errors.New("reaches outside its data")

// count returns the number of elements, having checked that each lies in the
// storage. Comparing by division keeps absurd sizes from overflowing.
func (t *stridedTensor) count() (int, error) {
	available := len(t.raw) / t.element.size()
	count, room := 1, available-1-t.offset
	if t.offset < 0 || len(t.shape) != len(t.strides) {
		return 0, errOutsideStorage
	}
	for axis, n := range t.shape {
		if n == 0 {
			return 0, nil
		}
		stride := t.strides[axis]
		if n < 0 || stride < 0 || n > available/count || (n > 1 && stride > room/(n-1)) {
			return 0, errOutsideStorage
		}
		count *= n
		room -= (n - 1) * stride
	}
	if room < 0 {
		return 0, errOutsideStorage
	}
	return count, nil
}

func (t *stridedTensor) rowMajor() bool {
	stride := 1
	for axis, n := range slices.Backward(t.shape) {
		if n > 1 && t.strides[axis] != stride {
			return false
		}
		stride *= n
	}
	return true
}

func (t *stridedTensor) dense() (Stored, error) {
	count, err := t.count()
	if err != nil {
		return Stored{}, err
	}
	index, at, size := make([]int, len(t.shape)), t.offset, t.element.size()
	if count > 0 && t.rowMajor() {
		return Stored{Shape: t.shape, element: t.element, raw: t.raw[at*size:][:count*size]}, nil
	}
	data := make([]float32, count)
	for i := range data {
		data[i] = t.element.decode(t.raw[at*size:])
		for axis := len(index) - 1; axis >= 0; axis-- {
			index[axis]++
			at += t.strides[axis]
			if index[axis] < t.shape[axis] {
				break
			}
			at -= index[axis] * t.strides[axis]
			index[axis] = 0
		}
	}
	return Store(Tensor{Shape: t.shape, Data: data}), nil
}
