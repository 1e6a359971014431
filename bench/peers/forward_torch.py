"""The generator's forward pass in PyTorch, eager or compiled."""

from job import Job, Measurement
from torch_setup import DETAIL, DTYPES, generator, measure_forward


def run(job: Job) -> Measurement:
    network = generator(job, DTYPES[job.precision])
    if job.engine == "torch-compile":
        network.compile(dynamic=False, options={"freezing": True})
    return measure_forward(job, network, DETAIL)
