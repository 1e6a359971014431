"""Compare the JSON of `frost eval --real --generated --inputs` with the scores' originals.

    check_scores.py SCORES.json REAL GENERATED INPUTS [inception=FILE] [dino=FILE] [dinov2=FOLDER]

The inputs and their translations must sort alike, but for a suffix _fake.
It fails if a score is off by over 0.1%.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from transformers import Dinov2Model

import scores

Networks = dict[str, Any]

TOLERANCE = 1e-3
REALISM = {"inception": ("fid", "kid"), "dinov2": ("fd_dinov2", "kid_dinov2")}
PIXELS = {
    "inception": scores.clean_pixels,
    "dino": scores.imagenet_pixels("bilinear"),
    "dinov2": scores.imagenet_pixels("bicubic"),
}


def load(name: str, path: Path) -> Any:  # noqa: ANN401
    if name == "inception":
        return scores.without_classifier(scores.fid_inception(scores.read_state(path)))
    if name == "dinov2":
        return Dinov2Model.from_pretrained(path).eval()
    vit = scores.dino()
    vit.load_state_dict(scores.read_state(path))
    return vit


def describe(name: str, network: Any, x: Tensor) -> tuple[Tensor, Tensor]:  # noqa: ANN401
    """A batch's features and keys. What a network does not give is empty."""
    nothing = torch.empty(len(x), 0)
    if name == "inception":
        return network(x), nothing
    if name == "dino":
        return nothing, scores.dino_keys(network, x)
    return scores.dinov2_parts(network, x)


def passes(name: str, network: Any, folder: Path) -> list[tuple[Tensor, Tensor]]:  # noqa: ANN401
    paths = sorted(folder.iterdir(), key=lambda path: path.name.replace("_fake", ""))
    images = (Image.open(path).convert("RGB") for path in paths)
    return [describe(name, network, PIXELS[name](image)[None]) for image in images]


def score_folders(networks: Networks, real: Path, generated: Path, inputs: Path) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for name, network in networks.items():
        outputs = passes(name, network, generated)
        if name in REALISM:
            sides = (passes(name, network, real), outputs)
            x, y = (torch.cat([f for f, _ in side]).double().numpy() for side in sides)
            result |= zip(REALISM[name], (scores.frechet(x, y), scores.kid(x, y)), strict=True)
        if name != "inception":
            pairs = zip(passes(name, network, inputs), outputs, strict=False)
            each = [scores.structure_distance(a[0], b[0]) for (_, a), (_, b) in pairs]
            result[f"{name}_struct_per_image"] = each
            result[f"{name}_struct_mean"], result[f"{name}_struct_std"] = (
                np.mean(each),
                np.std(each),
            )
    return result


def main(ours: str, real: str, generated: str, inputs: str, *weights: str) -> bool:
    networks = {name: load(name, Path(path)) for name, path in (w.split("=", 1) for w in weights)}
    got, agreed = json.loads(Path(ours).read_text()), bool(networks)
    for key, want in score_folders(networks, Path(real), Path(generated), Path(inputs)).items():
        error = np.max(np.abs(np.divide(got[key], want) - 1))
        print(f"{key:26} {np.mean(got[key]):14.8f} {np.mean(want):14.8f}  off by {error:.1e}")
        agreed &= bool(error <= TOLERANCE)
    return agreed


if __name__ == "__main__":
    torch.set_grad_enabled(False)
    sys.exit(not main(*sys.argv[1:]))
