package results

import (
	"maps"
	"math"
	"slices"
	"testing"

	"frost/masks"
)

func wantNear(t *testing.T, name string, got, want []float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-15 }) {
		t.Errorf("%s: got %v, want %v", name, got, want)
	}
}

func TestPublishedFiguresGiveFROSTsVerdicts(t *testing.T) {
	tally := map[Verdict]int{}
	for _, published := range PublishedDatasets {
		for _, mode := range masks.Modes() {
			tally[published.Verdict(mode, 0)]++
			tally[published.Verdict(mode, 1)]++
		}
	}
	if want := map[Verdict]int{DistributionTradeOff: 6, StructureTradeOff: 4, Better: 1, Worse: 1}; !maps.Equal(tally, want) {
		t.Errorf("got %v, want %v", tally, want)
	}
	if tie := Judge(Point{1, 1}, Point{1, 1}); tie != Worse {
		t.Errorf("a tie is %q", tie)
	}
}

// The expected values are np.percentile(d[default_rng(42).integers(0, n, (10000, n))].mean(1), [2.5, 97.5]).
func TestBootstrapEqualsNumPy(t *testing.T) {
	for n, want := range map[int][]float64{
		2:   {-0.00265, -0.0045, -0.0008},
		7:   {-0.0006142857142857146, -0.0027285714285714283, 0.0016428571428571425},
		120: {0.0004358333333333333, -8.002083333333335e-05, 0.0009566874999999996},
	} {
		d := make([]float64, n)
		for i := range d {
			d[i] = float64(i*37%101-45) / 1e4
		}
		got := Bootstrap(d)
		wantNear(t, "mean and interval", []float64{got.Mean, got.Low, got.High}, want)
		if got.ExcludesZero != (n == 2) {
			t.Errorf("n = %d: ExcludesZero is %v", n, got.ExcludesZero)
		}
	}
}

func TestSelectionStartsAsFROSTs(t *testing.T) {
	got := Select("test_A", []string{"n02381460_1000.jpg", "n02381460_2050.jpg", "n02381460_1010.jpg", "n02381460_7170.jpg"})
	if !slices.Equal(got.Files[:2], []string{"n02381460_7170.jpg", "n02381460_2050.jpg"}) || got.Stems[0] != "n02381460_7170" || got.Indices[0] != 3 {
		t.Errorf("got %+v", got)
	}
}

func scored(seed int, distance float64, files []string, perImage ...float64) *Run {
	outcome := &Outcome{
		Scores: map[string]float64{"fd_dinov2": distance, "dinov2_struct_mean": (perImage[0] + perImage[1]) / 2},
		Files:  files, PerImage: map[string][]float64{"dinov2": perImage},
	}
	return &Run{Seed: seed, Status: Finished, Outcomes: map[string]*Outcome{"a2b": outcome, "b2a": outcome}}
}

func TestMethodsArePairedBySeedAndByFileName(t *testing.T) {
	ab, ba := []string{"a", "b"}, []string{"b", "a"}
	baseline := &Method{Name: "baseline", Runs: []*Run{scored(1, 10, ab, 1, 5), scored(2, 20, ab, 2, 6), {Seed: 3}}}
	method := &Method{Name: "m", Baseline: "baseline", Runs: []*Run{scored(1, 11, ba, 4, 0), scored(2, 13, ba, 5, 1), scored(3, 96, ab, 9, 9)}}
	(&Study{Datasets: []*Dataset{{Methods: []*Method{baseline, method}}}}).Summarise()

	c := method.Comparison("a2b", DINOv2)
	if c.Verdict != Better || c.Seeds != 2 || c.Agreeing != 1 || method.Overall["dinov2"] != Better {
		t.Errorf("got %+v and overall %v", c, method.Overall)
	}
	wantNear(t, "interval", []float64{c.Interval.Low, c.Interval.High}, []float64{-1, -1})
	spread := baseline.Spread("a2b", "fd_dinov2")
	wantNear(t, "spread", []float64{spread.Mean, spread.Deviation}, []float64{15, math.Sqrt(50)})
	if method.Comparison("a2b", FROST) != (Comparison{}) || baseline.Comparison("a2b", DINOv2) != (Comparison{}) {
		t.Error("a missing score or a baseline has a verdict")
	}
}

func TestMaskDiagnosticsPoolPixels(t *testing.T) {
	mosaic := func(widths []int, values ...float32) *masks.Mosaic {
		return &masks.Mosaic{Tiles: &masks.Mask{Width: len(values), Height: 1, Values: values}, Widths: widths, Heights: []int{2}}
	}
	var pool MaskPool
	pool.Add("one", mosaic([]int{1, 2, 1}, 0, 0.25, 0.75), &Bounds{0.25, 0.75})
	pool.Add("without statistics", mosaic([]int{1}, 1), nil)
	d := pool.Diagnostics(masks.FuzzyRough)
	wantNear(t, "pixels", []float64{float64(d.Pixels), d.Mean, d.P10, d.P50, d.P90, d.Low, d.Middle, d.High}, []float64{10, 0.45, 0, 0.25, 1, 0.6, 0.2, 0.2})
	if want := (Approximations{0.25, 0.5, 0.25, 0.5, 1, 1}); *d.Approximations != want {
		t.Errorf("got %+v, want %+v", *d.Approximations, want)
	}
}
