package cyclegan

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"frost/model/nn"
	"frost/model/weights"
)

var (
	// wrapperKey matches what DataParallel, torch.compile and training scripts put in front.
	wrapperKey   = regexp.MustCompile(`^((module|_orig_mod|state_dict)\.)+`)
	statisticKey = regexp.MustCompile(`\.(running_mean|running_var|num_batches_tracked)$`)
	filterKey    = regexp.MustCompile(`^model\.\d+\.filt$`)
	blockKey     = regexp.MustCompile(`^model\.(\d+)\.conv_block\.`)
)

// Import builds and loads the generator in a PyTorch state dict, working out its
// architecture from the names and shapes of the tensors.
func Import(tensors map[string]weights.Tensor) (nn.Generator, error) {
	state := unwrap(tensors)
	architecture, err := state.architecture()
	if err != nil {
		return nil, err
	}
	generator, err := architecture.build()
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(state, isBuffer)
	if err := nn.ParamsOf("", generator).Load(state); err != nil {
		return nil, err
	}
	return generator, nil
}

type stateDict map[string]weights.Tensor

func unwrap(tensors map[string]weights.Tensor) stateDict {
	state := stateDict{}
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		state[wrapperKey.ReplaceAllString(name, "")] = tensors[name]
	}
	return state
}

// isBuffer finds running statistics, which give way to each image's own, and
// CUT's constant filters.
func isBuffer(name string, tensor weights.Tensor) bool {
	taps := tensor.Shape[min(1, len(tensor.Shape)):]
	isBlur := slices.Equal(taps, []int{1, 3, 3}) || slices.Equal(taps, []int{1, 4, 4})
	return statisticKey.MatchString(name) || (filterKey.MatchString(name) && isBlur)
}

func (s stateDict) has(name string) bool {
	_, found := s[name]
	return found
}

// kernel returns the shape of a layer's weight if the layer is a convolution.
func (s stateDict) kernel(layer string) []int {
	if shape := s[layer+".weight"].Shape; len(shape) == 4 {
		return shape
	}
	return nil
}

func (s stateDict) isConv(layer string) bool { return s.kernel(layer) != nil }

func (s stateDict) architecture() (architecture, error) {
	switch {
	case s.isConv("model.1") && s.isConv("model.10.conv_block.1.conv.0"):
		shape, err := s.mobileShape()
		return architecture{Mobile: &shape}, err
	case s.isConv("model.1") && s.kernel("model.1")[2] == 7:
		shape, err := s.resNetShape()
		return architecture{ResNet: &shape}, err
	case s.isConv("model.model.0"):
		shape, err := s.unetShape()
		return architecture{UNet: &shape}, err
	case s.isDiscriminator():
		return architecture{}, errors.New("holds a discriminator, which only scores pictures; give the generator, such as latest_net_G_A.pth")
	}
	return architecture{}, unsupported("an unknown network")
}

// isDiscriminator recognises the first layer of a PatchGAN or a PixelGAN.
func (s stateDict) isDiscriminator() bool {
	return (s.isConv("model.0") && s.kernel("model.0")[2] == 4) || (s.isConv("net.0") && s.kernel("net.0")[2] == 1)
}

func (s stateDict) resNetShape() (shape ResNetShape, err error) {
	layer := func(index int) string { return fmt.Sprint("model.", index) }
	shape.Width = s.kernel("model.1")[0]
	shape.BlurDown = s.isConv("model.8")
	first := 10
	if shape.BlurDown {
		first = 12
	}
	for name := range s {
		if match := blockKey.FindStringSubmatch(name); match != nil {
			index, _ := strconv.Atoi(match[1]) // too large a number saturates, and is refused later
			shape.Blocks = max(shape.Blocks, index+1-first)
		}
	}
	block := layer(first) + ".conv_block."
	shape.ZeroPad = s.isConv(block + "0")
	shape.Dropout = s.isConv(block+"6") || s.isConv(block+"4")
	shape.BlurUp = s.isConv(layer(first + shape.Blocks + 1))
	last := first + shape.Blocks + 7
	if shape.BlurUp {
		last += 2
	}
	shape.Variant, err = s.variant("model.1", "model.2", s.kernel(layer(last)), 0)
	return shape, err
}

func (s stateDict) mobileShape() (shape mobileShape, err error) {
	layer := func(index int) string { return fmt.Sprint("model.", index) }
	width := func(layer string, axis int) int {
		if !s.isConv(layer) {
			return 0
		}
		return s.kernel(layer)[axis]
	}
	end := 10
	for ; s.isConv(layer(end) + ".conv_block.1.conv.0"); end++ {
		shape.Inner = append(shape.Inner, width(layer(end)+".conv_block.1.conv.2", 0))
	}
	shape.Widths = [5]int{width("model.1", 0), width("model.4", 0), width("model.7", 0), width(layer(end), 1), width(layer(end+3), 1)}
	shape.Variant, err = s.variant("model.1", "model.2", s.kernel(layer(end+7)), 0)
	return shape, err
}

func (s stateDict) unetShape() (shape unetShape, err error) {
	shape.Width, shape.Levels = s.kernel("model.model.0")[0], 1
	innermost := ""
	for level := "model.model.1"; s.isConv(level + ".model.1"); level += ".model.3" {
		shape.Levels++
		innermost = level
	}
	shape.Variant, err = s.variant("model.model.0", innermost+".model.4", s.kernel("model.model.3"), 1)
	return shape, err
}

// variant reads the first convolution, one norm layer, and the last kernel,
// whose output channels are on outAxis. A norm without scale or statistics
// leaves no tensor, but CycleGAN gives convolutions a bias only with instance norm.
func (s stateDict) variant(first, norm string, last []int, outAxis int) (Variant, error) {
	in, out := s.kernel(first)[1], 3
	if last != nil {
		out = last[outAxis]
	}
	v := Variant{NoBias: !s.has(first + ".bias"), GreyIn: in == 1, GreyOut: out == 1}
	if in != v.inputs() || out != v.outputs() {
		return v, fmt.Errorf("maps %d channels to %d; give a generator of colour or grey pictures", in, out)
	}
	switch {
	case s.has(norm + ".weight"):
		v.Norm = AffineNorm
	case v.NoBias && !s.has(norm+".running_mean"):
		v.Norm = NoNorm
	}
	return v, nil
}
