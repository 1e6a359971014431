"""The generator as an ONNX file, for the runtimes that read one."""

import multiprocessing
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from job import Job


def export(job: Job, path: Path) -> None:
    # Imported here, in a child process, to keep PyTorch's threads away from the runtime.
    import torch

    from torch_setup import generator, read

    network = generator(job, torch.float32)
    torch.onnx.export(network, (read(job, "images_a"),), path, verbose=False, external_data=False)


def model_and_images(job: Job) -> tuple[Path, NDArray[np.float32]]:
    """Export the job's generator, at its fixed size, and read its input."""
    path = Path(job.output) / "generator.onnx"
    with multiprocessing.get_context("fork").Pool(1) as pool:
        pool.apply(export, (job, path))
    return path, load_file(job.tensors)["images_a"]
