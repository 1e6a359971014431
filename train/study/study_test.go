package study

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"frost/engine/cpu"
	"frost/engine/enginetest"
	"frost/internal/hub/hubtest"
	"frost/photo"
	"frost/train"
	"frost/train/eval"
	"frost/train/eval/evaltest"
	"frost/train/internal/traintest"
	"frost/train/study/results"
)

const allModes = "granular_mode=none,binary,fuzzy,fuzzy_rough"

// rig is a working folder with a small data set and a config for it.
type rig struct {
	*testing.T
	spec     Spec
	networks []*eval.Extractor
	progress *traintest.Progress
	steps    int
	onStep   func()
}

func newRig(t *testing.T) *rig {
	hubtest.Isolate(t)
	t.Chdir(t.TempDir())
	r := &rig{T: t, networks: evaltest.Networks(t), spec: Spec{Configs: []string{"tiny.yaml"}, Dir: "out"}}
	for i, folder := range []string{"trainA", "trainB", "testA", "testB"} {
		for n := range []int{2, 2, 7, 2}[i] {
			r.picture(fmt.Sprintf("cards/%s/%d.png", folder, n), 60*i+7*n)
		}
	}
	r.put("tiny.yaml", "model: cyclegan\ndataset_folder: cards\ndomain_a: <b>a\ngenerator_width: 4\ngenerator_blocks: 1\n"+
		"discriminator_width: 4\ndiscriminator_layers: 1\nload_size: 20\ncrop_size: 16\nmax_train_steps: 3\nviz_freq: 0\ncache_dir: cache\n")
	return r
}

func (r *rig) picture(path string, id int) {
	enginetest.Must(r.T, photo.Write(path, traintest.Picture(id, 32, 32), photo.Encoding{}))
}

func (r *rig) put(path, text string) { enginetest.Must(r.T, os.WriteFile(path, []byte(text), 0o666)) }

func (r *rig) read(path string) string {
	data, err := os.ReadFile(filepath.Join(r.spec.Dir, path))
	enginetest.Must(r.T, err)
	return string(data)
}

func (r *rig) plan() *Study {
	s, err := Plan(r.spec)
	enginetest.Must(r.T, err)
	return s
}

func (r *rig) run(ctx context.Context) (*results.Study, error) {
	backend, err := cpu.New(cpu.Options{Threads: 1, Precision: "fp32"})
	enginetest.Must(r.T, err)
	defer backend.Close()
	scorer, err := eval.Open(ctx, eval.Options{Backend: backend, Extractors: r.networks, CacheDir: "cache"})
	enginetest.Must(r.T, err)
	defer scorer.Close()
	r.progress, r.steps = &traintest.Progress{}, 0
	observe := func(train.Status) {
		if r.steps++; r.onStep != nil {
			r.onStep()
		}
	}
	return r.plan().Run(ctx, Options{train.Options{Backend: backend, Progress: r.progress, Observe: observe}, scorer})
}

func (r *rig) mustRun(wantSteps int) *results.Study {
	r.Helper()
	all, err := r.run(r.Context())
	if enginetest.Must(r.T, err); r.steps != wantSteps {
		r.Errorf("trained %d steps, want %d", r.steps, wantSteps)
	}
	return all
}

func (r *rig) column(name string) (values []string) {
	rows, err := csv.NewReader(strings.NewReader(r.read("results.csv"))).ReadAll()
	enginetest.Must(r.T, err)
	for _, row := range rows[1:] {
		values = append(values, row[slices.Index(rows[0], name)])
	}
	return values
}

func TestAFourMethodStudy(t *testing.T) {
	r := newRig(t)
	r.spec.Sweeps = []string{allModes}
	d := r.mustRun(12).Datasets[0]
	r.progress.WantSaid(t, "0 of 4; the rest needs about")
	if got := r.column("method"); !slices.Equal(got, []string{"baseline", "binary", "fuzzy", "fuzzy_rough"}) {
		t.Errorf("the methods are %q", got)
	}
	point := func(m *results.Method) results.Point {
		metrics := evaltest.ReadMetrics(t, filepath.Join("out", m.Runs[0].Folder, "metrics.json"))
		return results.Point{Distance: *metrics.B2A.FID, Structure: *metrics.B2A.DINOStructMean}
	}
	for i, m := range d.Methods[1:] {
		ours, theirs := point(m), point(d.Methods[0])
		if ours == theirs || r.column("fid_b2a")[i+1] != fmt.Sprintf("%.6f", ours.Distance) || r.column("verdict_b2a")[i+1] != string(results.Judge(ours, theirs)) {
			t.Errorf("%s scored %v against %v, and results.csv has\n%s", m.Name, ours, theirs, r.read("results.csv"))
		}
	}
	if len(d.Masks) != 3 || d.Masks[2].Pixels != 4*286*286 || d.Masks[2].Images != 4 || strings.Count(r.read("bootstrap_dino.json"), "n_pairs") != 6 {
		t.Errorf("got the masks %+v and the intervals %s", d.Masks, r.read("bootstrap_dino.json"))
	}
	page := r.read("report.html")
	if n := strings.Count(page, `<img src="data:image/jpeg`); n != (6+2)*7 || strings.Count(page, `class="plot"`) != 4 {
		t.Errorf("the page has %d pictures, or lacks a plot", n)
	}
	if fault := regexp.MustCompile(`<b>|ZgotmplZ|"NaN|>missing<|(src|href)="(http|[^d#])`).FindString(page); fault != "" {
		t.Errorf("the page has %q", fault)
	}
	if figure, err := photo.Read("out/qual_cards_a2b.png"); err != nil || figure.Rect.Dx() != 2520 {
		t.Errorf("the figure is not seven columns wide: %v", err)
	}
}

