"""The generator's forward pass in PyTorch, eager or compiled."""

import torch
from torch import Tensor

from job import Job, Measurement, measure
from torch_setup import DETAIL, DTYPES, generator, place, read, to_array


def run(job: Job) -> Measurement:
    dtype = DTYPES[job.precision]
    network = generator(job, dtype)
    if job.engine == "torch-compile":
        graphs = job.device != "cpu"
        network.compile(dynamic=False, options={"freezing": True, "triton.cudagraphs": graphs})
    images = place(job, read(job, "images_a"), dtype).cpu()

    def forward() -> Tensor:
        """From host memory to host memory, like frost's."""
        with torch.no_grad():
            output: Tensor = network(images.to(job.device))
            return output.cpu()

    return measure(job, {"output": to_array(forward())}, forward, DETAIL)
