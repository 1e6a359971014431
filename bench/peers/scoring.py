"""What `frost eval` does for three folders and one network, as a batched PyTorch script."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

import scores
from check_scores import PIXELS, REALISM, describe, load
from job import Job, Measurement, seconds_of
from torch_setup import DETAIL, layout, place

BATCH = 8


class Pictures(Dataset[Tensor]):
    def __init__(self, job: Job, folder: str) -> None:
        self.paths = sorted((Path(job.pictures) / folder).iterdir())
        self.prepare = PIXELS[job.network]

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: int) -> Tensor:
        return self.prepare(Image.open(self.paths[index]).convert("RGB"))


def frechet(x: scores.Features, y: scores.Features) -> float:
    """By singular values, as frost does: clean-fid's matrix root would add seconds."""
    a, b = ((f - f.mean(0)) / np.sqrt(len(f) - 1) for f in (x, y))
    spread = np.sum(a**2) + np.sum(b**2) - 2 * np.linalg.norm(a @ b.T, "nuc")
    return float(np.sum((x.mean(0) - y.mean(0)) ** 2) + spread)


@torch.inference_mode()
def score(job: Job, network: Any) -> None:  # noqa: ANN401
    def passes(folder: str) -> Iterator[tuple[Tensor, Tensor]]:
        for batch in DataLoader(Pictures(job, folder), BATCH, num_workers=1):
            yield from zip(
                *describe(job.network, network, place(job, batch, torch.float32)), strict=True
            )

    inputs, generated, distances, result = passes("inputs"), [], [], {}
    for features, keys in passes("generated"):
        generated.append(features)
        if job.network != "inception":
            distances.append(scores.structure_distance(next(inputs)[1], keys))
    if distances:
        result[f"{job.network}_struct_mean"] = float(np.mean(distances))
    if job.network in REALISM:
        real = [features for features, _ in passes("real")]
        x, y = (torch.stack(rows).double().cpu().numpy() for rows in (real, generated))
        result |= zip(REALISM[job.network], (frechet(x, y), scores.kid(x, y)), strict=True)
    (Path(job.output) / "scores.json").write_text(json.dumps(result))


def run(job: Job) -> Measurement:
    """Loading the network is not timed."""
    path = Path(job.home) / scores.FILES[job.network]
    network = load(job.network, path.parent if job.network == "dinov2" else path)
    network.to(job.device, memory_format=layout(job))
    return Measurement(seconds_of(lambda: score(job, network)), DETAIL)
