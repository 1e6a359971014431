package main

import (
	"image"
	"math"
	"os"
	"strings"
	"testing"

	"frost/engine/enginetest"
	"frost/model/weights"
	"frost/photo"
)

const mindRecord = "\x30\x00\x00\x00\x00\x00\x00\x00" + `{"header_size":16777216,"index_fields":[],"p":0}`

// refuseInOneLine wants every word in the error, and nothing written as out.
func (s shell) refuseInOneLine(line string, words ...string) {
	s.Helper()
	_, err := s.try(line)
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) || strings.Contains(err.Error(), "\n") {
			s.Errorf("%s gave %q, want one line with %q", line, err, word)
		}
	}
	for _, path := range []string{"out.png", "out.onnx", "out/config.yaml"} {
		if _, err := os.Stat(path); err == nil {
			s.Fatalf("%s wrote %s", line, path)
		}
	}
}

func (s shell) putPicture(path string, width, height int) {
	enginetest.Must(s, photo.Write(path, image.NewNRGBA(image.Rect(0, 0, width, height)), photo.Encoding{}))
}

func TestEveryCommandRefusesABadModelInOneLine(t *testing.T) {
	s := newShell(t)
	s.putPicture("a/1.png", 40, 30)
	generator, ours := s.fixture("model/cyclegan/testdata/resnet.pth"), s.fixture("testdata/formats/fast.safetensors")
	diverged, err := weights.Decode(s.fixture("model/cyclegan/testdata/resnet.pth"))
	enginetest.Must(t, err)
	diverged.Tensors["model.1.weight"].Data[5] = float32(math.NaN())
	enginetest.Must(t, diverged.Save("diverged.safetensors"))
	s.put("g.pth", generator)
	s.run("models export g.pth -o g.onnx")
	for cause, content := range map[string][]byte{
		"it is empty":            nil,
		"truncated or damaged":   generator[:len(generator)/2],
		"copy it again":          ours[:len(ours)-1],
		"NaN":                    s.read("diverged.safetensors"),
		"a discriminator":        s.fixture("model/cyclegan/testdata/patchgan.pth"),
		"an unknown network":     s.fixture("model/weights/testdata/zip.pth"),
		"the Python code":        s.fixture("model/weights/testdata/module.pth"),
		"a Python pickle":        []byte("\x80\x04cos\ngetcwd\n)R."),
		"a MindSpore checkpoint": []byte("\x0a\x16\x0a\x01w\x12\x11\x08\x01\x12\x07Float32\x1a\x04\x00\x00\x00\x00"),
		"a MindRecord":           []byte(mindRecord),
		"an ONNX model":          s.read("g.onnx"),
		"a training checkpoint":  s.fixture("testdata/formats/checkpoint.safetensors"),
	} {
		s.put("bad.file", content)
		for _, line := range []string{"translate a/1.png -m bad.file -o out.png", "models import bad.file", "models export bad.file -o out.onnx"} {
			s.refuseInOneLine(line, "bad.file", cause)
		}
	}
	s.refuseInOneLine("train a a --from diverged.safetensors --set output_dir=out"+tinySettings, "diverged.safetensors", "NaN")
	s.refuse("models info bad", "is not a file")
}

func TestBadDataAndSettingsAreRefusedInOneLine(t *testing.T) {
	s := newShell(t)
	s.put("g.pth", s.fixture("model/cyclegan/testdata/resnet.pth"))
	s.put("x.mindrecord", []byte(mindRecord))
	s.put("x.yaml", []byte("dataset_folder: x.mindrecord\noutput_dir: out"))
	s.put("empty/notes.txt", nil)
	s.putPicture("a/1.png", 40, 30)
	s.putPicture("tall.png", 30, 40)
	for line, cause := range map[string]string{
		"train x.mindrecord": "a MindRecord", "data check x.mindrecord": "a MindRecord", "train x.yaml": "a MindRecord",
		"train a empty --set output_dir=out" + tinySettings:        "empty holds no pictures",
		"translate a/1.png -m g.pth -o out.png --direction b2a":    "one-way",
		"models export g.pth -o out.onnx --direction b2a":          "one-way",
		"translate a/1.png -m g.pth -o out.png --protect tall.png": "30x40",
		"translate a/1.png -m g.pth -o out.png --edits tall.png":   "30x40",
	} {
		s.refuseInOneLine(line, cause)
	}
}
