package turbo_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"frost/engine/enginetest"
	"frost/model/turbo"
	"frost/model/turbo/seeded"
)

func TestFullSizeHasSDTurbosCounts(t *testing.T) {
	want := map[string][2]int{"unet": {686, 865_910_724}, "vae": {248, 83_653_863}, "text_encoder": {372, 340_387_840}}
	config := seeded.Full()
	for file, params := range config.Params() {
		got := [2]int{len(params)}
		for _, param := range params {
			got[1] += param.Shape.Len()
		}
		if folder, _, _ := strings.Cut(file, "/"); got != want[folder] {
			t.Errorf("%s has %v tensors and weights, want %v", file, got, want[folder])
		}
	}
}

func TestANewNetworkStartsAsFROSTsDoes(t *testing.T) {
	dir := seeded.Folder(t)
	network := newNetwork(t, dir)
	network.Init(1)
	var squares, count float64
	for _, param := range network.Trained() {
		switch {
		case strings.HasSuffix(param.Name, "lora_A.weight"):
			for _, value := range param.Data {
				squares, count = squares+math.Pow(float64(value)*float64(param.Shape[0]), 2), count+1
			}
		case strings.HasSuffix(param.Name, "lora_B.weight"):
			if slices.Max(param.Data) != 0 || slices.Min(param.Data) != 0 {
				t.Errorf("%s is not zero", param.Name)
			}
		case !strings.HasPrefix(param.Name, "unet.conv_in.") || slices.Max(param.Data) == 0:
			t.Errorf("%s trains, from %v", param.Name, param.Data)
		}
	}
	if deviation := math.Sqrt(squares / count); math.Abs(deviation-1) > 0.03 {
		t.Errorf("the first matrices deviate by %g over their rank, want 1", deviation)
	}
	if skip := network.Generator(0).Tensors()["vae_b2a.decoder.skip_conv_4.weight"].Values(); slices.Min(skip) != 1e-5 || slices.Max(skip) != 1e-5 {
		t.Errorf("a skip starts as %v", skip)
	}

	tuning := seeded.TinyTuning
	tuning.TrainSkips = true
	withSkips, err := turbo.NewNetwork(openBase(t, dir), tuning)
	enginetest.Must(t, err)
	if more := len(withSkips.Trained()) - len(network.Trained()); more != 8 {
		t.Errorf("training the skips adds %d tensors, want 8", more)
	}
}

func TestLoadNamesOtherRanks(t *testing.T) {
	dir := seeded.Folder(t)
	network, err := turbo.NewNetwork(openBase(t, dir), turbo.Tuning{UNetRank: 5, VAERank: 2})
	enginetest.Must(t, err)
	wantError(t, network.Load(open(t, dir).Adapters()), "ranks of 3 in the UNet", "not 5")
}
