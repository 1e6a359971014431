//go:build gpu

package gpu

import (
	"cmp"
	"fmt"
	"weak"

	"frost/engine"
)

// resident is a variable's copy on the device.
type resident struct {
	master block
	// rounded is master in bf16, for weights that cuDNN multiplies.
	rounded block
	// version is the variable's when the two copies last agreed, if they ever did.
	version  uint64
	uploaded bool
	// updated means that a program has written master since.
	updated bool
}

// residents holds the copies of variables, without keeping the variables alive.
type residents map[weak.Pointer[engine.Variable]]*resident

func (r *resident) free() error { return cmp.Or(r.master.free(), r.rounded.free()) }

// freeWhere releases the copies whose variable, or nil once it is collected, matches.
func (r *residents) freeWhere(matches func(*engine.Variable) bool) (err error) {
	for variable, held := range *r {
		if matches(variable.Value()) {
			err = cmp.Or(err, held.free())
			delete(*r, variable)
		}
	}
	return err
}

func (r *residents) freeAll() error { return r.freeWhere(func(*engine.Variable) bool { return true }) }

func (r *residents) freeUnreachable() error {
	return r.freeWhere(func(variable *engine.Variable) bool { return variable == nil })
}

// residentOf returns a variable's copy, allocating it on first use.
func (b *Backend) residentOf(variable *engine.Variable) (*resident, error) {
	key := weak.Make(variable)
	if held := b.residents[key]; held != nil {
		return held, nil
	}
	held, count := &resident{}, variable.Shape.Len()
	err := held.master.allocate(count * floatBytes)
	if err == nil && b.options.BF16 && suitsCuDNN(variable.Shape) {
		err = held.rounded.allocate(count * elementBytes(true))
	}
	if err != nil {
		_ = held.free()
		return held, err
	}
	b.residents[key] = held
	return held, nil
}

// refresh uploads a variable if the host has changed it. The host's copy
// falling behind the device's does not count as a change.
func (b *Backend) refresh(variable *engine.Variable, held *resident) error {
	version := variable.Version()
	if held.uploaded && held.version == version {
		return nil
	}
	if err := upload(held.master.address, variable.Data, b.stream); err != nil {
		return fmt.Errorf("upload a variable: %w", err)
	}
	if held.rounded.bytes > 0 {
		if err := b.copyStep(whole(&held.rounded, true), whole(&held.master, false), len(variable.Data)).enqueue(); err != nil {
			return err
		}
	}
	held.version, held.uploaded, held.updated = version, true, false
	return nil
}

// Fetch brings the variables' Data up to date with what programs have written.
// A variable that was touched since then keeps the host's contents.
func (b *Backend) Fetch(variables ...*engine.Variable) error {
	return b.exclusively(func() error {
		for _, variable := range variables {
			held := b.residents[weak.Make(variable)]
			if held == nil || !held.updated || held.version != variable.Version() {
				continue
			}
			if err := download(variable.Data, held.master.address, b.stream); err != nil {
				return fmt.Errorf("download a variable: %w", err)
			}
			variable.Touch() // for other back ends
			held.version, held.updated = variable.Version(), false
		}
		return nil
	})
}
