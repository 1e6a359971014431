package eval

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/kovidgoyal/imaging"

	"frost/engine"
	"frost/engine/cpu"
	"frost/engine/enginetest"
	"frost/internal/hub"
	"frost/internal/hub/hubtest"
	"frost/model/nn"
	"frost/model/vision"
	"frost/model/weights"
	"frost/photo"
	"frost/photo/resize"
)

func TestMain(m *testing.M) { hubtest.Main(m) }

var dumped = Folders{Real: "testdata/real", Generated: "testdata/generated", Inputs: "testdata/inputs"}

// rig is a scorer on the dump's tiny networks. It counts their passes, and keeps what is said.
type rig struct {
	*Scorer
	silent
	passes atomic.Int64
	mutex  sync.Mutex
	said   string
}

func (r *rig) Say(message string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.said += message + "\n"
}

func openCPU(t *testing.T) engine.Backend {
	// Scores must be float32's although the back end is not.
	backend, err := cpu.New(cpu.Options{Threads: 1, Precision: "auto"})
	enginetest.Must(t, err)
	t.Cleanup(func() { enginetest.Must(t, backend.Close()) })
	return backend
}

func newRig(t *testing.T, backend engine.Backend, cacheDir string) *rig {
	r, extractors := &rig{}, dumpedNetworks(t)
	for _, extractor := range extractors {
		prepare := extractor.prepare
		extractor.prepare = func(img *image.NRGBA) ([]float32, image.Point) { r.passes.Add(1); return prepare(img) }
	}
	var err error
	r.Scorer, err = Open(context.Background(), Options{Backend: backend, Extractors: extractors, CacheDir: cacheDir, Progress: r})
	enginetest.Must(t, err)
	t.Cleanup(r.Close)
	return r
}

func dumpedNetworks(t *testing.T) []*Extractor {
	file, err := weights.Read("testdata/networks.safetensors")
	enginetest.Must(t, err)
	states := map[string]vision.Tensors{Inception: {}, DINO: {}, DINOv2: {}}
	for name, tensor := range file.Tensors {
		network, rest, _ := strings.Cut(name, "/")
		states[network][rest] = tensor
	}
	vit := func(name string, s vision.ViTShape, grid int) *vision.ViT {
		s.Width, s.Heads, s.Hidden, s.Layers, s.Patch, s.Grid = 8, 2, 32, 2, 32, grid
		network := vision.NewViT(s)
		enginetest.Must(t, network.Load(states[name]))
		return network
	}
	standIn := nn.Sequential{
		nn.NewConv(nn.ConvShape{In: 3, Out: 3, Kernel: 8, Stride: 16}), nn.ReLU,
		nn.Func(func(x *engine.Value) *engine.Value { return x.MeanOver(1, 3) }),
	}
	enginetest.Must(t, nn.ParamsOf("", standIn).Load(states[Inception]))
	return []*Extractor{NewInception(standIn, "1"), NewDINO(vit(DINO, vision.DINOShape, 7), "2"), NewDINOv2(vit(DINOv2, vision.DINOv2Shape, 5), "3")}
}

func (r *rig) score(t *testing.T, folders Folders) *Scores {
	t.Helper()
	scores, err := r.Folders(context.Background(), folders)
	enginetest.Must(t, err)
	return scores
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error with %q", err, part)
		}
	}
}

// folderOf copies pictures of the dump, given as pairs of a source and a new name.
func folderOf(t *testing.T, pairs ...string) string {
	dir := t.TempDir()
	for pair := range slices.Chunk(pairs, 2) {
		data, err := os.ReadFile("testdata/" + pair[0] + ".png")
		enginetest.Must(t, err)
		enginetest.Must(t, os.WriteFile(filepath.Join(dir, pair[1]), data, 0o666))
	}
	return dir
}

func TestFoldersMatchThePythonOriginals(t *testing.T) { checkFolders(t, openCPU(t)) }

