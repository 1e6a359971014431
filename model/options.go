package model

import (
	"fmt"
	"image"
	"strconv"
	"strings"
)

// Options are the settings of one translation. The zero value is A2B at SizeAuto.
type Options struct {
	Direction Direction
	Size      Size
	// Prompt replaces a prompted model's own. Seed, if not 0, makes it sample.
	Prompt string
	Seed   uint64
}

// Direction says which domain is translated into which.
type Direction int

// The two directions.
const (
	A2B Direction = iota
	B2A
)

// ParseDirection reads "a2b" or "b2a", in any letter case.
func ParseDirection(text string) (Direction, error) {
	for _, direction := range []Direction{A2B, B2A} {
		if strings.EqualFold(text, direction.String()) {
			return direction, nil
		}
	}
	return 0, fmt.Errorf("direction is %q; it must be a2b or b2a", text)
}

func (d Direction) String() string {
	if d == B2A {
		return "b2a"
	}
	return "a2b"
}

// MarshalText spells the direction out in JSON.
func (d Direction) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText is ParseDirection.
func (d *Direction) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDirection(string(text))
	return err
}

// Size chooses the working size, at which the network sees a picture. A
// positive value is the length of the short side in pixels.
type Size int

const (
	// SizeAuto shrinks the short side to the model's training scale. It never enlarges.
	SizeAuto Size = 0
	// SizeNative takes the pixels as they are.
	SizeNative Size = -1

	maxShortSide = 4096
)

// ParseSize reads "auto", "native" or a number of pixels.
func ParseSize(text string) (Size, error) {
	switch strings.ToLower(text) {
	case "auto":
		return SizeAuto, nil
	case "native":
		return SizeNative, nil
	}
	side, err := strconv.Atoi(text)
	if err != nil || side < 1 || side > maxShortSide {
		return 0, fmt.Errorf("size is %q; it must be auto, native or a short side from 1 to %d pixels", text, maxShortSide)
	}
	return Size(side), nil
}

// String is what ParseSize reads.
func (s Size) String() string {
	switch s {
	case SizeAuto:
		return "auto"
	case SizeNative:
		return "native"
	}
	return strconv.Itoa(int(s))
}

// of returns the working size of a picture, for a model trained at scale.
func (s Size) of(picture image.Point, scale int) image.Point {
	short := min(picture.X, picture.Y)
	side := int(s)
	switch s {
	case SizeAuto:
		side = min(short, scale)
	case SizeNative:
		side = short
	}
	return picture.Mul(side).Add(image.Pt(short/2, short/2)).Div(short)
}
