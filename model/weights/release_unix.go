//go:build unix

package weights

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// release drops the pages that hold part, and those that the kernel mapped
// along with them. Any that are wanted again come back from its cache.
func (m *mapping) release(part []byte) {
	const hugePage = 2 << 20
	if m == nil || len(part) == 0 {
		return
	}
	offset := uintptr(unsafe.Pointer(&part[0])) - uintptr(unsafe.Pointer(&m.data[0]))
	if offset >= uintptr(len(m.data)) {
		return // it was unpacked or rearranged into the heap
	}
	first, end := int(offset)&^(hugePage-1), (int(offset)+len(part))|(hugePage-1)+1
	_ = unix.Madvise(m.data[first:min(end, len(m.data))], unix.MADV_DONTNEED) // only advice
	runtime.KeepAlive(m)
}
