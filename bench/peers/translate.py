"""What `frost translate` does for a folder, as a PyTorch script with a data loader."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image, ImageOps
from torch import Tensor
from torch.nn import functional
from torch.utils.data import DataLoader, Dataset

from job import Job, Measurement, seconds_of
from networks import ResNet
from torch_setup import DETAIL, DTYPES, load, place

Size = tuple[int, int]

MULTIPLE = 4  # of the sides that the generator returns unchanged
FASTEST_PNG = 1  # zlib's level, as in frost


class Pictures(Dataset[tuple[Tensor, str, Size]]):
    """Each picture's bytes at the working size, with its stem and its own size."""

    def __init__(self, folder: str, short_side: int) -> None:
        self.paths = sorted(Path(folder).iterdir())
        self.short_side = short_side

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: int) -> tuple[Tensor, str, Size]:
        image = Image.open(self.paths[index])
        ImageOps.exif_transpose(image, in_place=True)
        short = min(image.size)
        width, height = (
            (n * min(short, self.short_side) + short // 2) // short for n in image.size
        )
        working = image.convert("RGB").resize((width, height), Image.Resampling.BICUBIC)
        return torch.from_numpy(np.array(working)), self.paths[index].stem, image.size


def save(pixels: NDArray[np.uint8], size: Size, path: Path) -> None:
    restored = Image.fromarray(pixels).resize(size, Image.Resampling.LANCZOS)
    restored.save(path, compress_level=FASTEST_PNG)


@torch.inference_mode()
def translate_all(job: Job) -> None:
    dtype = DTYPES[job.precision]
    network = load(job, "a2b", ResNet(job.width, job.blocks), dtype).eval()
    loader = DataLoader(Pictures(job.pictures, job.rows), batch_size=None, num_workers=job.threads)
    with ThreadPoolExecutor(job.threads) as writers:
        writes = []
        for pixels, stem, size in loader:
            height, width, _ = pixels.shape
            x = pixels.permute(2, 0, 1)[None] / 127.5 - 1
            x = functional.pad(x, (0, -width % MULTIPLE, 0, -height % MULTIPLE), "reflect")
            y = network(place(job, x, dtype))[0, :, :height, :width].float()
            result = ((y + 1) * 127.5).byte().permute(1, 2, 0).cpu().numpy()
            writes.append(writers.submit(save, result, size, Path(job.output) / f"{stem}.png"))
        for write in writes:
            write.result()


def run(job: Job) -> Measurement:
    Image.preinit()
    return Measurement(seconds_of(lambda: translate_all(job)), DETAIL)
