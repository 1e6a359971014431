"""The turbo recipe's judges in PyTorch: LPIPS, and the vision-aided discriminator.

Each reads its weights from a folder laid out like FROST_HOME.
"""

import hashlib
import json
import subprocess
from pathlib import Path

import lpips
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional
from transformers import CLIPVisionConfig, CLIPVisionModelWithProjection

from iteration import constant

LPIPS_SHA256 = "a78928a0af1e5f0fcb1f3b9e8f8c3a2a5a3de244d830ad5c1feddc79b8432868"
CLIP_MEAN = (0.48145466, 0.4578275, 0.40821073)
CLIP_DEVIATION = (0.26862954, 0.26130258, 0.27577711)


def write_standins(home: Path) -> None:
    """Write the tests' tiny CLIP and LPIPS."""
    subprocess.run(["go", "run", "./model/vision/standin/write", "--tiny", home], check=True)


def read_channel_weights(path: Path) -> dict[str, Tensor]:
    """The published file is an old pickle, which is opened only if it is exactly that file."""
    if hashlib.sha256(path.read_bytes()).hexdigest() != LPIPS_SHA256:
        return load_file(path)
    tensors: dict[str, Tensor] = torch.load(path, "cpu", weights_only=False)
    return tensors


def open_lpips(home: Path) -> nn.Module:
    """The lpips package's network, with its tensors swapped for the folder's, of any width."""
    network: nn.Module = lpips.LPIPS(net="vgg", pretrained=False, pnet_rand=True, verbose=False)
    tensors = load_file(home / "weights/vgg16/model.safetensors")
    tensors |= read_channel_weights(home / "weights/lpips/vgg.pth")
    for name, parameter in network.named_parameters():
        in_vgg = name.startswith("net.slice")
        parameter.data = tensors["features." + name.split(".", 2)[2] if in_vgg else name]
    return network.eval().requires_grad_(False)


def open_clip(home: Path) -> CLIPVisionModelWithProjection:
    folder = home / "weights/clip"
    config = json.loads((folder / "config.json").read_text())
    sizes = config["vision_config"] | {"projection_dim": config["projection_dim"]}
    clip = CLIPVisionModelWithProjection(CLIPVisionConfig(**sizes))
    tensors = load_file(folder / "model.safetensors")
    clip.load_state_dict({name: tensors[name] for name in clip.state_dict()})
    clip.eval().requires_grad_(False)
    return clip


def augment(images: Tensor, draws: Tensor) -> Tensor:
    """DiffAugment. An image's draws are three uniform numbers, its shift and its box's centre."""
    brightness, saturation, contrast = (draws[:, i].view(-1, 1, 1, 1) for i in range(3))
    x = images + (brightness - 0.5)
    grey = x.mean(1, keepdim=True)
    x = (x - grey) * 2 * saturation + grey
    mean = x.mean((1, 2, 3), keepdim=True)
    x = (x - mean) * (contrast + 0.5) + mean

    side = images.shape[-1]
    box, places = int(side / 2 + 0.5), torch.arange(side, device=x.device)
    boxed = []
    for axis, shape in enumerate(((-1, 1, side, 1), (-1, 1, 1, side))):
        shift, centre = (draws[:, i + axis, None].long() for i in (3, 5))
        sources, within = (places + shift).view(shape), (places - centre + box // 2).view(shape)
        inside = (sources >= 0) & (sources < side)
        x = x.take_along_dim(sources * inside, 2 + axis) * inside
        boxed.append((within >= 0) & (within < box))
    return x * ~(boxed[0] & boxed[1])


class Head(nn.Module):
    """Scores a map of patches or, as a map of one pixel, the embedding."""

    def __init__(self, width: int, hidden: int, spatial: bool) -> None:
        super().__init__()
        self.spatial = spatial
        first = nn.Conv2d(width, hidden, 3 if spatial else 1, padding=int(spatial))
        self.add_module("in", nn.utils.spectral_norm(first))
        self.out = nn.utils.spectral_norm(nn.Conv2d(hidden, 1, 1, stride=2))

    def forward(self, x: Tensor) -> Tensor:
        x = functional.leaky_relu(self.get_submodule("in")(x), 0.2)
        if self.spatial:
            taps, channels = constant((1, 3, 3, 1), x.dtype, x.device), x.shape[1]
            kernel = (torch.outer(taps, taps) / 64).expand(channels, 1, 4, 4)
            x = functional.conv2d(x, kernel, padding=1, groups=channels)
        logits: Tensor = self.out(x)
        return logits


class Critic(nn.Module):
    def __init__(self, clip: CLIPVisionModelWithProjection) -> None:
        super().__init__()
        self.clips = [clip]  # in a list, so that its weights are not the critic's
        width, embedding = clip.config.hidden_size, clip.config.projection_dim
        sizes = ((width, True), (width, True), (embedding, False))
        self.heads = nn.ModuleList(Head(size, width // 3, spatial) for size, spatial in sizes)

    def levels(self, images: Tensor) -> list[Tensor]:
        clip = self.clips[0]
        side, layers = clip.config.image_size, clip.config.num_hidden_layers
        x = functional.interpolate(images * 0.5 + 0.5, size=(side, side), mode="area")
        mean, deviation = constant((CLIP_MEAN, CLIP_DEVIATION), x.dtype, x.device).view(2, 3, 1, 1)
        seen = clip((x - mean) / deviation, output_hidden_states=True)
        grid = side // clip.config.patch_size
        patches = [seen.hidden_states[thirds * layers // 3][:, 1:] for thirds in (1, 2)]
        maps = [tokens.transpose(1, 2).unflatten(2, (grid, grid)) for tokens in patches]
        return [*maps, seen.image_embeds[:, :, None, None]]

    def forward(self, images: Tensor, draws: Tensor, target: float) -> Tensor:
        levels = self.levels(augment(images, draws))
        scores = [head(level) for head, level in zip(self.heads, levels, strict=True)]
        entropy = functional.binary_cross_entropy_with_logits
        return torch.stack([entropy(s, torch.full_like(s, target)) for s in scores]).sum()

    def tensors(self, prefix: str) -> dict[str, Tensor]:
        """The weights and the spectral norms' vectors, under frost's names."""
        return {
            f"{prefix}.{name}".removesuffix("_orig").replace("weight_u", "u"): tensor
            for name, tensor in self.state_dict(keep_vars=True).items()
            if not name.endswith("weight_v")
        }

    def load(self, prefix: str, tensors: dict[str, Tensor]) -> None:
        for name, tensor in self.tensors(prefix).items():
            tensor.data.copy_(tensors[name])
