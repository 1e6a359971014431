package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

type (
	// vec is a vector register and reg a general one, each numbered from 0.
	vec int
	reg int
	// field is an offset into the kernel's argument block, as go_asm.h names it.
	field string
)

// address is base + index·scale + offset. A scale of 0 means no index.
type address struct {
	base, index   reg
	scale, offset int
}

func at(base reg, offset int) address { return address{base: base, offset: offset} }

// loadStrides loads a stride, and three times it.
func loadStrides(m machine, stride, stride3 reg, f field) {
	m.loadField(stride, f)
	m.move(stride3, stride)
	m.addReg(stride3, stride)
	m.addReg(stride3, stride)
}

// pointAtRows sets the pointers from first on that reach some rows, and moves start past those.
func pointAtRows(m machine, first, start, stride reg, rows int) {
	for row := range rows {
		if per := m.traits().rowsPerPointer; row%per == 0 {
			m.move(first+reg(row/per), start)
		}
		m.addReg(start, stride)
	}
}

// rowAddress reaches a row through those pointers.
func rowAddress(m machine, first, stride, stride3 reg, row int) address {
	per := m.traits().rowsPerPointer
	a := address{base: first + reg(row/per), index: stride, scale: row % per}
	if a.scale == 3 {
		a.index, a.scale = stride3, 1
	}
	return a
}

// traits are the facts about an instruction set that kernels are shaped by.
type traits struct {
	name, arch, narrower string
	lanes, registers     int
	// productRows is the tallest product block for each width in vectors.
	productRows []int
	// rowsPerPointer is how many rows one pointer and a stride can address.
	rowsPerPointer int
}

func (t traits) bytes() int { return t.lanes * 4 }

// machine emits instructions. Results come first in argument lists.
type machine interface {
	traits() traits
	text() *listing
	enter()
	leave()

	loadField(r reg, f field)
	storeField(f field, r reg)
	addField(r reg, f field)
	move(dst, src reg)
	addReg(r, other reg)
	addInt(r reg, n int)
	// repeatWhile decrements a counter and jumps unless it has reached zero.
	repeatWhile(counter reg, label string)
	repeatWhileField(counter field, label string)
	jumpIfFieldIs(f field, n int, label string)
	jumpIfFieldBelow(f field, n int, label string)
	jump(label string)
	// prefetch brings a line into L2.
	prefetch(r reg)

	load(v vec, a address)
	store(a address, v vec)
	broadcast(v vec, a address)
	broadcastField(v vec, f field)
	constant(v vec, value float32)

	zero(v vec)
	copy(dst, src vec)
	add(dst, a, b vec)
	sub(dst, a, b vec)
	mul(dst, a, b vec)
	div(dst, a, b vec)
	// max and min return b's NaN.
	max(dst, a, b vec)
	min(dst, a, b vec)
	sqrt(dst, a vec)
	// toExponent moves the low bits of each lane up into a float's exponent.
	toExponent(v vec)
	// fma adds a·b to sum.
	fma(sum, a, b vec)
	// whereAbove sets dst to a where x > bound. It may destroy x.
	whereAbove(dst, a, x, bound vec)
}

// masker is a machine that can move part of a vector.
type masker interface {
	// setMask chooses how many lanes the partial moves take.
	setMask(lanes field, scratch reg)
	loadPartial(v vec, a address)
	storePartial(a address, v vec)
}

// listing collects a file's assembly, constants and Go declarations.
type listing struct {
	code, declarations strings.Builder
	words              []uint32
	labels             int
}

func (l *listing) text() *listing { return l }

func (l *listing) emit(format string, args ...any) { fmt.Fprintf(&l.code, "\t"+format+"\n", args...) }

func (l *listing) newLabel(name string) string {
	l.labels++
	return fmt.Sprint(name, l.labels)
}

func (l *listing) mark(label string) string {
	fmt.Fprintf(&l.code, "%s:\n", label)
	return label
}

// here marks the start of a loop.
func (l *listing) here(name string) string { return l.mark(l.newLabel(name)) }

// word returns the symbol of a 32-bit constant.
func (l *listing) word(value float32) string {
	bits := math.Float32bits(value)
	if !slices.Contains(l.words, bits) {
		l.words = append(l.words, bits)
	}
	return fmt.Sprintf("constants<>+%d(SB)", 4*slices.Index(l.words, bits))
}

func (l *listing) assembly() string {
	var data strings.Builder
	for i, bits := range l.words {
		fmt.Fprintf(&data, "DATA constants<>+%d(SB)/4, $0x%08x\n", 4*i, bits)
	}
	if len(l.words) > 0 {
		fmt.Fprintf(&data, "GLOBL constants<>(SB), RODATA|NOPTR, $%d\n", 4*len(l.words))
	}
	return "#include \"textflag.h\"\n#include \"go_asm.h\"\n\n" + data.String() + l.code.String()
}

// function emits a kernel that takes a pointer to an argument block, and
// returns its name.
func function(m machine, name, args string, body func()) string {
	l := m.text()
	name = m.traits().name + name
	l.labels = 0
	fmt.Fprintf(&l.declarations, "\n//go:noescape\nfunc %s(args *%s)\n", name, args)
	fmt.Fprintf(&l.code, "\nTEXT ·%s(SB), NOSPLIT, $0-8\n", name)
	m.enter()
	body()
	m.leave()
	return name
}