func checkFolders(t *testing.T, backend engine.Backend) {
	got, want := newRig(t, backend, t.TempDir()).score(t, dumped), expected(t).Folders
	flat := func(s *Scores) []float64 {
		single := []float64{*s.FID, *s.KID, *s.FDDINOv2, *s.KIDDINOv2, *s.DINOStructMean, *s.DINOStructStd, *s.DINOv2StructMean, *s.DINOv2StructStd}
		return slices.Concat(single, s.DINOStructPerImage, s.DINOv2StructPerImage)
	}
	for i, value := range flat(&want) {
		wantNear(t, "a score", flat(got)[i], value, 2e-5)
	}
	if got.Real != 5 || got.Generated != 4 || !slices.Equal(got.Files, []string{"0.png", "1.png", "2.png", "3.png"}) {
		t.Errorf("got %+v", got)
	}
}

func TestAFolderAgainstItselfScoresZero(t *testing.T) {
	s := newRig(t, openCPU(t), t.TempDir()).score(t, Folders{dumped.Real, dumped.Real, dumped.Real})
	if got := []float64{*s.FID, *s.FDDINOv2, *s.DINOStructMean, *s.DINOv2StructMean}; slices.Max(got) != 0 || slices.Min(got) != 0 {
		t.Errorf("got %v", got)
	}
}

func TestOnlyTranslationsPassTwiceAndADamagedCacheHeals(t *testing.T) {
	cache := t.TempDir()
	passes := func() (*Scores, int64) {
		r := newRig(t, openCPU(t), cache)
		return r.score(t, dumped), r.passes.Load()
	}
	first, cold := passes()
	second, warm := passes()
	entries, _ := filepath.Glob(filepath.Join(cache, "*"))
	for _, entry := range entries {
		enginetest.Must(t, os.Truncate(entry, 20))
	}
	third, healed := passes()
	if cold != 4*3+4*2+5*2 || warm != 4*3 || healed != cold {
		t.Errorf("%d passes, then %d, then %d", cold, warm, healed)
	}
	if !reflect.DeepEqual(first, second) || !reflect.DeepEqual(first, third) {
		t.Error("the cache changed the scores")
	}
}

func TestACacheThatCannotBeWrittenIsOnlyMentioned(t *testing.T) {
	r := newRig(t, openCPU(t), "testdata/expected.json/cache")
	if r.score(t, dumped); strings.Count(r.said, "not being cached") != 1 {
		t.Errorf("said %q", r.said)
	}
}

func TestBadFoldersAreRefusedBeforeAnyNetworkLoads(t *testing.T) {
	one := folderOf(t, "inputs/0", "0.png")
	wantError(t, Folders{Real: one, Generated: dumped.Generated}.Check(), one, "only 1 picture", "at least 2")
	wantError(t, Folders{Real: dumped.Real, Generated: one}.Check(), one, "only 1 picture")
	wantError(t, Folders{Real: "absent", Generated: one}.Check(), "absent is not a folder")
	wantError(t, Folders{Real: dumped.Real, Generated: t.TempDir()}.Check(), "holds no pictures")
	enginetest.Must(t, Folders{Generated: one, Inputs: dumped.Inputs}.Check())
}

func TestUnusablePicturesAreNamedAndLeftOut(t *testing.T) {
	r, dir := newRig(t, openCPU(t), t.TempDir()), folderOf(t, "real/4", "a.png", "real/5", "b.png")
	enginetest.Must(t, os.WriteFile(filepath.Join(dir, "cut.jpg"), []byte("\xff\xd8\xff"), 0o666))
	enginetest.Must(t, photo.Write(filepath.Join(dir, "strip.png"), image.NewNRGBA(image.Rect(0, 0, 900, 2)), photo.Encoding{Format: photo.PNG}))
	s := r.score(t, Folders{Real: dumped.Real, Generated: dir})
	if s.Generated != 2 || len(s.Skipped) != 2 || !strings.Contains(r.said, "cut.jpg") || !strings.Contains(r.said, "900x2") || s.DINOStructMean != nil {
		t.Errorf("got %+v, and said %q", s, r.said)
	}
	enginetest.Must(t, os.Remove(filepath.Join(dir, "a.png")))
	_, err := r.Folders(context.Background(), Folders{Real: dir, Generated: dumped.Generated})
	wantError(t, err, dir, "only 1 picture")
}

