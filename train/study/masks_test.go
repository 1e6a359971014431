package study

import (
	"os"
	"reflect"
	"testing"

	"frost/engine/enginetest"
	"frost/internal/atomicfile"
	"frost/masks"
	"frost/masks/maskfile"
	"frost/photo"
)

func TestGivenMasksAreDescribedAsTheyAre(t *testing.T) {
	newRig(t)
	computed := maskSource{dir: "cards/trainA", params: masks.DefaultParams()}
	given := computed
	given.files = maskfile.NewFolder("masks", []string{"0.png", "1.png"})
	read := func(source maskSource, name string) pictureMasks {
		p, err := source.read(name)
		enginetest.Must(t, err)
		return p
	}
	img, err := photo.Read("cards/trainB/1.png")
	enginetest.Must(t, err)
	analysis, err := masks.AnalyzeFROST(img, masks.DefaultParams())
	enginetest.Must(t, err)
	_, err = given.files.Write("0.png", analysis, atomicfile.Write)
	enginetest.Must(t, err)

	got, want := read(given, "0.png"), read(maskSource{dir: "cards/trainB", params: computed.params}, "1.png")
	if *got.bounds != *want.bounds || *got.bounds == *read(computed, "0.png").bounds || got.mosaics[0].Tiles.Width != masks.GridSize {
		t.Errorf("got the bounds %v, want the file's, %v", *got.bounds, *want.bounds)
	}
	if !reflect.DeepEqual(read(given, "1.png"), read(computed, "1.png")) {
		t.Error("a picture without a file did not get the computed masks")
	}
	enginetest.Must(t, os.Remove("masks/0_stats.npz"))
	if read(given, "0.png").bounds != nil {
		t.Error("a mask without statistics has bounds")
	}
}
