"""The three masks of decoded images, in NumPy."""

from pathlib import Path

import numpy as np
from PIL import Image

from granular import frost_masks
from job import Arrays, Job, Measurement, measure


def run(job: Job) -> Measurement:
    images = [np.asarray(Image.open(path)) for path in sorted(Path(job.pictures).iterdir())]

    def compute() -> Arrays:
        return {
            f"mask/{index}/{mode}": mask
            for index, pixels in enumerate(images)
            for mode, mask in frost_masks(pixels)[0].items()
        }

    return measure(job, compute(), compute, f"NumPy {np.__version__}")
