package train

import (
	"image"
	"image/draw"
	"path/filepath"
	"testing"

	"frost/photo"
	"frost/train/config"
	"frost/train/runfolder"
)

// A loss that is not finite would end the run with an error.
func TestBlackAndWhitePicturesTrain(t *testing.T) {
	for name, recipe := range map[string]func(*testing.T, ...string) *config.Config{"cyclegan": tiny, "fast": tinyFast, "turbo": tinyTurbo} {
		t.Run(name, func(t *testing.T) {
			c := recipe(t, "max_train_steps=2", "granular_mode=fuzzy_rough")
			c.FolderA, c.FolderB = flatFolder(t, image.Black), flatFolder(t, image.White)
			mustRun(t, c, runfolder.Fresh)
			if log := readLog(t, c); len(log) != 2 {
				t.Errorf("the log is %v", log)
			}
		})
	}
}

func flatFolder(t *testing.T, fill image.Image) string {
	dir, img := t.TempDir(), image.NewNRGBA(image.Rect(0, 0, 7, 5))
	draw.Draw(img, img.Rect, fill, image.Point{}, draw.Src)
	must(t, photo.Write(filepath.Join(dir, "flat.png"), img, photo.Encoding{}))
	return dir
}
