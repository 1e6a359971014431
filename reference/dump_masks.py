"""Write masks/testdata/dumps.npz: masks off FROST's grid and settings, and drift from PyTorch.

Run from the repository root: python reference/dump_masks.py
"""

from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch.nn import functional

from granular import EPSILON, LUMA, Analysis, Floats, Params, Pixels, enlarge
from iteration import SOBEL_X

TESTDATA = Path("masks/testdata")
WIDTH, HEIGHT = 75, 42

# Every setting differs from FROST's. unusualParams in masks_test.go has the same values.
UNUSUAL = Params(
    persistence_scale=4,
    persistence_gain=1.5,
    fine=(4, 9),
    coarse=(32, 3),
    iterations=4,
    seed=7,
    percentiles=(25, 70),
    ball_weight=0.3,
    boundary_penalty=0.1,
    fine_weight=0.8,
)


def all_maps(pixels: Pixels) -> dict[str, Floats]:
    analysis = Analysis(pixels, UNUSUAL)
    blended = {name: enlarge(analysis.blend(name), UNUSUAL.fine[0]) for name in analysis.fine.maps}
    maps = vars(analysis.evidence) | blended
    return {name: values[:HEIGHT, :WIDTH] for name, values in maps.items()}


def pool(values: torch.Tensor) -> torch.Tensor:
    return functional.avg_pool2d(values[None, None], 4, ceil_mode=True)


def relative_edges(pixels: Pixels) -> torch.Tensor:
    luminance = pool((torch.tensor(pixels) / 255 @ torch.tensor(LUMA)).double())
    kernel = torch.tensor(SOBEL_X).double()
    slopes = functional.conv2d(luminance, torch.stack([kernel, kernel.T])[:, None], padding=1)
    edges = (slopes.square().sum(1) + EPSILON).sqrt()
    return edges / (edges.mean() + EPSILON)


def main() -> None:
    shapes = (
        Image.open(TESTDATA / "golden" / "shapes_286.png").convert("RGB").resize((WIDTH, HEIGHT))
    )
    noise = np.random.default_rng(0).integers(-12, 13, (HEIGHT, WIDTH, 3))
    before = np.clip(np.asarray(shapes) + noise, 0, 255).astype(np.uint8)
    after = np.roll(before, 3, axis=1)[..., ::-1]
    Image.fromarray(before).save(TESTDATA / "before.png")
    Image.fromarray(after).save(TESTDATA / "after.png")
    maps = all_maps(before)
    moved = (relative_edges(after.copy()) - relative_edges(before)).abs()
    maps["drift"] = (pool(torch.tensor(maps["fuzzy"])) * moved)[0, 0].numpy()
    single = {name: values.astype(np.float32, order="C") for name, values in maps.items()}
    np.savez_compressed(TESTDATA / "dumps.npz", allow_pickle=False, **single)


if __name__ == "__main__":
    main()
