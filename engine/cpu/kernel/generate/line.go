package main

import (
	"fmt"
	"slices"
)

// line is a column or a row of a tile, to be multiplied by a transform's matrix.
// The points p and −p give the matrix two rows or two columns that differ only in
// signs, and these share their terms.
type line struct {
	transform
	inputs []value
	read   func(index int) value // for an input that is nil
	known  map[string]value
}

func (t transform) line(inputs []value) *line {
	return &line{transform: t, inputs: inputs, known: map[string]value{}}
}

func (l *line) input(index int) value {
	if l.inputs[index] == nil {
		l.inputs[index] = l.read(index)
	}
	return l.inputs[index]
}

// once returns what build returned for the same key.
func (l *line) once(build func() value, key ...any) value {
	name := fmt.Sprint(key...)
	if l.known[name] == nil {
		l.known[name] = build()
	}
	return l.known[name]
}

// times returns the line's product with one row of the matrix.
func (l *line) times(row int) value {
	for first := max(row-1, 0); first <= row && first+1 < len(l.matrix); first++ {
		upper, lower := l.matrix[first], l.matrix[first+1]
		if !mirrored(upper, lower) {
			continue
		}
		even, odd := make([]float32, len(upper)), make([]float32, len(upper))
		for i, c := range upper {
			if c == lower[i] {
				even[i] = c
			} else {
				odd[i] = c
			}
		}
		if row == first {
			return l.binary(l.m.add, l.combine(even), l.combine(odd))
		}
		return l.binary(l.m.sub, l.combine(even), l.combine(odd))
	}
	return l.combine(l.matrix[row])
}

// mirrored reports whether two rows differ only in some signs.
func mirrored(a, b []float32) bool {
	return slices.EqualFunc(a, b, func(x, y float32) bool { return x == y || x == -y })
}

type term struct {
	value
	coefficient float32
}

func (l *line) terms(coefficients []float32) (terms []term) {
	for i := 0; i < len(coefficients); i++ {
		switch c := coefficients[i]; {
		case c == 0:
		case i%2 == 1 && i+1 < len(coefficients) && (coefficients[i+1] == c || coefficients[i+1] == -c):
			op, same := l.m.sub, coefficients[i+1] == c
			if same {
				op = l.m.add
			}
			terms = append(terms, term{l.once(func() value { return l.binary(op, l.input(i), l.input(i+1)) }, i, same), c})
			i++
		default:
			terms = append(terms, term{l.input(i), c})
		}
	}
	return terms
}

// combine returns Σ coefficients[i]·input i. It starts from a term that needs no product.
func (l *line) combine(coefficients []float32) value {
	return l.once(func() (sum value) {
		terms := l.terms(coefficients)
		if plain := slices.IndexFunc(terms, func(t term) bool { return t.coefficient == 1 }); plain >= 0 {
			sum = terms[plain].value
			terms = slices.Delete(terms, plain, plain+1)
		}
		for _, t := range terms {
			switch {
			case sum == nil:
				sum = l.binary(l.m.mul, t.value, l.constant(t.coefficient))
			case t.coefficient == 1:
				sum = l.binary(l.m.add, sum, t.value)
			default:
				sum = l.fma(sum, t.value, l.constant(t.coefficient))
			}
		}
		return sum
	}, coefficients)
}
