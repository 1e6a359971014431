//go:build gpu

package gpu

import (
	"cmp"
	"fmt"
	"slices"
	"weak"

	"frost/engine"
)

// resident is a variable on the device. Each of its copies exists only once a
// program has asked for it, so a frozen weight is often held in bf16 alone.
type resident struct {
	master, rounded replica
	// version is the variable's when it last agreed with the device.
	version uint64
	// updated means that a program has written the copies since.
	updated bool
}

type replica struct {
	block
	filled bool
}

func (r *resident) copyIn(bf16 bool) *replica {
	if bf16 {
		return &r.rounded
	}
	return &r.master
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

// of returns a variable's place on the device, which is empty at first.
func (r residents) of(variable *engine.Variable) *resident {
	key := weak.Make(variable)
	if r[key] == nil {
		r[key] = &resident{}
	}
	return r[key]
}

// uploader fills the copies of variables, through buffers that it reuses.
type uploader struct {
	*Backend
	deferred []float32
	staging  block
}

// refresh fills the copies that are new, or that the host has changed. The
// host's copy falling behind the device's does not count as a change.
func (b *Backend) refresh(variables map[*engine.Variable]*resident) (err error) {
	u := uploader{Backend: b}
	for variable, held := range variables {
		if version := variable.Version(); version != held.version {
			held.version, held.updated, held.master.filled, held.rounded.filled = version, false, false, false
		}
		if err == nil && held.master.bytes > 0 && !held.master.filled {
			err = u.upload(variable, &held.master.block)
			held.master.filled = err == nil
		}
		if err == nil && held.rounded.bytes > 0 && !held.rounded.filled {
			err = u.round(variable, held)
			held.rounded.filled = err == nil
		}
	}
	if err = cmp.Or(err, u.release()); err != nil {
		return fmt.Errorf("upload a variable: %w", err)
	}
	return nil
}

func (u *uploader) upload(variable *engine.Variable, to *block) error {
	if variable.Fill == nil {
		return upload(to.address, variable.Data, u.stream)
	}
	count := variable.Shape.Len()
	u.deferred = slices.Grow(u.deferred[:0], count)[:count]
	clear(u.deferred)
	variable.Fill(u.deferred)
	return upload(to.address, u.deferred, u.stream)
}

// round fills the bf16 copy from the master, or from the host if there is none.
func (u *uploader) round(variable *engine.Variable, held *resident) error {
	source, count := &held.master.block, variable.Shape.Len()
	if source.bytes == 0 {
		source = &u.staging
		if err := cmp.Or(u.stream.Synchronize(), source.reserve(count*floatBytes)); err != nil {
			return err
		}
		if err := u.upload(variable, source); err != nil {
			return err
		}
	}
	return u.copyStep(whole(&held.rounded.block, count, true), whole(source, count, false), count).enqueue()
}

func (u *uploader) release() error {
	if u.staging.bytes == 0 {
		return nil
	}
	return cmp.Or(u.stream.Synchronize(), u.staging.free())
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
