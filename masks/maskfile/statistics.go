package maskfile

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"codeberg.org/sbinet/npyio/npy"

	"frost/masks"
)

// ReadBalls loads the approximations of image's fine and coarse balls. The error is fs.ErrNotExist if there are none.
func (f *Folder) ReadBalls(image string) (balls [2][]masks.Ball, err error) {
	path := filepath.Join(f.dir, f.stems[image]+"_stats.npz")
	archive, err := os.ReadFile(path)
	if err != nil {
		return balls, err
	}
	for i, scale := range []string{"fine", "coarse"} {
		lower, upper := readVector(archive, scale+"_L"), readVector(archive, scale+"_U")
		if len(lower) == 0 || len(lower) != len(upper) {
			return balls, fmt.Errorf("read %s: it has no %s_L and %s_U of one length; make it again with frost masks", path, scale, scale)
		}
		for ball := range lower {
			balls[i] = append(balls[i], masks.Ball{Lower: float64(lower[ball]), Upper: float64(upper[ball])})
		}
	}
	return balls, nil
}

// readVector returns nil for anything but a whole vector of floats.
func readVector(archive []byte, key string) []float32 {
	defer func() { _ = recover() }() // npyio slices past the end of a malformed header
	data, err := extract(archive, key)
	if err != nil {
		return nil
	}
	reader, err := npy.NewReader(bytes.NewReader(data))
	if err != nil || len(reader.Header.Descr.Shape) != 1 || reader.Header.Descr.Shape[0] > len(data) {
		return nil
	}
	var vector npy.Array
	if reader.Read(&vector) != nil {
		return nil
	}
	values, _ := floats(vector.Data())
	return values
}
