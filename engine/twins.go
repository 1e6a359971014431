package engine

import (
	"cmp"
	"hash/maphash"
	"reflect"
	"slices"
)

// PairTwins brings together steps that do the same work on different data, as a
// recipe's two directions do, so that a back end can run them at once. It costs
// the memory that running one chain after the other saves. Call it before Scratch.
func (p *Plan) PairTwins() {
	serial, likeness := p.Steps, likenesses{maphash.MakeSeed(), map[*Value]uint64{}}
	pairs, updates := pairing{p, map[*Value]kind{}, map[kind][]*Value{}, map[*Value]int{}}, 0
	for _, v := range serial {
		if _, ok := v.Op.(updater); ok {
			updates++
		}
		k := kind{likeness.of(v), updates}
		pairs.waiting[v], pairs.alike[k] = k, append(pairs.alike[k], v)
	}
	p.Steps, p.twins = nil, map[int]bool{}
	for _, v := range serial {
		pairs.take(v)
	}
	p.layOut()
}

// kind is what twins share. It counts the updates before a step, as none may move past one.
type kind struct {
	likeness uint64
	updates  int
}

type pairing struct {
	*Plan
	waiting map[*Value]kind
	alike   map[kind][]*Value
	places  map[*Value]int // in Steps
}

// take adds v and a twin to the steps, after all that they need.
func (p pairing) take(v *Value) {
	k, waits := p.waiting[v]
	if !waits {
		return
	}
	delete(p.waiting, v)
	p.eachOperand(v, p.take)
	together := []*Value{v}
	if twin := p.twinOf(v, k); twin != nil {
		delete(p.waiting, twin)
		p.eachOperand(twin, p.take)
		// A chain keeps to its side, and so to the same cores.
		if together = append(together, twin); p.twins[p.latestOperand(v)] {
			slices.Reverse(together)
		}
		p.twins[len(p.Steps)+1] = true
	}
	for _, step := range together {
		p.places[step], p.Steps = len(p.Steps), append(p.Steps, step)
	}
}

// twinOf prefers a step that continues the chain beside v's.
func (p pairing) twinOf(v *Value, k kind) (first *Value) {
	own := p.latestOperand(v)
	for _, other := range p.alike[k] {
		if _, waits := p.waiting[other]; !waits {
			continue
		}
		if its := p.latestOperand(other); its != own && p.Twins(min(its, own)) && max(its, own)-min(its, own) == 1 {
			return other
		}
		first = cmp.Or(first, other)
	}
	return first
}

func (p pairing) latestOperand(v *Value) (place int) {
	p.eachOperand(v, func(operand *Value) { place = max(place, p.places[operand]) })
	return place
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
