"""CycleGAN-Turbo's forward pass in diffusers, with LoRA merged and the prompt encoded beforehand."""

from pathlib import Path

import diffusers
import torch
from torch import Tensor

from job import Job, Measurement, measure
from torch_setup import DETAIL, DTYPES, layout, place, read, to_array
from turbo import Turbo, encode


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
    images = place(job, read(job, "images_a"), dtype).cpu()

    def forward() -> Tensor:
        output: Tensor = turbo(images.to(job.device), 0, text)
        return output.cpu()

    detail = f"{DETAIL} with diffusers {diffusers.__version__}"
    return measure(job, {"output": to_array(forward())}, forward, detail)
