//go:build gpu

package gpu

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"gorgonia.org/cu"

	"frost/engine"
	"frost/gpu/internal/nvidia"
)

// Backend is an engine.Backend and an engine.Tuned on one GPU. Its programs
// share one stream and one arena, and take turns.
type Backend struct {
	device  Device
	options Options
	context cu.CUContext

	mu sync.Mutex // guards what follows, and the order of work on stream
	// uploads carries the next run's inputs while stream computes.
	stream, uploads cu.Stream
	dnn             *nvidia.DNN
	blas            *nvidia.BLAS
	kernels         kernels
	choices         *choices
	arena           block
	residents       residents
	programs        map[*program]bool
	// undo lists how to release what Open acquired.
	undo   []func() error
	closed bool
}

var errClosed = errors.New("the back end is closed")

// Open starts a device that Find returned.
func Open(device Device, options Options) (*Backend, error) {
	if options.BF16 && !device.HasBF16() {
		return nil, device.explain(fmt.Errorf("%s has no bf16 arithmetic; use --precision fp32", device.Name))
	}
	// The context is never released: cuDNN and cuBLAS keep their kernels in it
	// for as long as they are loaded.
	context, err := device.handle.RetainPrimaryCtx()
	if err != nil {
		return nil, device.explain(fmt.Errorf("start the device: %w", err))
	}
	b := &Backend{device: device, options: options, context: context, residents: residents{}, programs: map[*program]bool{}}
	b.choices = loadChoices(options.Cache, device)
	if err := b.exclusively(b.start); err != nil {
		_ = b.Close()
		return nil, err
	}
	return b, nil
}

func (b *Backend) start() (err error) {
	for _, stream := range []*cu.Stream{&b.stream, &b.uploads} {
		if *stream, err = cu.MakeStream(cu.NonBlocking); err != nil {
			return fmt.Errorf("make a stream: %w", err)
		}
		b.undo = append(b.undo, stream.Destroy)
	}
	if b.blas, err = nvidia.NewBLAS(b.device.libraries.CuBLAS, b.stream); err != nil {
		return err
	}
	b.undo = append(b.undo, b.blas.Close)
	if b.dnn, err = nvidia.NewDNN(b.device.libraries.CuDNN, b.stream); err != nil {
		return err
	}
	b.undo = append(b.undo, b.dnn.Close, b.kernels.unload, b.arena.free, b.residents.freeAll)
	return b.kernels.load(b.device, b.options.Cache)
}

// onDevice calls work with the device's context, which belongs to a thread.
func (b *Backend) onDevice(work func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err := cu.SetCurrentContext(b.context)
	if err == nil {
		err = work()
	}
	return b.device.explain(err)
}

// exclusively is onDevice for work that uses the stream or the arena.
func (b *Backend) exclusively(work func() error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return errClosed
	}
	return b.onDevice(work)
}

// Describe names the device and the arithmetic in use.
func (b *Backend) Describe() engine.Description {
	return engine.Description{Device: fmt.Sprintf("cuda:%d", b.device.Ordinal), Detail: b.device.Name, Precision: b.options.Precision()}
}

// Exact returns the same device computing in fp32.
func (b *Backend) Exact() engine.Backend { return exact{b} }

// exact shares everything with its Backend but the precision and the right to close it.
type exact struct{ *Backend }

func (e exact) Compile(graphs ...*engine.Graph) (engine.Program, error) {
	return e.compile(graphs, false)
}
func (exact) Close() error { return nil }

func (e exact) Describe() engine.Description {
	description := e.Backend.Describe()
	description.Precision = Options{}.Precision()
	return description
}

// Close frees everything on the device, open programs included. What was not
// fetched is lost.
func (b *Backend) Close() error {
	err := b.exclusively(func() error {
		var failures []error
		for p := range b.programs {
			failures = append(failures, p.release())
		}
		for _, undo := range slices.Backward(b.undo) {
			failures = append(failures, undo())
		}
		b.closed = true
		return cmp.Or(failures...)
	})
	if errors.Is(err, errClosed) {
		return nil
	}
	return err
}
