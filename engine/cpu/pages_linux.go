package cpu

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// useHugePages spares kernels that walk dozens of streams their TLB misses.
func useHugePages(memory []float32) {
	const hugePage = 2 << 20
	start := unsafe.Pointer(unsafe.SliceData(memory))
	bytes := unsafe.Slice((*byte)(start), len(memory)*floatBytes)
	if skip := int(-uintptr(start) % hugePage); len(bytes) >= skip+hugePage {
		// It is only a hint, which kernels without huge pages refuse.
		_ = unix.Madvise(bytes[skip:][:(len(bytes)-skip)/hugePage*hugePage], unix.MADV_HUGEPAGE)
	}
}
