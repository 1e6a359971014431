"""The turbo recipe's iteration in diffusers and peft, with the prompts encoded beforehand."""

from pathlib import Path

import diffusers
import numpy as np
import torch
from peft.tuners.lora import LoraLayer
from safetensors.torch import load_file
from torch import nn

from iteration import Side
from job import Job, Measurement, measure
from torch_setup import DETAIL, DTYPES, layout, place, replayed
from turbo import Turbo
from turbo_forward import finish_placing
from turbo_iteration import AUGMENTATIONS, DOMAINS, NOISES, Settings, Trainer


def set_up(job: Job, network: nn.Module) -> None:
    """In bf16 only what trains stays fp32, so that autocast converts little."""
    for parameter in network.parameters():
        dtype = torch.float32 if parameter.requires_grad else DTYPES[job.precision]
        order = layout(job) if parameter.dim() == 4 else torch.contiguous_format
        # The copy also takes it out of the mapped file, where it may be misaligned.
        parameter.data = parameter.data.to(job.device, dtype, copy=True, memory_format=order)
    for layer in network.modules():
        if isinstance(layer, LoraLayer):
            layer.cast_input_dtype_enabled = False


def run(job: Job) -> Measurement:
    tensors = load_file(job.tensors, job.device)
    turbo = Turbo(Path(job.base), Path(job.model))
    set_up(job, turbo)
    finish_placing(job, turbo)
    trainer = Trainer(turbo, Path(job.home), Settings())
    trainer.bf16 = job.precision == "auto"
    set_up(job, trainer.clip)
    set_up(job, trainer.lpips)
    for name, critic in trainer.critics.items():
        critic.load(name, tensors)
    a, b = (
        Side(place(job, tensors[f"images_{d}"], torch.float32), tensors["mask"]) for d in DOMAINS
    )
    uses = [("noise", use) for use in NOISES] + [("augment", use) for use in AUGMENTATIONS]
    draws = {f"{kind}_{use}_{d}": tensors[kind] for kind, use in uses for d in DOMAINS}

    losses = trainer.step(a, b, draws)
    first = {f"loss/{name}": np.array([loss], np.float32) for name, loss in losses.items()}
    adams = trainer.generator_adam.adam, trainer.critic_adam.adam
    step = replayed(job, lambda: torch.stack([*trainer.update(a, b, draws).values()]), *adams)
    return measure(job, first, step, f"{DETAIL} with diffusers {diffusers.__version__}")
