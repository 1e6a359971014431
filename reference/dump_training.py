"""Write train/testdata/parity.safetensors: three iterations of a small CycleGAN.

Run from the repository root: python reference/dump_training.py

It computes in float64 from float32 inputs, so that rounding errors in the
comparison are the engine's alone. Images and masks are stored as NHWC.
"""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import asdict
from math import inf
from typing import Any

import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from iteration import Settings, Side, Trainer
from networks import PatchGAN, ResNet, initialise

PATH = "train/testdata/parity.safetensors"
ITERATIONS = 3
WIDTH, BLOCKS, LAYERS = 6, 2, 3
BATCH, SIZE = 2, 32
# No two weights are equal, so that swapping two of them shows.
# Under the usual epsilon Adam's first step is each gradient's sign, which
# float32 rounding decides for the odd one near zero.
SETTINGS = Settings(
    lambda_gan=0.7, lambda_cycle=10, lambda_idt=5, lambda_granular=2, adam_epsilon=1e-3
)
# Several times float32's error in an activation, relative to its layer's size.
KINK_MARGIN = 1.5e-5


def make_networks() -> dict[str, nn.Module]:
    networks: dict[str, nn.Module] = {
        "a2b": ResNet(WIDTH, BLOCKS),
        "b2a": ResNet(WIDTH, BLOCKS),
        "critic_a": PatchGAN(WIDTH, LAYERS),
        "critic_b": PatchGAN(WIDTH, LAYERS),
    }
    for network in networks.values():
        initialise(network)
        for name, parameter in network.named_parameters():
            if name.endswith("bias"):
                nn.init.normal_(parameter, 0.0, 0.02)
        network.double()
    return networks


def make_side(size: int) -> Side:
    """Smooth blobs under a little noise, so that there are edges to keep."""
    blobs = functional.interpolate(torch.randn(BATCH, 3, 5, 5), size=size, mode="bicubic")
    images = (blobs + 0.1 * torch.randn_like(blobs)).tanh()
    return Side(images.double(), torch.rand(BATCH, 1, size, size).double())


class KinkDistance(TorchFunctionMode):
    """Notes how near any input of a ReLU or an absolute value comes to zero."""

    nearest = inf

    def __torch_function__(
        self,
        func: Callable[..., object],
        types: object,
        args: Sequence[Any] = (),
        kwargs: dict[str, object] | None = None,
    ) -> object:
        if func in (functional.relu, functional.leaky_relu, Tensor.abs, functional.l1_loss):
            sizes = (args[0] - args[1] if func is functional.l1_loss else args[0]).abs()
            self.nearest = min(self.nearest, (sizes.min() / sizes.square().mean().sqrt()).item())
        return func(*args, **(kwargs or {}))


def make_sides(trainer: Trainer, size: int) -> dict[str, Side]:
    """Draw until no value is so near a kink that rounding would pick its slope.

    One such value changes the weights by ten times the test's tolerance.
    """
    while True:
        sides = {"a": make_side(size), "b": make_side(size)}
        trial, kinks = deepcopy(trainer), KinkDistance()
        with kinks:
            trial.step(sides["a"], sides["b"])
        if kinks.nearest > KINK_MARGIN:
            return sides


def channels_last(images: Tensor | None) -> Tensor:
    assert images is not None
    return images.permute(0, 2, 3, 1)


def record(trainer: Trainer, size: int, iterations: int) -> dict[str, Tensor]:
    parameters = dict(nn.ModuleDict(trainer.networks).named_parameters())
    dump = {f"start/{name}": p.detach().clone() for name, p in parameters.items()}
    for step in range(iterations):
        sides = make_sides(trainer, size)
        for name, loss in trainer.step(sides["a"], sides["b"]).items():
            dump[f"{step}/loss/{name}"] = torch.tensor([loss])
        for domain, side in sides.items():
            dump[f"{step}/image_{domain}"] = channels_last(side.images)
            dump[f"{step}/mask_{domain}"] = channels_last(side.masks)
            dump[f"{step}/fake_{domain}"] = channels_last(trainer.fakes[domain])
        if step == 0:
            dump |= {
                f"gradient/{n}": p.grad.clone() for n, p in parameters.items() if p.grad is not None
            }
    return dump | {f"end/{name}": p.detach() for name, p in parameters.items()}


def save(dump: dict[str, Tensor], config: dict[str, object], path: str) -> None:
    metadata = {"config": " ".join(f"{key}={value}" for key, value in config.items())}
    save_file({name: tensor.float().contiguous() for name, tensor in dump.items()}, path, metadata)


def main() -> None:
    torch.manual_seed(1)
    dump = record(Trainer(make_networks(), SETTINGS), SIZE, ITERATIONS)
    config = asdict(SETTINGS) | {
        "generator_width": WIDTH,
        "generator_blocks": BLOCKS,
        "discriminator_width": WIDTH,
        "discriminator_layers": LAYERS,
        "train_batch_size": BATCH,
        "crop_size": SIZE,
        "granular_mode": "fuzzy",
        "max_train_steps": ITERATIONS,
    }
    save(dump, config, PATH)


if __name__ == "__main__":
    main()
