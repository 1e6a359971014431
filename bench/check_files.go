package main

import (
	"errors"
	"fmt"
	"image"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"frost/masks/maskfile"
	"frost/model"
	"frost/photo"
)

// meanTolerance bounds the difference in a mode's mean over a data set. Single
// masks differ more, since k-means amplifies what JPEG decoders round differently.
const meanTolerance = 0.004

// eachPair calls visit with the two versions of every file that has the
// extension, and describes the files. Both folders must hold the same names.
func eachPair(ours, theirs, extension string, visit func(ours, theirs string) error) (string, error) {
	ourSizes, ourErr := fileSizes(ours, extension)
	theirSizes, theirErr := fileSizes(theirs, extension)
	if err := errors.Join(ourErr, theirErr); err != nil {
		return "", err
	}
	names := slices.Sorted(maps.Keys(ourSizes))
	if len(names) == 0 || !slices.Equal(names, slices.Sorted(maps.Keys(theirSizes))) {
		return "", fmt.Errorf("the %d files in %s are not the %d in %s", len(names), ours, len(theirSizes), theirs)
	}
	var ourBytes, theirBytes float64
	for _, name := range names {
		ourBytes, theirBytes = ourBytes+ourSizes[name], theirBytes+theirSizes[name]
		if err := visit(filepath.Join(ours, name), filepath.Join(theirs, name)); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%d files of %.1f MB (the peer's, %.1f MB)", len(names), ourBytes/1e6, theirBytes/1e6), nil
}

func fileSizes(folder, extension string) (map[string]float64, error) {
	sizes := map[string]float64{}
	return sizes, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(name) != extension {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			sizes[name] = float64(info.Size())
		}
		return err
	})
}

func compareMaskFiles(ours, theirs string) (finding, error) {
	sums, counts := map[string]float64{}, map[string]float64{}
	files, err := eachPair(ours, theirs, ".npz", func(ours, theirs string) error {
		_, mode, isMask := strings.Cut(filepath.Base(ours), "_mask_")
		if !isMask {
			return nil
		}
		got, ourErr := maskfile.Read(ours)
		want, theirErr := maskfile.Read(theirs)
		if err := errors.Join(ourErr, theirErr); err != nil {
			return err
		}
		sums[mode] += got.Mean() - want.Mean()
		counts[mode]++
		return nil
	})
	var largest float64
	for mode, sum := range sums {
		largest = max(largest, math.Abs(sum/counts[mode]))
	}
	return finding{frost, fmt.Sprintf("%s, with means %.1e apart", files, largest), largest <= meanTolerance}, err
}

func compareTranslations(ours, theirs string) (finding, error) {
	var largest float64
	files, err := eachPair(ours, theirs, ".png", func(ours, theirs string) error {
		got, ourErr := photo.Read(ours)
		want, theirErr := photo.Read(theirs)
		if err := errors.Join(ourErr, theirErr); err != nil {
			return err
		}
		if got.Rect != want.Rect {
			return fmt.Errorf("%s is %v, and the peer's is %v", ours, got.Rect.Size(), want.Rect.Size())
		}
		largest = max(largest, meanSquaredError(pixelValues(got), pixelValues(want)))
		return nil
	})
	return finding{frost, fmt.Sprintf("%s, with a PSNR of at least %.1f dB", files, decibels(largest)), decibels(largest) >= peerDecibels}, err
}

func pixelValues(img *image.NRGBA) []float32 {
	values := make([]float32, 3*img.Rect.Dx()*img.Rect.Dy())
	model.FromPixels(values, img)
	return values
}
