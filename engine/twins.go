package engine

import (
	"hash/maphash"
	"reflect"
)

// PairTwins brings together steps that do the same work on different data, as a
// recipe's two directions do, so that a back end can run them at once. It costs
// the memory that running one chain after the other saves. Call it before Scratch.
func (p *Plan) PairTwins() {
	serial, likeness := p.Steps, likenesses{maphash.MakeSeed(), map[*Value]uint64{}}
	// No step moves past an update, which may change what it reads.
	type kind struct {
		likeness uint64
		updates  int
	}
	kinds, alike, updates := map[*Value]kind{}, map[kind][]*Value{}, 0
	for _, v := range serial {
		if _, ok := v.Op.(updater); ok {
			updates++
			continue
		}
		kinds[v] = kind{likeness.of(v), updates}
		alike[kinds[v]] = append(alike[kinds[v]], v)
	}

	p.Steps, p.twins = nil, map[int]bool{}
	waiting := map[*Value]bool{}
	for _, v := range serial {
		waiting[v] = true
	}
	var take func(v *Value)
	take = func(v *Value) {
		if !waiting[v] {
			return
		}
		together := []*Value{v}
		for _, other := range alike[kinds[v]] {
			if other != v && waiting[other] && len(together) == 1 {
				together = append(together, other)
			}
		}
		for _, step := range together {
			waiting[step] = false
		}
		for _, step := range together {
			p.eachOperand(step, take)
		}
		p.Steps = append(p.Steps, together...)
		p.twins[len(p.Steps)-1] = len(together) == 2
	}
	for _, v := range serial {
		take(v)
	}
	p.layOut()
}

// Twins reports whether a step and the one after it may run at once.
func (p *Plan) Twins(step int) bool { return p.twins[step+1] }

// likenesses hashes the kinds of op and the shapes that lead to each value. Values
// that hash alike are equally deep, so neither depends on the other.
type likenesses struct {
	seed  maphash.Seed
	known map[*Value]uint64
}

func (l likenesses) of(v *Value) uint64 {
	v = v.Origin()
	if sum, ok := l.known[v]; ok {
		return sum
	}
	var h maphash.Hash
	h.SetSeed(l.seed)
	maphash.WriteComparable(&h, reflect.TypeOf(v.Op))
	for _, extent := range v.Shape {
		maphash.WriteComparable(&h, extent)
	}
	for _, input := range v.Inputs {
		maphash.WriteComparable(&h, l.of(input))
	}
	l.known[v] = h.Sum64()
	return l.known[v]
}
