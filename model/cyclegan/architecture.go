package cyclegan

import (
	"encoding/json"
	"fmt"
	"slices"

	"frost/model/nn"
)

// Bounds far above any real network, so that a damaged file cannot ask for an absurd one.
const (
	maxWidth  = 4096
	maxBlocks = 1024
	maxLevels = 12
)

// architecture holds the shape of one of the generators.
type architecture struct {
	ResNet *ResNetShape `json:"resnet,omitempty"`
	UNet   *unetShape   `json:"unet,omitempty"`
	Mobile *mobileShape `json:"mobile,omitempty"`
}

// Build returns a generator from the JSON of its Architecture. Its parameters await Load.
func Build(description []byte) (nn.Generator, error) {
	var a architecture
	if err := json.Unmarshal(description, &a); err != nil {
		return nil, fmt.Errorf("has an unreadable shape (%w); copy it again", err)
	}
	return a.build()
}

func (a architecture) build() (nn.Generator, error) {
	sound := func(width int, v Variant) bool {
		return width >= 1 && width <= maxWidth && slices.Contains([]Norm{InstanceNorm, AffineNorm, NoNorm}, v.Norm)
	}
	if s := a.ResNet; s != nil && sound(s.Width, s.Variant) && s.Blocks >= 0 && s.Blocks <= maxBlocks {
		return NewResNet(*s), nil
	}
	if s := a.UNet; s != nil && sound(s.Width, s.Variant) && s.Levels >= 2 && s.Levels <= maxLevels {
		return newUNet(*s), nil
	}
	if s := a.Mobile; s != nil && len(s.Inner) <= maxBlocks {
		if !slices.ContainsFunc(slices.Concat(s.Widths[:], s.Inner), func(width int) bool { return !sound(width, s.Variant) }) {
			return newMobileResNet(*s), nil
		}
	}
	return nil, unsupported("a generator of an unknown or impossible shape")
}

func unsupported(what string) error {
	return fmt.Errorf("holds %s, which frost cannot run; give a CycleGAN, CUT, pix2pix or GAN Compression generator (ResNet or U-Net)", what)
}
