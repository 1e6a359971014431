package turbo

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"frost/model/weights"
)

const (
	downSuffix = ".lora_A.weight"
	upSuffix   = ".lora_B.weight"
)

// Adapters are a trained model's own tensors: LoRA matrices, skip convolutions,
// and any of the base's tensors that it replaces.
type Adapters struct {
	tensors map[string]weights.Stored

	opening sync.Mutex
	network *Network // merged with the base, once that is open
	prompts recent[projections]
}

// NewAdapters takes the tensors of one of our model files. They are checked
// against the base when that is opened.
func NewAdapters(tensors map[string]weights.Stored) (*Adapters, error) {
	a := &Adapters{tensors: tensors}
	if tuning := a.Tuning(); tuning.UNetRank < 1 || tuning.VAERank < 1 {
		return nil, errors.New("lacks the adapters of a turbo model; copy it again")
	}
	return a, nil
}

// IsCheckpoint reports whether a PyTorch file is one of img2img-turbo's or FROST's.
func IsCheckpoint(tensors map[string]weights.Stored) bool {
	return hasPrefix(tensors, "sd_encoder.") || hasPrefix(tensors, pairedPrefix)
}

const pairedPrefix = "state_dict_unet."

func hasPrefix(tensors map[string]weights.Stored, prefix string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(tensors)), func(name string) bool { return strings.HasPrefix(name, prefix) })
}

// checkpointNames turns a checkpoint's names into ours.
var checkpointNames = strings.NewReplacer(
	"sd_encoder.", "unet.", "sd_decoder.", "unet.", "sd_other.", "unet.", "sd_vae_dec.", "",
	".base_layer.", ".", ".vae_skip.", ".",
)

// Import takes the tensors of a checkpoint of img2img-turbo or FROST. It has
// both VAEs twice, and the originals end up with the second copy.
func Import(checkpoint map[string]weights.Stored) (*Adapters, error) {
	if hasPrefix(checkpoint, pairedPrefix) {
		return nil, errors.New("holds a pix2pix-turbo model, which frost cannot run; give a CycleGAN-Turbo checkpoint")
	}
	tensors := map[string]weights.Stored{}
	for name, tensor := range checkpoint {
		if renamed := checkpointNames.Replace(name); strings.HasPrefix(renamed, "unet.") || strings.HasPrefix(renamed, "vae") {
			tensors[renamed] = tensor
		}
	}
	return NewAdapters(tensors)
}

// Generator returns the direction from domain A if side is 0, and from B if it is 1.
func (a *Adapters) Generator(side int) Generator { return merged{adapters: a, side: side} }

// Tuning returns the ranks.
func (a *Adapters) Tuning() Tuning {
	return Tuning{UNetRank: a.rank("unet.conv_in"), VAERank: a.rank("vae.encoder.conv_in")}
}

func (a *Adapters) rank(layer string) int {
	if shape := a.tensors[layer+downSuffix].Shape; len(shape) > 0 {
		return shape[0]
	}
	return 0
}

// ready tries again after a failure, since the base may have been fetched meanwhile.
func (a *Adapters) ready(location string) error {
	a.opening.Lock()
	defer a.opening.Unlock()
	if a.network != nil {
		return nil
	}
	base, err := OpenBase(location)
	if err != nil {
		return err
	}
	network := newNetwork(base, a.rank)
	tensors, err := network.bind(a.tensors, nil)
	if err != nil {
		return err
	}
	if err := a.checkFinite(); err != nil {
		return err
	}
	network.merge(tensors)
	a.network = network
	return nil
}

func (a *Adapters) checkFinite() error {
	names := slices.Sorted(maps.Keys(a.tensors))
	diverged := make([]bool, len(names))
	inParallel(len(names), func(w *workspace, job int) {
		tensor := a.tensors[names[job]]
		values := sized(&w.buffer, tensor.Len())
		tensor.Read(values, 0)
		tensor.Release()
		diverged[job] = !weights.Tensor{Data: values}.Finite()
	})
	if i := slices.Index(diverged, true); i >= 0 {
		return fmt.Errorf("has NaN or infinite weights in %q; training diverged, so use an earlier checkpoint", names[i])
	}
	return nil
}

func lazily(stored map[string]weights.Stored) map[string]weights.Lazy {
	tensors := make(map[string]weights.Lazy, len(stored))
	for name, tensor := range stored {
		tensors[name] = weights.Lazy{Shape: tensor.Shape, Values: func() []float32 { return tensor.Tensor().Data }}
	}
	return tensors
}
