package photo

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"sync"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
)

var (
	errNotBuilt = fmt.Errorf("%w: this build leaves out HEIC and AVIF; build frost with make, or with -tags nodynamic", ErrFormat)
	errStream   = errors.New("its pixels cannot be decoded")
)

// sandboxed is a decoder in WebAssembly, compiled on first use. Each file gets
// an instance of its own, which reaches no file and no output.
type sandboxed func() (program, error)

type program struct {
	runtime wazero.Runtime
	code    wazero.CompiledModule
}

func newSandboxed(gzipped *[]byte) sandboxed {
	return sync.OnceValues(func() (p program, err error) {
		unpacker, err := gzip.NewReader(bytes.NewReader(*gzipped))
		if err != nil {
			return p, errNotBuilt
		}
		module, err := io.ReadAll(unpacker)
		if err != nil {
			return p, err
		}
		p.runtime = wazero.NewRuntime(context.Background())
		wasi_snapshot_preview1.MustInstantiate(context.Background(), p.runtime)
		p.code, err = p.runtime.CompileModule(context.Background(), module)
		return p, err
	})
}

// sandbox is an instance that holds a file. After a failure its methods do nothing, and err stays.
type sandbox struct {
	module     api.Module
	file, size int
	err        error
}

// open allows the memory that a picture of the stated size can need, since its stream may state another.
func (s sandboxed) open(file []byte, size image.Point) (*sandbox, error) {
	const baseBytes, pixelBytes = 128 << 20, 64
	p, err := s()
	if err != nil {
		return nil, err
	}
	memory := &cappedMemory{most: uint64(baseBytes + 3*len(file) + pixelBytes*size.X*size.Y)}
	module, err := p.runtime.InstantiateModule(experimental.WithMemoryAllocator(context.Background(), memory), p.code, wazero.NewModuleConfig().WithName(""))
	if err != nil {
		return nil, err
	}
	instance := &sandbox{module: module, size: len(file)}
	instance.file = instance.allocate(len(file))
	copy(instance.bytes(instance.file, len(file)), file)
	return instance, nil
}

func (s *sandbox) close() { _ = s.module.Close(context.Background()) } // it holds only memory

// call takes a result of 0 for a failure. A trap's own text is a stack trace, of no use to a user.
func (s *sandbox) call(name string, arguments ...int) int {
	stack := make([]uint64, len(arguments))
	for i, argument := range arguments {
		stack[i] = uint64(argument)
	}
	if s.err != nil || s.module.ExportedFunction(name).CallWithStack(context.Background(), stack) != nil || uint32(stack[0]) == 0 {
		s.err = errStream
		return 0
	}
	return int(uint32(stack[0]))
}

func (s *sandbox) allocate(size int) int { return s.call("malloc", size) }

// decode passes the file, then the arguments, to the module's one function.
func (s *sandbox) decode(arguments ...int) {
	s.call("decode", append([]int{s.file, s.size}, arguments...)...)
}

// bytes aliases the instance's memory until the next call.
func (s *sandbox) bytes(address, size int) []byte {
	data, ok := s.module.Memory().Read(uint32(address), uint32(size))
	if !ok || s.err != nil {
		s.err = errStream
		return nil
	}
	return data
}

func (s *sandbox) number(address int) int { return littleEndian(s.bytes(address, 4)) }

// cappedMemory is an instance's memory, and its own allocator.
type cappedMemory struct {
	data []byte
	most uint64
}

func (m *cappedMemory) Allocate(_, _ uint64) experimental.LinearMemory { return m }

func (m *cappedMemory) Free() { m.data = nil }

func (m *cappedMemory) Reallocate(size uint64) []byte {
	if size > m.most {
		return nil
	}
	m.data = append(m.data, make([]byte, int(size)-len(m.data))...)
	return m.data
}
