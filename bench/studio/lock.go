package main

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"frost/model/blend"
	"frost/photo"
	"frost/photo/resize"
)

const workingSide = 256

// measureLock pairs a.jpg with a.png, or with the a_fake.png of CycleGAN's own test script.
func measureLock(inputs, outputs string) error {
	inputNames, inputErr := photo.List(inputs)
	outputNames, outputErr := photo.List(outputs)
	if err := cmp.Or(inputErr, outputErr); err != nil {
		return err
	}
	var drops, shifts, lockedShifts []float64
	for _, name := range outputNames {
		i := slices.IndexFunc(inputNames, func(input string) bool { return stem(input) == stem(name) })
		if i < 0 {
			return fmt.Errorf("%s has no input for %s", inputs, name)
		}
		drop, shift, lockedShift, err := measurePair(filepath.Join(inputs, inputNames[i]), filepath.Join(outputs, name))
		if err != nil {
			return err
		}
		drops, shifts, lockedShifts = append(drops, drop), append(shifts, shift), append(lockedShifts, lockedShift)
	}
	if len(drops) == 0 {
		return fmt.Errorf("%s holds no pictures", outputs)
	}
	fmt.Printf("%d pictures: lock 1 lowers drift by %.0f%% on average, from %.0f%% to %.0f%%\n", len(drops), 100*mean(drops), 100*slices.Min(drops), 100*slices.Max(drops))
	fmt.Printf("edges are at most %.2f pixels off, and %.2f with the lock\n", slices.Max(shifts), slices.Max(lockedShifts))
	return nil
}

func stem(name string) string {
	return strings.TrimSuffix(strings.TrimSuffix(name, filepath.Ext(name)), "_fake")
}

func mean(values []float64) (mean float64) {
	for _, value := range values {
		mean += value / float64(len(values))
	}
	return mean
}

func measurePair(inputPath, outputPath string) (drop, shift, lockedShift float64, err error) {
	input, inputErr := photo.Read(inputPath)
	output, outputErr := photo.Read(outputPath)
	if err := cmp.Or(inputErr, outputErr); err != nil {
		return 0, 0, 0, err
	}
	size := input.Rect.Size().Mul(workingSide).Div(min(input.Rect.Dx(), input.Rect.Dy()))
	pair := blend.NewPair(input.Rect.Size(), resize.RGB(input, size.X, size.Y, resize.Bicubic), resize.RGB(output, size.X, size.Y, resize.Bicubic))
	settings := blend.Defaults()
	result, plain, plainErr := pair.Finish(input, settings)
	settings.Lock = 1
	lockedResult, locked, lockedErr := pair.Finish(input, settings)
	if err := cmp.Or(plainErr, lockedErr); err != nil {
		return 0, 0, 0, err
	}
	return 1 - locked/plain, edgeShift(input, result), edgeShift(input, lockedResult), nil
}

// edgeShift is the offset, along the worse axis, at which the two pictures' edges
// match best: the peak of their correlation, refined by a parabola.
func edgeShift(a, b *image.NRGBA) float64 {
	const reach = 8
	edgesA, edgesB := edges(a), edges(b)
	along := func(step int) float64 {
		var scores [2*reach + 1]float64
		for i := range scores {
			for at := reach * step; at < len(edgesA)-reach*step; at++ {
				scores[i] += edgesA[at] * edgesB[at+(i-reach)*step]
			}
		}
		best := 1 + slices.Index(scores[1:], slices.Max(scores[1:2*reach]))
		before, after := scores[best-1], scores[best+1]
		return float64(best-reach) + (before-after)/(2*(before+after-2*scores[best]))
	}
	return max(math.Abs(along(1)), math.Abs(along(a.Rect.Dx())))
}

// edges is the green channel's gradient magnitude.
func edges(img *image.NRGBA) []float64 {
	width := img.Rect.Dx()
	magnitudes := make([]float64, width*img.Rect.Dy())
	green := func(at int) float64 { return float64(img.Pix[4*at+1]) }
	for at := width; at < len(magnitudes)-width; at++ {
		if column := at % width; column > 0 && column < width-1 {
			magnitudes[at] = math.Hypot(green(at+1)-green(at-1), green(at+width)-green(at-width))
		}
	}
	return magnitudes
}
