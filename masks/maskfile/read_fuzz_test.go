package maskfile

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// FuzzArray varies the array inside the archive, whose checksum would otherwise stop every change.
func FuzzArray(f *testing.F) {
	paths, _ := filepath.Glob("testdata/*.npz")
	for _, path := range paths {
		archive, _ := os.ReadFile(path)
		if array, err := extract(archive, "mask"); err == nil {
			f.Add(array)
		}
	}
	f.Add([]byte("\x93NUMPY\x02\x00\xff\xff\xff\x3f{}\n"))
	f.Add([]byte("\x93NUMPY\x01\x00\x44\x00{'descr': '|S999999999', 'fortran_order': False, 'shape': (1, 1), }\n"))
	f.Fuzz(func(t *testing.T, array []byte) {
		var archive bytes.Buffer
		writer := zip.NewWriter(&archive)
		entry, _ := writer.CreateHeader(&zip.FileHeader{Name: "mask.npy"})
		if _, err := entry.Write(array); err != nil || writer.Close() != nil {
			t.Fatal(err)
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		mask, err := decode(archive.Bytes())
		runtime.ReadMemStats(&after)
		if spent := after.TotalAlloc - before.TotalAlloc; spent > 1<<24+64*uint64(len(array)) {
			t.Errorf("%d bytes took %d of memory", len(array), spent)
		}
		if err == nil && (len(mask.Values) != mask.Width*mask.Height || len(mask.Values) > len(array)) {
			t.Errorf("%d bytes gave %d values for %dx%d", len(array), len(mask.Values), mask.Width, mask.Height)
		}
	})
}
