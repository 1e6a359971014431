"""Write dumps.npz: masks off FROST's grid and settings from NumPy, and drift from PyTorch."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch.nn import functional

Floats = NDArray[np.float64]
Pixels = NDArray[np.uint8]

HERE = Path(__file__).parent
EPSILON = 1e-6
LUMA = (0.299, 0.587, 0.114)
SOBEL = ((-1.0, 0.0, 1.0), (-2.0, 0.0, 2.0), (-1.0, 0.0, 1.0))
WIDTH, HEIGHT = 75, 42

# Every setting differs from FROST's. unusualParams in masks_test.go has the same values.
PERSISTENCE_SCALE, PERSISTENCE_GAIN = 4, 1.5
FINE, COARSE = (4, 9), (32, 3)  # patch side, balls
ITERATIONS, SEED = 4, 7
PERCENTILES = (25, 70)
BALL_WEIGHT, BOUNDARY_PENALTY, FINE_WEIGHT = 0.3, 0.1, 0.8


@dataclass
class Evidence:
    luminance: Floats
    gradient: Floats
    pooled: Floats
    persistence: Floats
    membership: Floats


def blocks(values: Floats, side: int) -> Floats:
    return values.reshape(values.shape[0] // side, side, -1, side)


def pixel_evidence(pixels: Pixels) -> Evidence:
    luminance = (pixels.astype(np.float32) / 255).astype(np.float64) @ LUMA
    luminance = np.pad(luminance, [(0, -n % COARSE[0]) for n in luminance.shape], "edge")
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(luminance, 1, "reflect"), (3, 3))
    gx, gy = (np.einsum("yxij,ij->yx", windows, k) for k in (SOBEL, np.transpose(SOBEL)))
    gradient = np.hypot(gx, gy)
    mean_x, mean_y = (blocks(g, PERSISTENCE_SCALE).mean((1, 3)) for g in (gx, gy))
    nearest = [np.linspace(0, n // PERSISTENCE_SCALE - 1, n).round().astype(int) for n in gx.shape]
    pooled = np.hypot(mean_x, mean_y)[np.ix_(*nearest)]
    persistence = np.clip(PERSISTENCE_GAIN * pooled / (gradient + EPSILON), 0, 1)
    edge = gradient / (gradient.max() + EPSILON)
    membership = np.clip(persistence * np.sqrt(edge + EPSILON), 0, 1)
    return Evidence(luminance, gradient, pooled, persistence, membership)


def cluster(points: Floats, balls: int) -> NDArray[np.intp]:
    random = np.random.default_rng(SEED)
    centres = points[[random.integers(len(points))]]
    while len(centres) < balls:
        nearest = ((points[:, None] - centres) ** 2).sum(2).min(1)
        centres = np.vstack(
            [centres, points[random.choice(len(points), p=nearest / nearest.sum())]]
        )
    labels = np.zeros(len(points), np.intp)
    for _ in range(ITERATIONS):
        labels = ((points[:, None] - centres) ** 2).sum(2).argmin(1)
        centres = np.array([points[labels == ball].mean(0) for ball in range(balls)])
    return labels


def scale_maps(evidence: Evidence, side: int, balls: int) -> dict[str, Floats]:
    patches = blocks(evidence.luminance, side)
    member = blocks(evidence.membership, side).mean((1, 3))
    across, down = np.meshgrid(*(np.linspace(0, 0.5, n) for n in member.shape[::-1]))
    features = [patches.mean((1, 3)), patches.std((1, 3)), member, across, down]
    points = np.stack(features, -1).reshape(-1, 5)
    labels = cluster((points - points.mean(0)) / (points.std(0) + EPSILON), balls)
    labels = labels.reshape(member.shape)
    groups = [member[labels == ball] for ball in range(balls)]
    means = np.array([group.mean() for group in groups])
    lower, upper = np.array([np.percentile(group, PERCENTILES) for group in groups]).T[:, labels]
    rough = member * lower / (upper + EPSILON) - BOUNDARY_PENALTY * (upper - lower)
    maps = {
        "binary": 1.0 * (means[labels] >= np.median(means)),
        "fuzzy": (1 - BALL_WEIGHT) * member + BALL_WEIGHT * means[labels],
        "fuzzy_rough": np.clip(rough, 0, 1),
        "lower": lower,
        "upper": upper,
        "boundary": upper - lower,
    }
    return {name: values.repeat(side, 0).repeat(side, 1) for name, values in maps.items()}


def all_maps(pixels: Pixels) -> dict[str, Floats]:
    evidence = pixel_evidence(pixels)
    fine, coarse = scale_maps(evidence, *FINE), scale_maps(evidence, *COARSE)
    blended = {name: FINE_WEIGHT * fine[name] + (1 - FINE_WEIGHT) * coarse[name] for name in fine}
    return {name: values[:HEIGHT, :WIDTH] for name, values in (vars(evidence) | blended).items()}


def pool(values: torch.Tensor) -> torch.Tensor:
    return functional.avg_pool2d(values[None, None], 4, ceil_mode=True)


def relative_edges(pixels: Pixels) -> torch.Tensor:
    luminance = pool((torch.tensor(pixels) / 255 @ torch.tensor(LUMA)).double())
    kernel = torch.tensor(SOBEL).double()
    slopes = functional.conv2d(luminance, torch.stack([kernel, kernel.T])[:, None], padding=1)
    edges = (slopes.square().sum(1) + EPSILON).sqrt()
    return edges / (edges.mean() + EPSILON)


def main() -> None:
    shapes = Image.open(HERE / "golden" / "shapes_286.png").convert("RGB").resize((WIDTH, HEIGHT))
    noise = np.random.default_rng(0).integers(-12, 13, (HEIGHT, WIDTH, 3))
    before = np.clip(np.asarray(shapes) + noise, 0, 255).astype(np.uint8)
    after = np.roll(before, 3, axis=1)[..., ::-1]
    Image.fromarray(before).save(HERE / "before.png")
    Image.fromarray(after).save(HERE / "after.png")
    maps = all_maps(before)
    moved = (relative_edges(after.copy()) - relative_edges(before)).abs()
    maps["drift"] = (pool(torch.tensor(maps["fuzzy"])) * moved)[0, 0].numpy()
    single = {name: values.astype(np.float32, order="C") for name, values in maps.items()}
    np.savez_compressed(HERE / "dumps.npz", allow_pickle=False, **single)


if __name__ == "__main__":
    main()
