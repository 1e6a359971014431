package weights

import (
	"path/filepath"
	"reflect"
	"slices"
	"testing"
)

func TestAMappedFileGivesTheSameValuesAndOutlivesClose(t *testing.T) {
	for _, name := range []string{"mixed.safetensors", "zip.pth", "legacy.pth"} {
		index, err := Map(filepath.Join("testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		index.File() // releases every page
		file := index.File()
		index.Close()
		if !reflect.DeepEqual(file, decodeFixture(t, name)) {
			t.Errorf("%s differs when mapped", name)
		}
	}
}

func TestPartOfAHalfFileIsRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "half.safetensors")
	file := File{Tensors: map[string]Tensor{"w": {[]int{2, 2}, []float32{1, 0.1, -3, 4}}}, Half: true}
	if err := file.Save(path); err != nil {
		t.Fatal(err)
	}
	index, err := Map(path)
	if err != nil {
		t.Fatal(err)
	}
	defer index.Close()
	got := make([]float32, 2)
	if index.Tensors["w"].Read(got, 1); !slices.Equal(got, []float32{0.099975586, -3}) {
		t.Errorf("got %v", got)
	}
}
