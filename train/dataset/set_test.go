package dataset

import (
	"archive/zip"
	"bytes"
	"image"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"codeberg.org/sbinet/npyio"
	"gonum.org/v1/gonum/mat"

	"frost/engine/enginetest"
	"frost/internal/atomicfile"
	"frost/masks"
	"frost/masks/maskfile"
	"frost/photo"
	"frost/photo/resize"
	"frost/train/internal/traintest"
)

var must = enginetest.Must

// cards is five and three test cards, cropped without resizing.
func cards(t *testing.T) Options {
	t.Helper()
	return Options{
		Layout:   Layout{TrainA: traintest.Folder(t, 0, 5, 40, 36), TrainB: traintest.Folder(t, 10, 3, 40, 36)},
		Prep:     Prep{Crop: 32, Flip: true, fit: fitNone},
		CacheDir: t.TempDir(), CacheBytes: 1 << 30,
	}
}

func open(t *testing.T, options Options) (*Set, *traintest.Progress) {
	t.Helper()
	progress := &traintest.Progress{}
	set, err := Open(t.Context(), options, progress)
	must(t, err)
	return set, progress
}

func batch(t *testing.T, set *Set, size, step int) [2][]Sample {
	t.Helper()
	samples, err := set.Sampler(1, size).Batch(step)
	must(t, err)
	return samples
}

func cardID(s Sample) uint8 {
	return min(s.Image.NRGBAAt(0, 0).B, s.Image.NRGBAAt(8, 0).B)
}

func cacheFiles(t *testing.T, options Options) (paths []string, size int64) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(options.CacheDir, "*.picture.zst"))
	must(t, err)
	for _, path := range paths {
		info, err := os.Stat(path)
		must(t, err)
		size += info.Size()
	}
	return paths, size
}

// writeRamp saves, as A's first mask, one whose value tells its position.
func writeRamp(t *testing.T, dir string, width, height int) {
	t.Helper()
	ramp := mat.NewDense(height, width, nil)
	ramp.Apply(func(y, x int, _ float64) float64 { return float64(y*40+x) / 2048 }, ramp)
	must(t, atomicfile.Write(filepath.Join(dir, maskfile.SplitA, "0_mask_fuzzy.npz"), func(w io.Writer) error {
		archive := zip.NewWriter(w)
		entry, err := archive.Create("mask.npy")
		must(t, err)
		must(t, npyio.Write(entry, ramp))
		return archive.Close()
	}))
}

func TestEpochsShuffleEveryPicture(t *testing.T) {
	set, _ := open(t, cards(t))
	var orders [2][]uint8
	for epoch := range orders {
		for _, sample := range batch(t, set, 5, epoch)[0] {
			orders[epoch] = append(orders[epoch], cardID(sample))
		}
		if !slices.Equal(slices.Sorted(slices.Values(orders[epoch])), []uint8{0, 1, 2, 3, 4}) {
			t.Errorf("epoch %d draws %v", epoch, orders[epoch])
		}
	}
	if slices.Equal(orders[0], orders[1]) {
		t.Errorf("both epochs draw %v", orders[0])
	}
}

func TestBatchDependsOnlyOnSeedAndStep(t *testing.T) {
	set, _ := open(t, cards(t))
	running := set.Sampler(1, 2)
	for step := range 8 {
		got, err := running.Batch(step)
		must(t, err)
		if !reflect.DeepEqual(got, batch(t, set, 2, step)) {
			t.Errorf("step %d depends on the steps before it", step)
		}
	}
	if other, err := set.Sampler(2, 2).Batch(0); err != nil || reflect.DeepEqual(other, batch(t, set, 2, 0)) {
		t.Errorf("the seed has no effect (%v)", err)
	}
}

func TestMaskTakesItsImagesCropAndFlip(t *testing.T) {
	options := cards(t)
	options.MaskMode, options.MaskDir = masks.Fuzzy, t.TempDir()
	writeRamp(t, options.MaskDir, 40, 36)
	set, progress := open(t, options)
	progress.WantSaid(t, "no fuzzy mask for 4 of the 5 pictures")
	firstColumns := map[uint8]bool{}
	for _, s := range batch(t, set, 1000, 0)[0] {
		if cardID(s) != 0 {
			continue
		}
		firstColumns[s.Image.Pix[0]] = true
		for i, got := range s.Mask {
			x, y := s.Image.Pix[4*i], s.Image.Pix[4*i+1]
			if want := (float32(y)*40 + float32(x)) / 2048; got != want {
				t.Fatalf("the mask over source pixel %d,%d is %v, want %v", x, y, got, want)
			}
		}
	}
	if len(firstColumns) != 18 {
		t.Errorf("crops start at columns %v, want nine offsets both ways round", firstColumns)
	}
}

func TestMaskOfWrongSizeIsRefused(t *testing.T) {
	options := cards(t)
	options.MaskMode, options.MaskDir = masks.Fuzzy, t.TempDir()
	writeRamp(t, options.MaskDir, 36, 40)
	_, err := Open(t.Context(), options, &traintest.Progress{})
	traintest.WantError(t, err, "0_mask_fuzzy.npz is 36×40; a mask must be square or have the shape of its picture, 40×36")
	for _, size := range [][2]int{{32, 32}, {21, 19}} {
		writeRamp(t, options.MaskDir, size[0], size[1])
		open(t, options)
	}
}

