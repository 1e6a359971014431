"""FROST's granular masks in vectorised NumPy: the outside truth for tests and benchmarks."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Labels = NDArray[np.intp]
Pixels = NDArray[np.uint8]

EPSILON = 1e-6
LUMA = (0.299, 0.587, 0.114)
GRID = 286
MODES = ("binary", "fuzzy", "fuzzy_rough")


@dataclass(frozen=True)
class Params:
    """The settings of an analysis, with FROST's as defaults."""

    persistence_scale: int = 8
    persistence_gain: float = 4
    fine: tuple[int, int] = (8, 16)  # patch side, balls
    coarse: tuple[int, int] = (16, 4)
    iterations: int = 25
    seed: int = 42
    percentiles: tuple[float, float] = (10, 90)
    ball_weight: float = 0.5
    boundary_penalty: float = 0.25
    fine_weight: float = 0.6


@dataclass
class Evidence:
    luminance: Floats
    gradient: Floats
    pooled: Floats
    persistence: Floats
    membership: Floats


@dataclass
class Scale:
    """Maps with a value for each patch, and statistics with one for each ball."""

    maps: dict[str, Floats]
    statistics: dict[str, Floats]


def block_means(values: Floats, side: int) -> Floats:
    # Whole rows first: NumPy reduces a short last axis slowly.
    rows = values.reshape(-1, side, values.shape[1]).sum(1)
    means: Floats = rows.reshape(len(rows), -1, side) @ np.full(side, 1 / side**2)
    return means


def pixel_evidence(pixels: Pixels, params: Params) -> Evidence:
    luminance = (pixels / np.float32(255)).astype(np.float64) @ LUMA
    luminance = np.pad(luminance, [(0, -n % params.coarse[0]) for n in luminance.shape], "edge")
    padded = np.pad(luminance, 1, "reflect")
    across, down = padded[:, 2:] - padded[:, :-2], padded[2:] - padded[:-2]
    gx = across[:-2] + 2 * across[1:-1] + across[2:]
    gy = down[:, :-2] + 2 * down[:, 1:-1] + down[:, 2:]
    gradient = np.sqrt(gx * gx + gy * gy)
    side = params.persistence_scale
    rows, columns = (np.linspace(0, n // side - 1, n).round().astype(int) for n in gx.shape)
    pooled = np.hypot(block_means(gx, side), block_means(gy, side)).take(columns, 1).take(rows, 0)
    persistence = np.minimum(params.persistence_gain * pooled / (gradient + EPSILON), 1)
    edge = gradient / (gradient.max() + EPSILON)
    membership = np.minimum(persistence * np.sqrt(edge + EPSILON), 1)
    return Evidence(luminance, gradient, pooled, persistence, membership)


def first_labels(points: Floats, balls: int, random: np.random.Generator) -> Labels:
    """Draw centres by k-means++, and give each point its nearest.

    Centres that are points tie exactly on a flat background, so these distances
    avoid the rounding of a matrix product.
    """
    distances = np.empty((balls, len(points)))
    chosen = int(random.integers(len(points)))
    for ball in range(balls):
        if ball:
            sums = distances[:ball].min(0).cumsum()
            chosen = int(sums.searchsorted(random.random() * sums[-1], "right"))
        offsets = points - points[chosen]
        np.einsum("pf,pf->p", offsets, offsets, out=distances[ball])
    labels: Labels = distances.argmin(0)
    return labels


def cluster(points: Floats, balls: int, params: Params) -> Labels:
    random = np.random.default_rng(params.seed)
    labels = first_labels(points, balls, random)
    for _ in range(params.iterations - 1):
        sizes = np.bincount(labels, minlength=balls)
        sums = np.stack([np.bincount(labels, feature, balls) for feature in points.T], 1)
        centres = sums / np.maximum(sizes, 1)[:, None]
        for empty in np.flatnonzero(sizes == 0):
            centres[empty] = points[random.integers(len(points))]
        # A point's own squared length is the same for every centre.
        nearest = (points @ (-2 * centres.T) + (centres * centres).sum(1)).argmin(1)
        if np.array_equal(nearest, labels):
            break
        labels = nearest
    return labels


def ball_statistics(member: Floats, labels: Labels, balls: int, params: Params) -> Floats:
    """Each ball's two percentiles and mean, as three rows. An empty ball has zeros."""
    sizes = np.bincount(labels, minlength=balls)
    ranks = sizes.cumsum() - sizes + np.outer(params.percentiles, sizes - 1) / 100
    bounds = np.interp(ranks, np.arange(len(member)), member[np.lexsort((member, labels))])
    means = np.bincount(labels, member, balls) / np.maximum(sizes, 1)
    return np.vstack([bounds * (sizes > 0), means])


def analyse_scale(evidence: Evidence, side: int, balls: int, params: Params) -> Scale:
    mean, member = block_means(evidence.luminance, side), block_means(evidence.membership, side)
    deviation = np.sqrt(np.maximum(block_means(evidence.luminance**2, side) - mean**2, 0))
    across, down = np.meshgrid(*(np.linspace(0, 0.5, n) for n in member.shape[::-1]))
    features = np.stack([mean, deviation, member, across, down]).reshape(5, -1)
    features -= features.mean(1, keepdims=True)
    labels = cluster((features / (features.std(1, keepdims=True) + EPSILON)).T, balls, params)
    statistics = ball_statistics(member.ravel(), labels, balls, params)
    lower, upper, means = statistics[:, labels.reshape(member.shape)]
    rough = member * lower / (upper + EPSILON) - params.boundary_penalty * (upper - lower)
    maps = {
        "binary": 1.0 * (means >= np.median(statistics[2])),
        "fuzzy": (1 - params.ball_weight) * member + params.ball_weight * means,
        "fuzzy_rough": np.clip(rough, 0, 1),
        "lower": lower,
        "upper": upper,
        "boundary": upper - lower,
    }
    return Scale(maps, dict(zip(("L", "U", "mean_b"), statistics, strict=True)))


def enlarge(values: Floats, factor: int) -> Floats:
    return values.repeat(factor, 1).repeat(factor, 0)


class Analysis:
    """An image's patches grouped into balls at two scales."""

    def __init__(self, pixels: Pixels, params: Params) -> None:
        self.params = params
        self.evidence = pixel_evidence(pixels, params)
        self.fine = analyse_scale(self.evidence, *params.fine, params)
        self.coarse = analyse_scale(self.evidence, *params.coarse, params)

    def blend(self, name: str) -> Floats:
        """A map of both scales, with a value for each fine patch."""
        params = self.params
        coarse = enlarge(self.coarse.maps[name], params.coarse[0] // params.fine[0])
        return params.fine_weight * self.fine.maps[name] + (1 - params.fine_weight) * coarse


def grid_taps(padded: int, side: int) -> Floats:
    """The matrix that spreads patches over their pixels and squeezes those onto FROST's grid."""
    positions, pixels = np.linspace(0, padded - 1, GRID), np.arange(padded)
    return np.stack(
        [np.interp(positions, pixels, row.repeat(side)) for row in np.eye(padded // side)]
    )


FROST = Params()
FROST_TAPS = grid_taps(GRID + -GRID % FROST.coarse[0], FROST.fine[0])


def frost_masks(pixels: Pixels) -> tuple[dict[str, NDArray[np.float32]], Analysis]:
    """The three masks of a GRID x GRID image."""
    analysis = Analysis(pixels, FROST)
    masks = {mode: FROST_TAPS.T @ analysis.blend(mode) @ FROST_TAPS for mode in MODES}
    return {mode: mask.astype(np.float32) for mode, mask in masks.items()}, analysis
