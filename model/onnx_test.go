package model

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"flag"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"frost/engine"
	"frost/engine/cpu"
	"frost/engine/enginetest"
	"frost/model/nn"
	"frost/model/onnx"
)

var (
	onnxPython = flag.String("onnx-python", "", "a Python with onnx and onnxruntime, which runs each exported file and records those that agree")
	onnxModels = flag.String("onnx-models", "", "more models for -onnx-python to check, separated by spaces")
)

// checkedExports lists the digests of files on which ONNX Runtime agreed with the engine.
const checkedExports = "testdata/onnx.json"

func TestONNXFilesAreThoseThatONNXRuntimeChecked(t *testing.T) {
	paths, _ := filepath.Glob("cyclegan/testdata/*.pth")
	paths = slices.DeleteFunc(paths, func(path string) bool { return nameOf(path) == "patchgan" })
	digests := map[string]string{}
	for _, path := range append(paths, "../testdata/formats/fast.safetensors") {
		digests[nameOf(path)] = exportAndCheck(t, path)
	}
	got, err := json.MarshalIndent(digests, "", " ")
	enginetest.Must(t, err)
	if *onnxPython != "" && !t.Failed() {
		enginetest.Must(t, os.WriteFile(checkedExports, got, 0o666))
	}
	if want, err := os.ReadFile(checkedExports); err != nil || string(got) != string(want) {
		t.Errorf("the files differ from those in %s (%v); if that is meant, run make check-onnx. They are now %s", checkedExports, err, got)
	}
}

func TestONNXFilesOfOtherModels(t *testing.T) {
	if *onnxPython == "" {
		t.Skip("make check-onnx runs this")
	}
	for _, name := range append(BundledNames(), strings.Fields(*onnxModels)...) {
		exportAndCheck(t, name)
	}
}

func exportAndCheck(t *testing.T, name string) (digest string) {
	m, err := Open(name)
	enginetest.Must(t, err)
	path := filepath.Join(t.TempDir(), "model.onnx")
	enginetest.Must(t, m.SaveONNX(t.Context(), path, m.Info.Directions[0]))
	if *onnxPython != "" {
		compareWithRuntime(t, m, path)
	}
	file, err := os.ReadFile(path)
	enginetest.Must(t, err)
	return fmt.Sprintf("%x", sha256.Sum256(file))
}

// compareWithRuntime tries one size that the network takes as it is, and one that needs padding.
func compareWithRuntime(t *testing.T, m *Model, path string) {
	const tolerance = 1e-4
	backend, err := cpu.New(cpu.Options{Threads: 1, Precision: "fp32"})
	enginetest.Must(t, err)
	defer backend.Close()
	translator, direction := NewTranslator(m, backend), m.Info.Directions[0]
	defer translator.Close()
	for _, size := range []image.Point{{256, 256}, {203, 141}} {
		picture := image.NewNRGBA(image.Rectangle{Max: size})
		_, _ = rand.NewChaCha8([32]byte{}).Read(picture.Pix)
		key := planKey{direction: direction, grid: translator.gridFor(size, direction)}
		want, _, err := translator.run(t.Context(), key, pass{picture: picture})
		enginetest.Must(t, err)
		worst := 0.0
		for i, got := range runONNX(t, path, picture) {
			worst = max(worst, math.Abs(float64(got-want[i/(3*size.X)*3*key.grid.X+i%(3*size.X)])))
		}
		t.Logf("%s at %v: largest difference %.1e", m.Info.Name, size, worst)
		if worst > tolerance || math.IsNaN(worst) {
			t.Errorf("%s at %v is off by over %v", m.Info.Name, size, tolerance)
		}
	}
}

func runONNX(t *testing.T, path string, picture *image.NRGBA) []float32 {
	size := picture.Rect.Size()
	values := make([]float32, 3*size.X*size.Y)
	FromPixels(values, picture)
	input, err := binary.Append(nil, binary.LittleEndian, values)
	enginetest.Must(t, err)
	python := exec.Command(*onnxPython, "../reference/run_onnx.py", path, strconv.Itoa(size.Y), strconv.Itoa(size.X))
	python.Stdin, python.Stderr = strings.NewReader(string(input)), os.Stderr
	output, err := python.Output()
	enginetest.Must(t, err)
	if len(output) != len(input) {
		t.Fatalf("ONNX Runtime returned %d bytes for %d", len(output), len(input))
	}
	_, err = binary.Decode(output, binary.LittleEndian, values)
	enginetest.Must(t, err)
	return values
}

type adHocGenerator struct{ nn.Func }

func (adHocGenerator) Grid() (multiple, minimum int) { return 4, 8 }
func (adHocGenerator) Architecture() any             { return nil }

func TestONNXRefusesWhatHoldsAtOneSizeOnly(t *testing.T) {
	for name, forward := range map[string]nn.Func{
		"a fixed size":  func(x *engine.Value) *engine.Value { return x.Nearest(7, 7) },
		"a fixed crop":  func(x *engine.Value) *engine.Value { return x.Slice(1, 0, 5) },
		"a flat vector": func(x *engine.Value) *engine.Value { return x.Reshape(x.Shape.Len()) },
	} {
		if _, err := onnx.Encode(t.Context(), adHocGenerator{forward}, nil); err == nil {
			t.Errorf("%s was exported", name)
		}
	}
}