func TestAnInputIsStretchedToItsTranslation(t *testing.T) {
	r, dir := newRig(t, openCPU(t), t.TempDir()), t.TempDir()
	input, err := photo.Read("testdata/inputs/1.png")
	enginetest.Must(t, err)
	enginetest.Must(t, photo.Write(filepath.Join(dir, "1_fake.png"), resize.RGB(input, 40, 40, resize.Bicubic), photo.Encoding{Format: photo.PNG}))
	s := r.score(t, Folders{Generated: dir, Inputs: dumped.Inputs})
	if *s.DINOStructMean != 0 || *s.DINOStructStd != 0 || s.FID != nil || !strings.Contains(r.said, "stretched") || !strings.Contains(r.said, "3 of the 4") {
		t.Errorf("got %+v, and said %q", s, r.said)
	}
}

func TestAColourProfileIsIgnored(t *testing.T) {
	tagged := Pictures{"../../photo/testdata/samples", []string{"profile.png"}}
	got, err := tagged.read(0)
	enginetest.Must(t, err)
	data, err := os.ReadFile(tagged.path(0))
	enginetest.Must(t, err)
	stored, err := png.Decode(bytes.NewReader(data))
	enginetest.Must(t, err)
	converted, err := photo.Decode(data)
	enginetest.Must(t, err)
	if got.digest != newPicture(imaging.Clone(stored)).digest || got.digest == newPicture(converted).digest {
		t.Error("the scores do not see the stored values")
	}
}

func TestPairing(t *testing.T) {
	for _, c := range []struct{ inputs, generated, want string }{
		{"a.jpg b.jpg c.jpg", "a.png c.png", "a.jpg=a.png c.jpg=c.png"},
		{"n_1.jpg n_10.jpg", "n_10_fake_B.png n_1_fake_B.png", "n_1.jpg=n_1_fake_B.png n_10.jpg=n_10_fake_B.png"},
		{"x_real_A.png", "x_fake_B.png", "x_real_A.png=x_fake_B.png"},
		{"a.jpg a.png", "a.jpg.png a.png.png", "a.jpg=a.jpg.png a.png=a.png.png"},
		{"s/a.jpg t/a.jpg", "t/a.png", "t/a.jpg=t/a.png"},
		{"p.jpg q.jpg", "0.png 1.png", "p.jpg=0.png q.jpg=1.png"},
		{"a.jpg a.bmp", "a.png", "rename one"},
		{"a.jpg", "a_fake.png a_real.png", "both named after"},
		{"a.jpg b.jpg", "0.png", "has no input"},
	} {
		l := listing{inputs: Pictures{Names: strings.Fields(c.inputs)}, generated: Pictures{Names: strings.Fields(c.generated)}}
		if err := l.pair(); !strings.Contains(c.want, "=") {
			wantError(t, err, c.want)
			continue
		}
		var got []string
		for i, name := range l.inputs.Names {
			got = append(got, name+"="+l.generated.Names[i])
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("got %v, want %s", got, c.want)
		}
	}
}

func TestWithoutAnyNetworkTheErrorSaysHowToSupplyOne(t *testing.T) {
	_, err := Open(context.Background(), Options{Backend: openCPU(t)})
	wantError(t, err, "pull inception ", "pt_inception-2015-12-05", "pull dino ", "pull dinov2 ")
	if !errors.Is(err, hub.ErrUnavailable) {
		t.Error("the error is not ErrUnavailable")
	}
}

func TestAnotherNetworkCannotStandInForDINO(t *testing.T) {
	hubtest.Isolate(t)
	path := filepath.Join(hub.DINO.SuppliedDir(), "model.safetensors")
	enginetest.Must(t, weights.File{Tensors: vision.Tensors{"cls_token": {Shape: []int{1, 1, 2}, Data: []float32{1, 2}}}}.Save(path))
	_, err := Open(context.Background(), Options{Backend: openCPU(t)})
	wantError(t, err, path, "do not fit")
}
