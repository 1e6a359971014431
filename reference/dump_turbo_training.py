"""Write train/testdata/turbo.safetensors: two iterations of the turbo recipe, on tiny networks.

Run from the repository root: python reference/dump_turbo_training.py

It computes in float64. The frozen weights and the first adapters come from the Go
seeders. Each gradient and each change of a weight is stored as a sketch.
"""

import tempfile
from collections import Counter
from copy import deepcopy
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor
from torch.nn import functional

from dump_training import KinkDistance
from iteration import Side
from judges import write_standins
from turbo import Turbo, write_seeded
from turbo_iteration import AUGMENTATIONS, DOMAINS, NOISES, Optimiser, Settings, Trainer

PATH = "train/testdata/turbo.safetensors"
BATCH, SIZE, LATENT = 2, 40, 4
SKETCH = 8
# A few times float32's error in an activation, relative to its layer's size.
KINK_MARGIN = 3e-6
# No two weights are equal, and some updates are clipped. See dump_training.py for the epsilon.
SETTINGS = Settings(
    lambda_gan=0.7,
    lambda_cycle=1.3,
    lambda_cycle_lpips=9,
    lambda_idt=0.8,
    lambda_idt_lpips=2,
    lambda_granular=0.4,
    learning_rate=1e-3,
    adam_epsilon=1e-2,
    adam_weight_decay=0.2,
    max_grad_norm=2,
)


def sketch(tensor: Tensor) -> Tensor:
    """Sums of the elements under fixed random signs, which keep distances roughly as they are."""
    h = np.arange(1, tensor.numel() * SKETCH + 1, dtype=np.uint32) * np.uint32(0x9E3779B1)
    h = (h ^ (h >> 15)) * np.uint32(0x85EBCA6B)
    h = (h ^ (h >> 13)) * np.uint32(0xC2B2AE35)
    signs = torch.tensor(1.0 - 2.0 * (h >> 31)).view(-1, SKETCH)
    return tensor.detach().flatten() @ signs


def sketches(tensors: dict[str, Tensor]) -> Tensor:
    return torch.stack([sketch(tensors[name]) for name in sorted(tensors)])


def draw_inputs() -> dict[str, Tensor]:
    inputs = {}
    for domain in DOMAINS:
        blobs = functional.interpolate(torch.randn(BATCH, 3, 5, 5), size=SIZE, mode="bicubic")
        inputs[f"image_{domain}"] = (blobs + 0.1 * torch.randn_like(blobs)).tanh()
        inputs[f"mask_{domain}"] = torch.rand(BATCH, 1, SIZE, SIZE)
        for use in NOISES:
            inputs[f"noise_{use}_{domain}"] = torch.randn(BATCH, LATENT, SIZE // 8, SIZE // 8)
        for use in AUGMENTATIONS:
            shifts, centres = torch.randint(-5, 6, (BATCH, 2)), torch.randint(SIZE + 1, (BATCH, 2))
            inputs[f"augment_{use}_{domain}"] = torch.cat(
                [torch.rand(BATCH, 3), shifts, centres], 1
            )
    return inputs


def step(trainer: Trainer, inputs: dict[str, Tensor]) -> dict[str, float]:
    wide = {name: tensor.double() for name, tensor in inputs.items()}
    a, b = (Side(wide[f"image_{domain}"], wide[f"mask_{domain}"]) for domain in DOMAINS)
    return trainer.step(a, b, wide)


def safe_inputs(trainer: Trainer) -> dict[str, Tensor]:
    """Draw until rounding would pick no slope in the first iteration."""
    while True:
        inputs, trial, kinks = draw_inputs(), deepcopy(trainer), KinkDistance()
        with kinks:
            step(trial, inputs)
        if kinks.nearest > KINK_MARGIN:
            return inputs


def record(trainer: Trainer, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
    """Run two iterations on the same inputs, and keep all of the first and the second's losses."""
    dump = {f"input/{name}": tensor for name, tensor in inputs.items()}
    dump |= {f"start/{name}": t.detach().clone() for name, t in trainer.critic_tensors().items()}
    weights = trainer.generator_adam.parameters | trainer.critic_adam.parameters
    start = {name: weight.detach().clone() for name, weight in weights.items()}
    gradients: dict[str, Tensor] = {}
    turns: Counter[Optimiser] = Counter()

    def keep_gradients(optimiser: Optimiser) -> None:
        turns[optimiser] += 1
        suffix = f"#{turns[optimiser]}" if turns[optimiser] > 1 else ""
        for name, weight in optimiser.parameters.items():
            assert weight.grad is not None
            gradients[name + suffix] = weight.grad.clone()

    trainer.before_step = keep_gradients
    dump |= {f"0/{name}": torch.tensor([loss]) for name, loss in step(trainer, inputs).items()}
    dump |= {f"fake_{domain}": trainer.fakes[side] for side, domain in enumerate(DOMAINS)}
    dump["gradients"] = sketches(gradients)
    dump["changes"] = sketches({name: weights[name] - start[name] for name in weights})
    return dump | {f"1/{n}": torch.tensor([loss]) for n, loss in step(trainer, inputs).items()}


def main() -> None:
    torch.manual_seed(1)
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        write_seeded(home)
        write_standins(home)
        trainer = Trainer(Turbo(home, home / "model.safetensors").double(), home, SETTINGS)
        dump = record(trainer, safe_inputs(trainer))
    config = asdict(SETTINGS) | {"train_img_prep": f"resize_{SIZE}", "granular_mode": "fuzzy"}
    metadata = {"config": " ".join(f"{key}={value}" for key, value in config.items())}
    save_file({name: t.detach().float().contiguous() for name, t in dump.items()}, PATH, metadata)


if __name__ == "__main__":
    main()
