package masks

import (
	"image"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"codeberg.org/sbinet/npyio/npy"
	npyfloat16 "codeberg.org/sbinet/npyio/npy/float16"
	"codeberg.org/sbinet/npyio/npz"
	"github.com/x448/float16"

	"frost/photo"
	"frost/photo/resize"
)

// goldenFoldersVariable lists further folders of FROST's outputs to check, separated as in PATH.
const goldenFoldersVariable = "FROST_GOLDEN_MASKS"

func goldenInputs(t testing.TB) (inputs []string) {
	for _, dir := range append(filepath.SplitList(os.Getenv(goldenFoldersVariable)), "testdata/golden") {
		found, err := filepath.Glob(filepath.Join(dir, "*.png"))
		if err != nil || len(found) == 0 {
			t.Fatalf("no golden inputs in %s (%v)", dir, err)
		}
		inputs = append(inputs, found...)
	}
	return inputs
}

func TestMasksMatchFROST(t *testing.T) {
	for _, input := range goldenInputs(t) {
		t.Run(filepath.Base(input), func(t *testing.T) { checkGolden(t, input) })
	}
}

func checkGolden(t *testing.T, input string) {
	stem := strings.TrimSuffix(input, ".png")
	analysis, err := AnalyzeFROST(readImage(t, input), DefaultParams())
	if err != nil {
		t.Fatal(err)
	}
	for name, scale := range map[string]*Scale{"fine": analysis.Fine, "coarse": analysis.Coarse} {
		wantArray(t, stem+"_steps.npz", name+"_a_p", scale.Memberships, 1e-9)
		wantArray(t, stem+"_steps.npz", name+"_labels", scale.Labels, 0)
		var lower, upper, mean []float64
		for _, ball := range scale.Balls {
			lower, upper, mean = append(lower, ball.Lower), append(upper, ball.Upper), append(mean, ball.Mean)
		}
		wantArray(t, stem+"_stats.npz", name+"_L", lower, 1e-3)
		wantArray(t, stem+"_stats.npz", name+"_U", upper, 1e-3)
		wantArray(t, stem+"_stats.npz", name+"_mean_b", mean, 1e-3)
	}
	for _, mode := range Modes() {
		worst := wantArray(t, stem+"_mask_"+mode.String()+".npz", "mask", analysis.Mask(mode).Values, 1e-3)
		t.Logf("%s: largest difference %.2g", mode, worst)
	}
}

func readImage(t testing.TB, path string) *image.NRGBA {
	t.Helper()
	img, err := photo.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	return img
}

// wantArray compares got with an array in an .npz file and returns the largest difference.
func wantArray[T int | float32 | float64](t *testing.T, path, key string, got []T, tolerance float64) float64 {
	t.Helper()
	want := readArray(t, path, key)
	if len(got) != len(want) {
		t.Fatalf("%s in %s: got %d values, want %d", key, path, len(got), len(want))
	}
	worst := 0.0
	for i := range want {
		worst = max(worst, math.Abs(float64(got[i])-want[i]))
	}
	if math.IsNaN(worst) || worst > tolerance {
		t.Errorf("%s in %s: differs by %g, want at most %g", key, path, worst, tolerance)
	}
	return worst
}

func readArray(t *testing.T, path, key string) []float64 {
	t.Helper()
	archive, err := npz.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = archive.Close() }()
	var array npy.Array
	if err := archive.Read(key+".npy", &array); err != nil {
		t.Fatal(err)
	}
	values := widen(array.Data())
	if !array.Fortran() {
		return values
	}
	height, width := array.Shape()[0], array.Shape()[1]
	transposed := make([]float64, len(values))
	for i := range transposed {
		transposed[i] = values[i%width*height+i/width]
	}
	return transposed
}

func widen(data any) []float64 {
	switch data := data.(type) {
	case []npyfloat16.Num:
		return convert(data, func(v npyfloat16.Num) float64 { return float64(float16.Frombits(v.Uint16()).Float32()) })
	case []float32:
		return convert(data, func(v float32) float64 { return float64(v) })
	case []int32:
		return convert(data, func(v int32) float64 { return float64(v) })
	default:
		return data.([]float64)
	}
}

func convert[From, To any](values []From, f func(From) To) []To {
	converted := make([]To, len(values))
	for i, v := range values {
		converted[i] = f(v)
	}
	return converted
}

// BenchmarkMasks times the analysis and all three masks of images already on FROST's grid.
func BenchmarkMasks(b *testing.B) {
	for _, input := range goldenInputs(b) {
		img := resize.RGB(readImage(b, input), GridSize, GridSize, resize.Lanczos)
		b.Run(filepath.Base(input), func(b *testing.B) {
			for b.Loop() {
				analysis, err := AnalyzeFROST(img, DefaultParams())
				if err != nil {
					b.Fatal(err)
				}
				for _, mode := range Modes() {
					analysis.Mask(mode)
				}
			}
		})
	}
}
