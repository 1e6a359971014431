package masks

import (
	"image"
	"math/rand/v2"
	"reflect"
	"testing"
)

func TestVectorKernelsGiveTheSameBitsAsGo(t *testing.T) {
	if len(vectorKernels()) == 0 {
		t.Skip("this processor has no vector kernels")
	}
	defer func(kept kernels) { fastest = kept }(fastest)
	random := rand.New(rand.NewPCG(3, 4))
	images := map[string]*image.NRGBA{
		"noise":  filled(131, 70, func() uint8 { return uint8(random.Uint32()) }),
		"flat":   filled(48, 48, func() uint8 { return 200 }), // full of ties
		"pixel":  filled(1, 1, func() uint8 { return 9 }),
		"shapes": readImage(t, "testdata/golden/shapes_200x150.png"),
	}
	for name, img := range images {
		for _, params := range []Params{DefaultParams(), unusualParams} {
			results := func(set kernels) []any {
				fastest = set
				analysis := mustAnalyze(t, img, params)
				return []any{*newEvidence(img, params), analysis.Fine, analysis.Coarse}
			}
			want := results(goKernels)
			for _, set := range vectorKernels() {
				if !reflect.DeepEqual(results(set), want) {
					t.Errorf("%s: %s differs from Go with fine patches of %d", name, set.name, params.FinePatch)
				}
			}
		}
	}
}
