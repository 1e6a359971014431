"""The CycleGAN or fast iteration in PyTorch, eager or compiled."""

import numpy as np
import torch
from torch import Tensor, nn

from fast import FastSettings, FastTrainer, Logits, PatchCritic
from iteration import Settings, Side, Trainer
from job import Arrays, Job, Measurement, measure
from networks import PatchGAN, ResNet
from torch_setup import DETAIL, load, place, read, replayed, to_array


class Mixed(nn.Module):
    """A network that computes in bf16, with fp32 weights and results."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, x: Tensor) -> Tensor:
        with torch.autocast(x.device.type, torch.bfloat16):
            y: Tensor = self.network(x)
        return y.float()


def networks_of(job: Job) -> dict[str, nn.Module]:
    generators = {
        name: (Logits if job.fast else ResNet)(job.width, job.blocks) for name in ("a2b", "b2a")
    }
    if job.fast:
        return {**generators, "critic": PatchCritic(job.width)}
    return {**generators, "critic_a": PatchGAN(job.width), "critic_b": PatchGAN(job.width)}


class Run:
    """A trainer at the job's starting weights, with its images."""

    def __init__(self, job: Job) -> None:
        dtype = torch.float64 if job.precision == "fp64" else torch.float32
        networks = {name: load(job, name, net, dtype) for name, net in networks_of(job).items()}
        self.parameters = dict(nn.ModuleDict(networks).named_parameters())
        if job.precision == "auto":
            networks = {name: Mixed(network) for name, network in networks.items()}
        if job.engine == "torch-compile":
            for network in networks.values():
                network.compile(dynamic=False, fullgraph=True)
        self.trainer = (
            FastTrainer(networks, FastSettings()) if job.fast else Trainer(networks, Settings())
        )
        self.images = [place(job, read(job, f"images_{domain}"), dtype) for domain in "ab"]

    def step(self, part: slice = slice(None)) -> Arrays:
        losses = self.trainer.step(*(Side(images[part]) for images in self.images))
        return {f"loss/{name}": np.array([loss], np.float32) for name, loss in losses.items()}

    def update(self) -> Tensor:
        return torch.stack([*self.trainer.update(*map(Side, self.images)).values()])

    def inspect(self, part: slice = slice(None)) -> Arrays:
        results = self.step(part)
        results |= {f"output/{name}": to_array(x) for name, x in self.trainer.fakes.items()}
        gradients = {name: parameter.grad for name, parameter in self.parameters.items()}
        return results | {
            f"gradient/{n}": to_array(g) for n, g in gradients.items() if g is not None
        }


def image_by_image(job: Job) -> Arrays:
    """A batch's results in a batch of one's memory. Instance norm keeps its images apart."""
    parts = [Run(job).inspect(slice(i, i + 1)) for i in range(job.batch)]
    columns = {name: [part[name] for part in parts] for name in parts[0]}
    return {
        name: np.concatenate(values) if name.startswith("output/") else np.mean(values, axis=0)
        for name, values in columns.items()
    }


def run(job: Job) -> Measurement:
    if job.precision == "fp64":
        return measure(job, image_by_image(job), lambda: None, DETAIL)
    training = Run(job)
    first = training.inspect() if job.inspect else training.step()
    adams = training.trainer.generator_adam, training.trainer.critic_adam
    return measure(job, first, replayed(job, training.update, *adams), DETAIL)
