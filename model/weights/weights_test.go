package weights

import (
	"archive/zip"
	"bytes"
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// reference/dump_weights.py writes the files in testdata.

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func decodeFixture(t *testing.T, name string) File {
	t.Helper()
	file, err := Decode(fixture(t, name))
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return file
}

func TestEveryFormatGivesPyTorchsValues(t *testing.T) {
	want := decodeFixture(t, "want.safetensors").Tensors
	if half := want["half"].Data; len(want) != 11 || half[0] != 1.5 || half[1] != -65504 {
		t.Fatalf("want.safetensors has %d tensors and half = %v", len(want), half)
	}
	for name, want := range map[string]map[string]Tensor{
		"mixed.safetensors": want,
		"zip.pth":           want,
		"protocol4.pth":     want,
		"legacy.pth":        want,
		"nested.pth":        {"state_dict.w": {[]int{2}, []float32{1, 1}}},
		"python2.pth":       {"w": {[]int{2, 2}, []float32{1, 3, 2, 4}}},
	} {
		if got := decodeFixture(t, name).Tensors; !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %v\nwant %v", name, got, want)
		}
	}
}

func TestSaveIsRepeatableAndReadsBack(t *testing.T) {
	file := decodeFixture(t, "mixed.safetensors")
	if file.Metadata["note"] != "größe" {
		t.Fatalf("metadata = %v", file.Metadata)
	}
	file.Metadata["a"], file.Metadata["z"] = "1", "2"
	path := filepath.Join(t.TempDir(), "saved.safetensors")
	distinct := map[string]bool{}
	for range 4 {
		if err := file.Save(path); err != nil {
			t.Fatal(err)
		}
		data, _ := os.ReadFile(path)
		distinct[string(data)] = true
	}
	if len(distinct) != 1 {
		t.Errorf("four saves gave %d different files", len(distinct))
	}
	if got, err := Read(path); err != nil || !reflect.DeepEqual(got, file) {
		t.Errorf("read back %v, %v; want %v", got, err, file)
	}
}

func TestTruncationIsNamedAtEveryLength(t *testing.T) {
	for _, name := range []string{"mixed.safetensors", "zip.pth", "legacy.pth"} {
		data := fixture(t, name)
		for size := len(legacyMagic); size < len(data); size++ {
			if _, err := Decode(data[:size]); err == nil || !strings.Contains(err.Error(), "truncated") {
				t.Fatalf("%s cut to %d bytes: %v", name, size, err)
			}
		}
	}
}

func zipOf(t *testing.T, name, content string) []byte {
	t.Helper()
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	entry, err := archive.Create(name)
	if err == nil {
		_, err = entry.Write([]byte(content))
	}
	if err != nil || archive.Close() != nil {
		t.Fatal("cannot build the archive:", err)
	}
	return buffer.Bytes()
}

func TestBadFilesGetOneClearLine(t *testing.T) {
	python2With := func(old, replacement string) []byte {
		return bytes.Replace(fixture(t, "python2.pth"), []byte(old), []byte(replacement), 1)
	}
	const offset, shape, strides = "Q\x8a\x00", "(\x8a\x01\x02\x8a\x01\x02t", "(\x8a\x01\x01\x8a\x01\x02t"
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"empty":            {nil, "empty"},
		"text":             {[]byte("<html>Not Found</html>"), "not a safetensors or PyTorch"},
		"LFS pointer":      {[]byte("version https://git-lfs.github.com/spec/v1\n"), "git lfs pull"},
		"other zip":        {zipOf(t, "latest_net_G.pth", "x"), "unpack it"},
		"inflating zip":    {zipOf(t, "a/data.pkl", strings.Repeat("N", 1<<20)), "times its size"},
		"whole module":     {fixture(t, "module.pth"), `"torch.nn.modules.linear.Linear"`},
		"other code":       {zipOf(t, "a/data.pkl", "\x80\x02cmath\nsqrt\nK\x04\x85R."), `"math.sqrt"`},
		"no tensors":       {zipOf(t, "a/data.pkl", "\x80\x02K\x01."), "no named tensors"},
		"dict in itself":   {zipOf(t, "a/data.pkl", "\x80\x02}q\x00U\x01ah\x00s."), "no named tensors"},
		"overlong string":  {zipOf(t, "a/data.pkl", "\x80\x02X\xff\xff\xff\xffa."), "damaged"},
		"offset past end":  {python2With(offset, "QK\x01"), "outside its data"},
		"negative offset":  {python2With(offset, "QJ\xfe\xff\xff\xff"), "outside its data"},
		"offset no number": {python2With(offset, "QN"), "malformed"},
		"huge shape":       {python2With(shape, "(J\xff\xff\xff\x7fJ\xff\xff\xff\x7ft"), "outside its data"},
		"stride past end":  {python2With(strides, "(K\x01K\x03t"), "outside its data"},
		"too few strides":  {python2With(strides, "(K\x01t"), "outside its data"},
	} {
		_, err := Decode(c.data)
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %v, want one line with %q", name, err, c.want)
		}
	}
}

func TestAChangedByteInAnArchiveIsNoticed(t *testing.T) {
	data := fixture(t, "nested.pth")
	data[bytes.Index(data, []byte("\x00\x00\x80\x3f\x00\x00\x80\x3f"))]++
	if _, err := Decode(data); !errors.Is(err, zip.ErrChecksum) {
		t.Errorf("got %v, want a checksum error", err)
	}
}

func TestDenseFloat32IsNotCopied(t *testing.T) {
	for _, name := range []string{"want.safetensors", "zip.pth", "legacy.pth"} {
		data := fixture(t, name)
		file, err := Decode(data)
		if err != nil {
			t.Fatal(err)
		}
		for _, tensor := range file.Tensors {
			clear(tensor.Data)
		}
		if bytes.Equal(data, fixture(t, name)) {
			t.Errorf("no tensor of %s lies in the file's bytes", name)
		}
	}
}

func TestFinite(t *testing.T) {
	for value, want := range map[float64]bool{math.MaxFloat32: true, math.Inf(-1): false, math.NaN(): false} {
		if got := (Tensor{Data: []float32{0, float32(value)}}).Finite(); got != want {
			t.Errorf("Finite with %v = %v", value, got)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, name := range []string{"mixed.safetensors", "zip.pth", "legacy.pth", "python2.pth"} {
		f.Add(fixture(f, name))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, _ := Decode(data)
		for name, tensor := range file.Tensors {
			count := 1
			for _, n := range tensor.Shape {
				count *= n
			}
			if count != len(tensor.Data) {
				t.Errorf("%s has shape %v and %d values", name, tensor.Shape, len(tensor.Data))
			}
		}
	})
}
