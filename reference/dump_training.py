"""Write train/testdata/parity.safetensors: three iterations of a small CycleGAN.

Run from the repository root: python reference/dump_training.py

It computes in float64 from float32 inputs, so that rounding errors in the
comparison are the engine's alone. Images and masks are stored as NHWC.
"""

from dataclasses import asdict

import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional

from iteration import Settings, Side, Trainer
from networks import PatchGAN, ResNet, initialise

PATH = "train/testdata/parity.safetensors"
ITERATIONS = 3
WIDTH, BLOCKS, LAYERS = 6, 2, 3
BATCH, SIZE = 2, 32
# No two weights are equal, so that swapping two of them shows.
SETTINGS = Settings(lambda_gan=0.7, lambda_cycle=10, lambda_idt=5, lambda_granular=2)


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


def make_side() -> Side:
    """Smooth blobs under a little noise, so that there are edges to keep."""
    blobs = functional.interpolate(torch.randn(BATCH, 3, 5, 5), size=SIZE, mode="bicubic")
    images = (blobs + 0.1 * torch.randn_like(blobs)).tanh()
    return Side(images.double(), torch.rand(BATCH, 1, SIZE, SIZE).double())


def channels_last(images: Tensor | None) -> Tensor:
    assert images is not None
    return images.permute(0, 2, 3, 1)


def main() -> None:
    torch.manual_seed(1)
    trainer = Trainer(make_networks(), SETTINGS)
    parameters = dict(nn.ModuleDict(trainer.networks).named_parameters())
    dump = {f"start/{name}": p.detach().clone() for name, p in parameters.items()}
    for step in range(ITERATIONS):
        sides = {"a": make_side(), "b": make_side()}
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
    dump |= {f"end/{name}": p.detach() for name, p in parameters.items()}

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
    metadata = {"config": " ".join(f"{key}={value}" for key, value in config.items())}
    save_file({name: tensor.float().contiguous() for name, tensor in dump.items()}, PATH, metadata)


if __name__ == "__main__":
    main()
