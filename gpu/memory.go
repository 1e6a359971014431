//go:build gpu

package gpu

import (
	"errors"
	"fmt"
	"unsafe"

	"gorgonia.org/cu"

	"frost/engine"
)

const floatBytes = 4

// block is one allocation on the device. Steps point to blocks, and so can be
// made before the memory is.
type block struct {
	address cu.DevicePtr
	bytes   int
}

func lackOfMemory(detail string) error {
	return fmt.Errorf("%w on the GPU: %s", engine.ErrMemory, detail)
}

func mebibytes(bytes int) int { return (bytes + 1<<20 - 1) >> 20 }

// allocate gives an empty block memory. Zero bytes leave it empty.
func (b *block) allocate(bytes int) error {
	if bytes == 0 {
		return nil
	}
	address, err := cu.MemAlloc(int64(bytes))
	if errors.Is(err, cu.OutOfMemory) {
		free, _, _ := cu.MemInfo()
		return lackOfMemory(fmt.Sprintf("%d MiB more are needed and %d MiB are free (nvidia-smi shows what holds the rest)", mebibytes(bytes), free>>20))
	}
	if err != nil {
		return fmt.Errorf("allocate memory: %w", err)
	}
	*b = block{address, bytes}
	return nil
}

func (b *block) free() error {
	address := b.address
	*b = block{}
	if address == 0 {
		return nil
	}
	return cu.MemFree(address)
}

// reserve grows the block to at least bytes, losing its contents. If that
// fails it keeps its size, so that what fitted before still does.
func (b *block) reserve(bytes int) error {
	before := b.bytes
	if bytes <= before {
		return nil
	}
	if err := b.free(); err != nil {
		return err
	}
	err := b.allocate(bytes)
	if err != nil {
		_ = b.allocate(before) // the next reserve reports it
	}
	return err
}

// upload copies from Go's memory and waits. The driver's blocking copies would
// use the default stream, which ours does not wait for.
func upload[T any](to cu.DevicePtr, from []T, stream cu.Stream) error {
	if len(from) == 0 {
		return nil
	}
	if err := cu.MemcpyHtoDAsync(to, unsafe.Pointer(&from[0]), int64(len(from))*int64(unsafe.Sizeof(from[0])), stream); err != nil {
		return err
	}
	return stream.Synchronize()
}

// download copies to the host and waits for it, and for all before it.
func download(to []float32, from cu.DevicePtr, stream cu.Stream) error {
	if len(to) > 0 {
		if err := cu.MemcpyDtoHAsync(unsafe.Pointer(&to[0]), from, int64(len(to)*floatBytes), stream); err != nil {
			return err
		}
	}
	return stream.Synchronize()
}

// tensor is a part of a block. The zero tensor is an absent operand.
type tensor struct {
	block *block
	part  *engine.Buffer
	bf16  bool
	// start is how many bytes into the part it begins.
	start int
}

// from returns the tensor that begins that many elements later.
func (t tensor) from(elements int) tensor {
	t.start += elements * elementBytes(t.bf16)
	return t
}

func elementBytes(bf16 bool) int {
	if bf16 {
		return floatBytes / 2
	}
	return floatBytes
}

func aligned(bytes int) int { return roundUp(bytes, engine.Alignment) }

func roundUp(n, multiple int) int { return ceilDiv(n, multiple) * multiple }

func ceilDiv(n, divisor int) int { return (n + divisor - 1) / divisor }

// whole returns all of a block of count elements.
func whole(b *block, count int, bf16 bool) tensor {
	return tensor{block: b, part: &engine.Buffer{Bytes: count * elementBytes(bf16)}, bf16: bf16}
}

// extend adds a part to a block that is not yet allocated, whose size is kept in *size.
func extend(b *block, size *int, bytes int) tensor {
	part := &engine.Buffer{Offset: *size, Bytes: bytes}
	*size += aligned(bytes)
	return tensor{block: b, part: part}
}

func (t tensor) exists() bool { return t.block != nil }

func (t tensor) address() cu.DevicePtr {
	if !t.exists() {
		return 0
	}
	return t.block.address + cu.DevicePtr(t.part.Offset+t.start)
}

// tagged is the tensor as a kernel's Input or Output. One whose block has no
// memory is absent.
func (t tensor) tagged() uint64 {
	if t.bf16 && t.block.address != 0 {
		return uint64(t.address()) + 1
	}
	return uint64(t.address())
}

// MemoryInUse returns the bytes that are taken on the device, by any process.
func (b *Backend) MemoryInUse() (bytes int, err error) {
	err = b.exclusively(func() error {
		free, total, err := cu.MemInfo()
		bytes = int(total - free)
		return err
	})
	return bytes, err
}
