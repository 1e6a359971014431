package model

import (
	"bytes"
	"maps"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"frost/engine/enginetest"
	"frost/model/cyclegan"
	"frost/model/nn"
	"frost/model/weights"
)

const checkpoint = "cyclegan/testdata/resnet.pth"

func tinyModel() *Model {
	generators := Generators{}
	for _, direction := range []Direction{A2B, B2A} {
		generators[direction] = cyclegan.NewResNet(cyclegan.ResNetShape{Width: 2, Blocks: 1})
		nn.ParamsOf(direction.String(), generators[direction]).Init(1)
	}
	return New(Info{Name: "tiny", Family: cyclegan.Family, DomainA: "Äpfel", DomainB: `"oranges"`, Scale: 16}, generators)
}

func saved(t *testing.T, m *Model, path string) []byte {
	t.Helper()
	enginetest.Must(t, m.Save(path))
	data, err := os.ReadFile(path)
	enginetest.Must(t, err)
	return data
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error with %q", err, part)
		}
	}
}

func TestSaveAndOpenKeepEverything(t *testing.T) {
	m, run := tinyModel(), filepath.Join(t.TempDir(), "tiny")
	first := saved(t, m, filepath.Join(run, FileName))
	opened, err := Open(run)
	enginetest.Must(t, err)
	if !reflect.DeepEqual(opened.Info, m.Info) || !reflect.DeepEqual(opened.params().Tensors(), m.params().Tensors()) {
		t.Errorf("opened %+v, saved %+v, or their weights differ", opened.Info, m.Info)
	}
	opened.Info.Name = "renamed"
	if !bytes.Equal(saved(t, opened, filepath.Join(run, "copy.safetensors")), first) {
		t.Error("the same model gave other bytes")
	}
}

func TestPyTorchGeneratorsAreOneWay(t *testing.T) {
	file, err := weights.Read(checkpoint)
	enginetest.Must(t, err)
	converted := filepath.Join(t.TempDir(), "resnet.safetensors")
	enginetest.Must(t, file.Save(converted))
	for _, path := range []string{checkpoint, converted} {
		m, err := Open(path)
		enginetest.Must(t, err)
		if want := (Info{Name: "resnet", Family: "cyclegan", DomainA: "A", DomainB: "B", Scale: 256, Directions: []Direction{A2B}}); !reflect.DeepEqual(m.Info, want) {
			t.Errorf("%s: got %+v, want %+v", path, m.Info, want)
		}
		wantError(t, m.Supports(B2A), "resnet is a one-way model", "use a2b")
	}
}

func TestOpenRefusesAlteredFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "altered.safetensors")
	original := saved(t, tinyModel(), path)
	set := func(key, value string) func(weights.File) {
		return func(f weights.File) { f.Metadata[key] = value }
	}
	for want, alter := range map[string]func(weights.File){
		"format 2, and this frost reads up to 1": set(keyVersion, "2"),
		`family "sketch"`:                        set(keyFamily, "sketch"),
		"invalid scale":                          set(keyScale, "0"),
		"invalid directions":                     set(keyDirections, ""),
		"unreadable shape":                       set(keyShape, "{"),
		"impossible shape":                       set(keyShape, `{"resnet":{"width":2,"blocks":-1}}`),
		"misshapen":                              set(keyShape, `{"resnet":{"width":4096,"blocks":1000}}`),
		"NaN":                                    func(f weights.File) { f.Tensors["b2a.model.1.weight"].Data[3] = float32(math.NaN()) },
		"16 missing": func(f weights.File) {
			maps.DeleteFunc(f.Tensors, func(name string, _ weights.Tensor) bool { return strings.HasPrefix(name, "b2a") })
		},
	} {
		file, err := weights.Decode(bytes.Clone(original))
		enginetest.Must(t, err)
		alter(file)
		enginetest.Must(t, file.Save(path))
		_, err = Open(path)
		wantError(t, err, path, want)
	}
}

func TestBundledNames(t *testing.T) {
	t.Chdir(t.TempDir())
	file := &fstest.MapFile{Data: saved(t, tinyModel(), filepath.Join("zebra", FileName))}
	b := bundle{fstest.MapFS{"bundled/zebra.safetensors": file, "bundled/apple.safetensors": file, "bundled/README.md": {}}}
	if all, err := b.all(); err != nil || len(all) != 2 || all[1].Info.Name != "zebra" {
		t.Errorf("all = %v, %v", all, err)
	}
	if first, err := b.first(); err != nil || first.Info.Name != "apple" {
		t.Errorf("first = %v, %v", first, err)
	}

	// A data set's folder often has a bundled model's name, and must not hide it.
	enginetest.Must(t, os.Mkdir("apple", 0o777))
	_, err := b.open("apple")
	enginetest.Must(t, err)

	retrained := tinyModel()
	retrained.Info.Scale = 99
	saved(t, retrained, filepath.Join("zebra", FileName))
	if m, err := b.open("zebra"); err != nil || m.Info.Scale != 99 {
		t.Errorf("the run folder did not come first: %v, %v", m, err)
	}
	_, err = b.open("appel")
	wantError(t, err, "appel", "[apple zebra]")
	_, err = b.open(".")
	wantError(t, err, "has no model.safetensors")
}
