package turbo

import (
	"cmp"
	"fmt"
	"os"

	"frost/engine"
	"frost/internal/hub"
	"frost/model/nn"
	"frost/model/weights"
)

// BaseVariable names the environment variable that replaces every model's base.
const BaseVariable = "FROST_TURBO_BASE"

// The weights of a base. Each may also be its half-precision twin.
const (
	unetFile = "unet/diffusion_pytorch_model.safetensors"
	vaeFile  = "vae/diffusion_pytorch_model.safetensors"
	textFile = "text_encoder/model.safetensors"
)

// Base is SD-Turbo, or another model of its architecture. It is safe for concurrent use.
type Base struct {
	Config    Config
	files     hub.Files
	unet, vae map[string]weights.Stored
	prompts   recent[*engine.Variable]
}

// Source says where a base's files are: location is a hub repository, a folder
// in the hub's layout, or "" for SD-Turbo.
func Source(location string) hub.Source {
	return hub.SDTurbo.At(cmp.Or(os.Getenv(BaseVariable), location))
}

// OpenBase maps the files of a Source. It downloads nothing.
func OpenBase(location string) (*Base, error) {
	files, err := hub.Cached(Source(location))
	if err != nil {
		return nil, err
	}
	b := &Base{files: files}
	for _, file := range b.Config.Files() {
		if err := file.read(files.Path(file.Name)); err != nil {
			return nil, err
		}
	}
	if c := b.Config; c.UNet.TextWidth != c.Text.Width {
		return nil, fmt.Errorf("%s takes prompts of width %d, and the text encoder gives %d; use the parts of one model",
			files.Path(unetFile), c.UNet.TextWidth, c.Text.Width)
	}
	if b.unet, err = b.open(unetFile, nil); err != nil {
		return nil, err
	}
	b.vae, err = b.open(vaeFile, nil)
	return b, err
}

// Params lists the tensors that one of a base's weights files holds, by that file's name.
func (c *Config) Params() map[string]nn.Params {
	return map[string]nn.Params{
		unetFile: nn.ParamsOf("", newUNet(c.UNet, c.VAE.Latent)),
		vaeFile:  nn.ParamsOf("", newVAE(c.VAE)),
		textFile: nn.ParamsOf(textPrefix, newTextEncoder(c.Text)),
	}
}

// open maps a weights file, and checks it against the configuration after tidy, if given, has seen it.
func (b *Base) open(name string, tidy func(map[string]weights.Stored)) (map[string]weights.Stored, error) {
	index, err := weights.Map(b.files.Path(name))
	if err != nil {
		return nil, err
	}
	if tidy != nil {
		tidy(index.Tensors)
	}
	if err := b.Config.Params()[name].Fit(index.Tensors); err != nil {
		return nil, fmt.Errorf("%s: %w", b.files.Path(name), err)
	}
	return index.Tensors, nil
}

// tensors names the base's tensors as a Network does.
func (b *Base) tensors() map[string]weights.Stored {
	tensors := map[string]weights.Stored{}
	for name, tensor := range b.unet {
		tensors["unet."+name] = tensor
	}
	for name, tensor := range b.vae {
		tensors["vae."+name], tensors["vae_b2a."+name] = tensor, tensor
	}
	return tensors
}
