"""Write pillow.npz: seeded images and what Pillow's resize makes of them."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

DUMP = Path(__file__).parents[1] / "photo/resize/testdata/pillow.npz"
FILTERS = {
    "lanczos": Image.Resampling.LANCZOS,
    "bicubic": Image.Resampling.BICUBIC,
    "bilinear": Image.Resampling.BILINEAR,
}
SIZES = [(37, 29), (16, 9), (5, 3), (1, 1), (51, 33), (37, 12), (20, 29), (2, 64)]


def main() -> None:
    random = np.random.default_rng(0)
    noise = random.integers(0, 256, (29, 37, 4), dtype=np.uint8)
    # Hard edges make the filters overshoot, which exercises clamping.
    noise[:10] = np.where(noise[:10] < 128, 0, 255)
    source = Image.fromarray(noise)
    arrays: dict[str, NDArray[np.uint8]] = {"source": noise}
    for name, resampling in FILTERS.items():
        for width, height in SIZES:
            for mode in ("RGB", "RGBA"):
                resized = source.convert(mode).resize((width, height), resampling)
                key = f"{mode} {name} {width} {height}"
                arrays[key] = np.asarray(resized.convert("RGBA"))
    np.savez_compressed(DUMP, allow_pickle=False, **arrays)


if __name__ == "__main__":
    main()