func TestComputedMasksEqualStoredOnes(t *testing.T) {
	options := cards(t)
	options.MaskMode = masks.FuzzyRough
	computed, _ := open(t, options)
	options.MaskDir = t.TempDir()
	analysis, err := masks.AnalyzeFROST(traintest.Picture(0, 40, 36), masks.DefaultParams())
	must(t, err)
	_, err = maskfile.NewFolder(filepath.Join(options.MaskDir, maskfile.SplitA), []string{"0.png"}).Write("0.png", analysis, atomicfile.Write)
	must(t, err)
	stored, _ := open(t, options)
	want := batch(t, computed, 5, 0)
	if slices.Max(want[0][0].Mask) == 0 || !stored.domains[0].items[0].hasMask || !reflect.DeepEqual(batch(t, stored, 5, 0), want) {
		t.Error("a stored mask differs from a computed one, or is empty")
	}
}

func TestStretchHalvesByAveraging(t *testing.T) {
	mask := &masks.Mask{Width: 4, Height: 2, Values: []float32{0, 1, 0.5, 0.5, 0, 0, 1, 1}}
	if got := stretch(mask, image.Pt(2, 1)); !bytes.Equal(got, []byte{0x00, 0x34, 0x00, 0x3a}) { // 0.25 and 0.75
		t.Errorf("got % x", got)
	}
}

func TestPrepModes(t *testing.T) {
	img := traintest.Picture(0, 120, 60)
	for name, c := range map[string]struct {
		width, height, crop int
		filter              resize.Filter
	}{
		"resize_and_crop":                  {48, 48, 32, resize.Bicubic},
		"scale_width_and_crop":             {48, 32, 32, resize.Bicubic},
		"scale_shortside_and_crop":         {96, 48, 32, resize.Bicubic},
		"crop":                             {120, 60, 32, resize.Bicubic},
		"resize_30_randomcrop_24x24_hflip": {30, 30, 24, resize.Lanczos},
		"resize_20x20":                     {20, 20, 20, resize.Lanczos},
		"resized_crop_20":                  {40, 20, 20, resize.Lanczos},
	} {
		prep, err := ParsePrep(name, 48, 32, true)
		must(t, err)
		pic, err := prep.prepare(img, nil)
		must(t, err)
		got, whole := pic.sample(pic.centre(prep.Crop)).Image, resize.Image(img, c.width, c.height, c.filter)
		for i := range c.crop * c.crop {
			x, y := i%c.crop, i/c.crop
			if got.Rect.Dx() != c.crop || got.NRGBAAt(x, y) != whole.NRGBAAt(x+(c.width-c.crop)/2, y+(c.height-c.crop)/2) {
				t.Fatalf("%s: the centre crop differs at %d,%d", name, x, y)
			}
		}
	}
}

func TestUnusablePicturesAreNamedAndSkipped(t *testing.T) {
	options := cards(t)
	must(t, os.WriteFile(filepath.Join(options.Layout.TrainA, "broken.jpg"), []byte("text"), 0o600))
	must(t, photo.Write(filepath.Join(options.Layout.TrainA, "tiny.png"), traintest.Picture(0, 7, 5), photo.Encoding{}))
	set, progress := open(t, options)
	progress.WantSaid(t, "broken.jpg", "tiny.png: is 7×5, smaller than crop_size 32")
	if set.EpochSize() != 5 {
		t.Errorf("an epoch has %d pairs", set.EpochSize())
	}
	options.Layout.TrainB = t.TempDir()
	_, err := Open(t.Context(), options, progress)
	traintest.WantError(t, err, "holds no pictures")
}

func TestCacheServesWithoutTheSources(t *testing.T) {
	options := cards(t)
	set, _ := open(t, options)
	must(t, os.RemoveAll(options.Layout.TrainA))
	batch(t, set, 5, 0)
}

func TestDamagedCacheIsRebuilt(t *testing.T) {
	options := cards(t)
	set, _ := open(t, options)
	want := batch(t, set, 40, 0)
	paths, size := cacheFiles(t, options)
	for i, path := range paths {
		data, err := os.ReadFile(path)
		must(t, err)
		data[len(data)/2] ^= 1
		must(t, os.WriteFile(path, data[:len(data)*(i%3)/2], 0o600))
	}
	set, _ = open(t, options)
	got := batch(t, set, 40, 0)
	if _, rebuilt := cacheFiles(t, options); len(paths) != 8 || rebuilt != size || !reflect.DeepEqual(got, want) {
		t.Errorf("%d entries of %d bytes came back as %d bytes, or with other pixels", len(paths), size, rebuilt)
	}
}

func TestCacheFollowsContentAndSettings(t *testing.T) {
	options := cards(t)
	before, _ := open(t, options)
	must(t, photo.Write(filepath.Join(options.Layout.TrainA, "0.png"), traintest.Picture(99, 40, 36), photo.Encoding{}))
	options.MaskMode = masks.Binary
	after, _ := open(t, options)
	fresh := func(s Sample) bool { return cardID(s) == 99 && len(s.Mask) == 32*32 }
	if drawn := batch(t, after, 5, 0); !slices.ContainsFunc(drawn[0], fresh) || len(drawn[1][0].Mask) == 0 {
		t.Error("the cache served a stale picture")
	}
	if was, now := before.Fingerprints(), after.Fingerprints(); was[0] == now[0] || was[1] != now[1] {
		t.Errorf("fingerprints went from %q to %q", was, now)
	}
}

func TestCacheIsCapped(t *testing.T) {
	options := cards(t)
	options.CacheBytes = math.MaxInt64
	set, _ := open(t, options)
	want := batch(t, set, 5, 0)
	_, size := cacheFiles(t, options)
	options.CacheBytes = size / 2
	for range 2 {
		set, progress := open(t, options)
		progress.WantSaid(t, "cache_limit_gb")
		got := batch(t, set, 5, 0)
		if _, left := cacheFiles(t, options); left == 0 || left > size/2 || !reflect.DeepEqual(got, want) {
			t.Errorf("the cache holds %d bytes under a cap of %d, or the batch changed", left, size/2)
		}
	}
}
