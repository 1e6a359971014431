"""Write the testdata of the networks that score, in model/vision, and of the scores, in train/eval."""

import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from transformers import CLIPVisionConfig, CLIPVisionModel, ViTConfig, ViTModel

import scores
from check_scores import Networks, score_folders

ROOT = Path(__file__).parent.parent
VISION, EVAL = ROOT / "model/vision/testdata", ROOT / "train/eval/testdata"
TINY = {"hidden_size": 8, "num_attention_heads": 2, "num_hidden_layers": 2}
TINY_TIMM = {"embed_dim": 8, "num_heads": 2, "depth": 2}


def seed(network: Any) -> scores.State:  # noqa: ANN401
    """Seed a network, and return its tensors under the names of published files."""
    network.load_state_dict(scores.seeded(network.state_dict()))
    if not hasattr(network, "save_pretrained"):
        return dict(network.state_dict())
    with tempfile.TemporaryDirectory() as folder:
        network.save_pretrained(folder)
        return {k: v.clone() for k, v in load_file(f"{folder}/model.safetensors").items()}


def below(prefix: str, state: scores.State) -> scores.State:
    return {f"{prefix}/{name}": tensor.contiguous() for name, tensor in state.items()}


def dump_networks() -> None:
    square, wide = torch.rand(2, 3, 12, 12) * 2 - 1, torch.rand(2, 3, 13, 22) * 2 - 1
    large = torch.randint(256, (1, 3, 107, 139)).byte()
    grid = {"image_size": 12, "patch_size": 4}
    clip = CLIPVisionModel(CLIPVisionConfig(**TINY, **grid, intermediate_size=32)).eval()
    vit = ViTModel(ViTConfig(**TINY, **grid, intermediate_size=32, layer_norm_eps=1e-6)).eval()
    dino, dinov2 = (
        scores.dino(**TINY_TIMM, img_size=12, patch_size=4),
        scores.dinov2(**TINY, **grid),
    )
    dumps = {"square": square, "wide": wide, "large": large.half()}
    for name, network in {"clip": clip, "vit": vit, "dino": dino, "dinov2": dinov2}.items():
        dumps |= below(name, seed(network))
    dumps["clip.class"] = clip(square).pooler_output
    dumps["vit.class"] = vit(square).last_hidden_state[:, 0]
    dumps["dino.class"], dumps["dino.keys"] = dino(square), scores.dino_keys(dino, wide)
    dumps["dinov2.class"], dumps["dinov2.keys"] = scores.dinov2_parts(dinov2, wide)
    dumps["inception"] = scores.without_classifier(scores.fid_inception())(large / 128 - 1)
    save_file({k: v.contiguous() for k, v in dumps.items()}, VISION / "scoring.safetensors")


def write_pictures() -> None:
    """Cuts of the sample photos in mixed sizes, and a harsh translation of the inputs."""
    photos = [Image.open(p).convert("RGB") for p in sorted(ROOT.glob("frontend/samples/*.jpg"))]
    sizes = [
        (32, 32),
        (57, 32),
        (24, 41),
        (310, 48),
        (40, 30),
        (32, 32),
        (30, 44),
        (48, 27),
        (9, 9),
    ]
    for i, size in enumerate(sizes):
        picture = photos[i % len(photos)].rotate(40 * i).resize(size)
        outputs = {"real": picture}
        if i < 4:
            outputs = {
                "inputs": picture,
                "generated": picture.point(lambda v: 255 * (v % 128 > 64)),
            }
        for folder, image in outputs.items():
            (EVAL / folder).mkdir(parents=True, exist_ok=True)
            image.save(EVAL / folder / f"{i}.png")


def dump_scores() -> None:
    stand_in = nn.Sequential(
        nn.Conv2d(3, 3, 8, 16), nn.ReLU(), nn.AdaptiveAvgPool2d(1), nn.Flatten()
    )
    dino = scores.dino(**TINY_TIMM, patch_size=32)
    dinov2 = scores.dinov2(**TINY, image_size=160, patch_size=32)
    networks: Networks = {"inception": stand_in, "dino": dino, "dinov2": dinov2}
    state: dict[str, Tensor] = {}
    for name, network in networks.items():
        state |= below(name, {key: tensor.half() for key, tensor in seed(network).items()})
        network.half().float()
    save_file(state, EVAL / "networks.safetensors")
    folders = score_folders(networks, EVAL / "real", EVAL / "generated", EVAL / "inputs")
    text = json.dumps({"folders": folders, "sets": distances()}, indent=1)
    (EVAL / "expected.json").write_text(text + "\n")


def distances() -> list[dict[str, float]]:
    """Sets of uniform draws: fewer pictures than features, more, and many more than a subset."""
    cases = []
    for n, m, width, subset in [
        (12, 17, 64, 1000),
        (190, 170, 100, 40),
        (40, 9, 24, 1000),
        (80, 90, 8, 5),
    ]:
        random = np.random.default_rng(n)
        x, y = random.random((n, width)), 1.5 * random.random((m, width))
        x, y = (a.astype(np.float32).astype(np.float64) for a in (x, y))
        case = {"n": n, "m": m, "width": width, "subset": subset}
        cases.append(case | {"frechet": scores.frechet(x, y), "kid": scores.kid(x, y, subset)})
    return cases


if __name__ == "__main__":
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    dump_networks()
    write_pictures()
    dump_scores()