func TestAStudyDoesOnlyWhatIsLeft(t *testing.T) {
	r := newRig(t)
	r.picture("cards/testA/0.png", 1)
	r.spec.Limit, r.spec.Seeds, r.networks = 2, []int{1, 2}, evaltest.Networks(t)[2:]
	ctx, stop := context.WithCancel(t.Context())
	r.onStep = func() {
		if r.steps == 4 {
			stop()
		}
	}
	if all, err := r.run(ctx); !errors.Is(err, context.Canceled) || all.Count(results.Finished) != 1 {
		t.Fatalf("an interruption gave %v", err)
	}
	r.onStep, r.spec.Dir, r.spec.Set = nil, "moved", []string{"dataset_folder=moved-cards"}
	enginetest.Must(t, errors.Join(os.Rename("out", "moved"), os.Rename("cards", "moved-cards")))
	r.mustRun(2)
	if page := r.read("report.html"); r.column("fid_a2b")[0] != "" || r.column("fd_dinov2_a2b")[0] == "" || strings.Contains(page, "Results by FID") {
		t.Errorf("without Inception, got\n%s", r.read("results.csv"))
	}

	r.networks = evaltest.Networks(t)
	if r.mustRun(0); r.column("fid_a2b")[0] == "" {
		t.Error("a new network did not score the finished runs")
	}
	r.spec.Seeds = []int{2}
	r.mustRun(0)
	r.progress.WantSaid(t, "runs finished: 1 of 1", "also holds 1")
	r.picture("moved-cards/testB/0.png", 99)
	r.mustRun(0)
	r.progress.WantSaid(t, "runs finished: 0 of 1")
	r.picture("moved-cards/trainB/0.png", 99)
	r.mustRun(3)
	r.spec.Set = append(r.spec.Set, "max_train_steps=1")
	r.mustRun(1)
}

func TestAFailedRunDoesNotStopTheOthers(t *testing.T) {
	r := newRig(t)
	r.spec.Limit, r.spec.Sweeps = 2, []string{"learning_rate=0.001,0.002"}
	s := r.plan()
	_, err := s.identify(t.Context())
	enginetest.Must(t, errors.Join(err, os.MkdirAll("out/runs", 0o777)))
	r.put(s.trials()[0].config.OutputDir, "in the way")
	all, err := r.run(t.Context())
	traintest.WantError(t, err, "1 of the study's runs failed")
	if all.Count(results.Finished) != 1 || !strings.Contains(r.read("report.html"), "learning_rate=0.001 failed") {
		t.Errorf("got\n%s", r.read("runs.csv"))
	}
}

func TestMethodsGetNamesAndBaselines(t *testing.T) {
	r := newRig(t)
	r.spec.Sweeps = []string{"learning_rate=0.1,0.2", "granular_mode=fuzzy,none", "lambda_granular=1,2"}
	var got []string
	for _, m := range r.plan().groups[0].methods {
		got = append(got, strings.NewReplacer("learning_rate=", "", "lambda_granular=", "").Replace(m.Name+" < "+m.Baseline))
	}
	want := []string{
		"0.1 fuzzy 1 < 0.1 baseline", "0.1 fuzzy 2 < 0.1 baseline", "0.1 baseline < ",
		"0.2 fuzzy 1 < 0.2 baseline", "0.2 fuzzy 2 < 0.2 baseline", "0.2 baseline < 0.1 baseline",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestBadStudiesAreRefusedAtOnce(t *testing.T) {
	r := newRig(t)
	r.picture("bare/trainA/0.png", 0)
	r.picture("bare/trainB/0.png", 0)
	for want, spec := range map[string]Spec{
		"key=a,b,c":        {Sweeps: []string{"learning_rate"}},
		"did you mean":     {Sweeps: []string{"learnig_rate=1"}},
		"already set":      {Set: []string{"pool_size=1"}, Sweeps: []string{"pool_size=2,3"}},
		"with --seeds":     {Sweeps: []string{"seed=1,2"}},
		"seed twice":       {Seeds: []int{1, 1}},
		"leave output_dir": {Set: []string{"output_dir=x"}},
		"up to 1000":       {Sweeps: []string{"pool_size=1" + strings.Repeat(",1", 1000)}},
		"frost data pull":  {Set: []string{"dataset_folder=absent"}},
		"no test_A":        {Set: []string{"dataset_folder=bare"}},
		`["tiny"]`:         {Baseline: "other"},
	} {
		spec.Configs, spec.Dir = r.spec.Configs, "out"
		_, err := Plan(spec)
		traintest.WantError(t, err, want)
	}
	r.spec.Dir = "."
	r.put("results.csv", "mine")
	_, err := r.run(t.Context())
	traintest.WantError(t, err, "not a study's")
}
