"""The scores as their originals compute them: clean-fid, pytorch-fid, timm and transformers.

Run as a script, it writes seeded weights for the three networks into a FROST_HOME.
"""

import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import scipy.linalg
import torch
from cleanfid import fid
from cleanfid.resize import build_resizer
from numpy.typing import NDArray
from PIL import Image
from pytorch_fid import inception
from safetensors.torch import load_file, save_file
from timm.models.vision_transformer import VisionTransformer
from torch import Tensor, nn
from torch.nn import functional
from torchvision import transforms
from transformers import Dinov2Config, Dinov2Model

State = dict[str, Tensor]
Features = NDArray[np.float64]

FILES = {
    "inception": "weights/inception/pt_inception-2015-12-05-6726825d.pth",
    "dino": "weights/dino/model.safetensors",
    "dinov2": "weights/dinov2/model.safetensors",
}
KID_SEED = 42


def seeded(state: State, gain: float = 1.0) -> State:
    """Fill a state dict by name, so that Go can draw the same. Kernels have variance gain/fan-in."""
    filled = {}
    for name, tensor in state.items():
        draws = np.random.default_rng(zlib.crc32(name.encode())).random(tensor.shape) * 2 - 1
        if tensor.dim() > 1 and name.endswith("weight"):
            draws *= np.sqrt(3 * gain / tensor[0].numel())
        elif name.endswith(("weight", "running_var", "lambda1")):
            draws = 1 + draws / 2
        else:
            draws /= 8
        filled[name] = torch.tensor(draws).to(tensor.dtype)
    return filled


def fid_inception(state: State | None = None) -> nn.Module:
    """pytorch-fid's network, with the given weights or seeded ones in place of its download."""
    with (
        mock.patch.object(inception, "load_state_dict_from_url"),
        mock.patch.object(nn.Module, "load_state_dict"),
    ):
        network: nn.Module = inception.fid_inception_v3()
    network.load_state_dict(state or seeded(network.state_dict(), gain=1.6))
    return network.eval()


def without_classifier(network: nn.Module) -> nn.Module:
    network.fc = nn.Identity()
    return network


def dino(**shape: Any) -> Any:  # noqa: ANN401
    shape = shape or {"patch_size": 8, "embed_dim": 768, "depth": 12, "num_heads": 12}
    return VisionTransformer(num_classes=0, **shape).eval()


def dinov2(**shape: Any) -> Any:  # noqa: ANN401
    shape = shape or {"hidden_size": 384, "num_attention_heads": 6, "image_size": 518}
    return Dinov2Model(Dinov2Config(**shape)).eval()


def read_state(path: Path) -> State:
    return torch.load(path) if path.suffix == ".pth" else load_file(path)


def clean_pixels(image: Image.Image) -> Tensor:
    resized = build_resizer("clean")(np.array(image))
    return (torch.from_numpy(resized).permute(2, 0, 1) - 128) / 128


def imagenet_pixels(resampling: str) -> Callable[[Image.Image], Tensor]:
    steps: Callable[[Image.Image], Tensor] = transforms.Compose(
        [
            transforms.Resize(224, transforms.InterpolationMode(resampling)),
            transforms.ToTensor(),
            transforms.Normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225)),
        ]
    )
    return steps


def dino_keys(vit: Any, x: Tensor) -> Tensor:  # noqa: ANN401
    """The last block's keys. Positions are resampled as DINO does, which timm does not offer."""
    patches = vit.patch_embed.proj(x)
    grid, (rows, columns) = vit.patch_embed.grid_size[0], patches.shape[2:]
    positions = vit.pos_embed[:, 1:].unflatten(1, (grid, grid)).permute(0, 3, 1, 2)
    if rows != grid or x.shape[2] != x.shape[3]:
        factors = ((rows + 0.1) / grid, (columns + 0.1) / grid)
        positions = functional.interpolate(positions, scale_factor=factors, mode="bicubic")
    first = (vit.cls_token + vit.pos_embed[:, :1]).expand(len(x), -1, -1)
    tokens = vit.blocks[:-1](torch.cat([first, (patches + positions).flatten(2).mT], 1))
    keys: Tensor = vit.blocks[-1].attn.qkv(vit.blocks[-1].norm1(tokens)).chunk(3, -1)[1]
    return keys


def dinov2_parts(vit: Any, x: Tensor) -> tuple[Tensor, Tensor]:  # noqa: ANN401
    """The normalised class token, and the last block's keys."""
    keys: list[Tensor] = []
    last = vit.encoder.layer[-1].named_modules()
    projection = next(layer for name, layer in last if name.endswith(("key", "k_proj")))
    with projection.register_forward_hook(lambda _layer, _x, y: keys.append(y)):
        return vit(x).pooler_output, keys[0]


def structure_distance(before: Tensor, after: Tensor) -> float:
    def similarities(keys: Tensor) -> Tensor:
        norms = keys.norm(dim=1, keepdim=True)
        cosines: Tensor = keys @ keys.T / (norms @ norms.T).clamp(min=1e-8)
        return cosines

    return float(functional.mse_loss(similarities(before), similarities(after)))


def frechet(x: Features, y: Features) -> float:
    """clean-fid's own function, which needs an argument that SciPy has since dropped."""
    root = scipy.linalg.sqrtm
    with mock.patch.object(scipy.linalg, "sqrtm", lambda m, disp: (root(m), None)):
        return float(fid.frechet_distance(x.mean(0), np.cov(x.T), y.mean(0), np.cov(y.T)))


def kid(real: Features, generated: Features, largest_subset: int = 1000) -> float:
    """clean-fid's own function, on frost's subsets."""
    random = np.random.default_rng(KID_SEED)
    with mock.patch("numpy.random.choice", lambda n, m, replace: np.argsort(random.random(n))[:m]):
        return float(fid.kernel_distance(generated, real, max_subset_size=largest_subset))


def write_seeded(home: Path) -> None:
    for path in FILES.values():
        (home / path).parent.mkdir(parents=True, exist_ok=True)
    torch.save(fid_inception().state_dict(), home / FILES["inception"])
    save_file(seeded(dino().state_dict()), home / FILES["dino"])
    vit = dinov2()
    vit.load_state_dict(seeded(vit.state_dict()))
    vit.save_pretrained((home / FILES["dinov2"]).parent)


if __name__ == "__main__":
    write_seeded(Path(sys.argv[1]))
