// Package maskfile writes and reads masks in FROST's files: NumPy archives named
// after their images, and a manifest.
package maskfile

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"frost/masks"
	"frost/masks/maskfile/archive"
)

// The subfolders that hold the masks of a data set's two training folders.
const (
	SplitA = "train_A"
	SplitB = "train_B"
)

// Folder holds the mask files of one folder of images.
type Folder struct {
	dir   string
	stems map[string]string
}

// NewFolder names the files in dir for images, which are all the paths that
// photo.List gives for the image folder. Files start with the image's path less
// its extension; images that would share that, like a.jpg and a.png, keep theirs.
func NewFolder(dir string, images []string) *Folder {
	// Letter case is ignored because many file systems ignore it.
	claims := make(map[string]int, len(images))
	for _, image := range images {
		claims[strings.ToLower(withoutExtension(image))]++
	}
	stems := make(map[string]string, len(images))
	for _, image := range slices.Sorted(slices.Values(images)) {
		stem := withoutExtension(image)
		if claims[strings.ToLower(stem)] > 1 {
			stem = image
			for n := 2; claims[strings.ToLower(stem)] > 0; n++ {
				stem = fmt.Sprintf("%s~%d", image, n)
			}
			claims[strings.ToLower(stem)]++
		}
		stems[image] = stem
	}
	return &Folder{dir, stems}
}

func withoutExtension(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }

// Path is where the mask of image, one of those given to NewFolder, belongs.
func (f *Folder) Path(image string, mode masks.Mode) string {
	return filepath.Join(f.dir, f.stems[image]+"_mask_"+mode.String()+".npz")
}

// Read loads the mask of image. The error is fs.ErrNotExist if there is none.
func (f *Folder) Read(image string, mode masks.Mode) (*masks.Mask, error) {
	return Read(f.Path(image, mode))
}

// Saver is atomicfile.Write, or the Write of an atomicfile.Batch.
type Saver = func(path string, write func(io.Writer) error) error

// Write saves the three masks and the ball statistics of image, replacing any old ones.
func (f *Folder) Write(image string, analysis *masks.Analysis, save Saver) (Record, error) {
	record := Record{Filename: filepath.ToSlash(image), Stem: filepath.ToSlash(f.stems[image])}
	for _, mode := range masks.Modes() {
		mask := analysis.Mosaic(mode)
		if err := save(f.Path(image, mode), func(w io.Writer) error { return archive.WriteMask(w, mask) }); err != nil {
			return Record{}, err
		}
		record.describe(mode, mask)
	}
	return record, save(filepath.Join(f.dir, f.stems[image]+"_stats.npz"), func(w io.Writer) error { return archive.WriteStatistics(w, analysis) })
}
