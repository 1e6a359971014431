"""What `frost masks` does for a data set, with Pillow and NumPy in a pool of processes."""

import csv
import multiprocessing
from pathlib import Path

import numpy as np
import PIL
from PIL import Image

from granular import GRID, frost_masks
from job import Job, Measurement, seconds_of


def write_masks(source: Path, folder: Path) -> dict[str, object]:
    """Write an image's four files, and return its line of the manifest."""
    image = Image.open(source).convert("RGB").resize((GRID, GRID), Image.Resampling.LANCZOS)
    masks, analysis = frost_masks(np.asarray(image))
    line: dict[str, object] = {"split": folder.name, "filename": source.name, "stem": source.stem}
    for mode, mask in masks.items():
        np.savez_compressed(folder / f"{source.stem}_mask_{mode}.npz", mask=mask.astype(np.float16))
        line[f"mean_mask_{mode}"] = mask.mean()
    statistics = {
        f"{scale_name}_{name}": values.astype(np.float16)
        for scale_name, scale in (("fine", analysis.fine), ("coarse", analysis.coarse))
        for name, values in scale.statistics.items()
    }
    np.savez_compressed(folder / f"{source.stem}_stats.npz", allow_pickle=False, **statistics)
    return line | {"min_mask_fuzzy": masks["fuzzy"].min(), "max_mask_fuzzy": masks["fuzzy"].max()}


def write_all(job: Job) -> None:
    tasks: list[tuple[Path, Path]] = []
    for domain in "AB":
        folder = Path(job.output) / f"train_{domain}"
        folder.mkdir()
        tasks += [
            (path, folder) for path in sorted(Path(job.pictures).glob(f"train*{domain}/[!.]*"))
        ]
    with multiprocessing.get_context("fork").Pool(job.threads) as pool:
        lines = pool.starmap(write_masks, tasks, chunksize=8)
    with (Path(job.output) / "manifest.csv").open("w", newline="") as file:
        manifest = csv.DictWriter(file, lines[0].keys())
        manifest.writeheader()
        manifest.writerows(lines)


def run(job: Job) -> Measurement:
    Image.preinit()
    return Measurement(seconds_of(lambda: write_all(job)), f"Pillow {PIL.__version__}")
