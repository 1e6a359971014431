"""CycleGAN-Turbo's forward pass in diffusers, with LoRA merged and the prompt encoded beforehand."""

from pathlib import Path

import diffusers
import torch

from job import Job, Measurement
from torch_setup import DETAIL, DTYPES, layout, measure_forward
from turbo import Turbo, encode


def finish_placing(job: Job, turbo: Turbo) -> None:
    turbo.to(job.device)
    if job.engine == "torch-compile":
        # The scheduler branches on values that it keeps on the host.
        turbo.remove = torch.compiler.disable(turbo.remove)  # type: ignore[method-assign, no-untyped-call]
        turbo.compile(dynamic=False)


@torch.no_grad()
def run(job: Job) -> Measurement:
    dtype = DTYPES[job.precision]
    text = encode(Path(job.base), "a zebra").to(job.device, dtype)
    turbo = Turbo(Path(job.base), Path(job.model)).eval()
    turbo.vae_b2a = None
    turbo.merge()
    for parameter in turbo.parameters():
        # The copy also takes it out of the mapped file, where it may be misaligned.
        order = layout(job) if parameter.dim() == 4 else torch.contiguous_format
        parameter.data = parameter.data.to(job.device, dtype, copy=True, memory_format=order)
    finish_placing(job, turbo)
    detail = f"{DETAIL} with diffusers {diffusers.__version__}"
    return measure_forward(job, lambda images: turbo(images, 0, text), detail)
