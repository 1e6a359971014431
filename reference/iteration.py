"""One CycleGAN training iteration in PyTorch, with FROST's structure loss.

The training parity dumps and the benchmark both run it.
"""

from dataclasses import dataclass
from functools import cache

import torch
from torch import Tensor, nn
from torch.nn import functional

LUMINANCE = (0.299, 0.587, 0.114)
SOBEL_X = ((-1.0, 0.0, 1.0), (-2.0, 0.0, 2.0), (-1.0, 0.0, 1.0))
STRUCTURE_POOL = 4
STRUCTURE_EPSILON = 1e-6


@dataclass(frozen=True)
class Settings:
    """Loss weights and Adam's settings, under the config's keys."""

    lambda_gan: float = 1.0
    lambda_cycle: float = 10.0
    lambda_idt: float = 5.0
    lambda_granular: float = 0.1
    learning_rate: float = 2e-4
    adam_beta1: float = 0.5
    adam_beta2: float = 0.999
    adam_epsilon: float = 1e-8


@dataclass(frozen=True)
class Side:
    """One domain's NCHW images in [-1, 1], with their N1HW masks if any."""

    images: Tensor
    masks: Tensor | None = None


@cache
def constant(values: tuple[object, ...], dtype: torch.dtype, device: torch.device) -> Tensor:
    """Values that go to the device once, since a CUDA graph cannot capture the copy."""
    return torch.tensor(values, dtype=dtype, device=device)


def edge_strength(images: Tensor) -> Tensor:
    """Sobel magnitude of the pooled luminance, relative to each image's mean."""
    weights, sobel_x = (constant(v, images.dtype, images.device) for v in (LUMINANCE, SOBEL_X))
    luminance = functional.conv2d((images + 1) / 2, weights.view(1, 3, 1, 1))
    slopes = functional.conv2d(
        functional.avg_pool2d(luminance, STRUCTURE_POOL),
        torch.stack([sobel_x, sobel_x.T]).unsqueeze(1),
        padding=1,
    )
    strength = (slopes.square().sum(1, keepdim=True) + STRUCTURE_EPSILON).sqrt()
    return strength / (strength.mean((1, 2, 3), keepdim=True) + STRUCTURE_EPSILON)


def structure_loss(source: Tensor, translated: Tensor, masks: Tensor) -> Tensor:
    """How far the translation moved the edges that the masks trust."""
    moved = (edge_strength(translated) - edge_strength(source)).abs()
    return (functional.avg_pool2d(masks, STRUCTURE_POOL) * moved).mean()


def least_squares(scores: Tensor, target: float) -> Tensor:
    return (scores - target).square().mean()


class Trainer:
    """Four networks and their two optimisers.

    `networks` holds the generators "a2b" and "b2a" and the discriminators
    "critic_a" and "critic_b", each named for the domain that it judges.
    """

    def __init__(self, networks: dict[str, nn.Module], settings: Settings) -> None:
        self.networks = networks
        self.settings = settings
        self.generators = nn.ModuleList([networks["a2b"], networks["b2a"]])
        self.critics = nn.ModuleList([networks["critic_a"], networks["critic_b"]])
        self.generator_adam = self._adam(self.generators)
        self.critic_adam = self._adam(self.critics)
        self.fakes: dict[str, Tensor] = {}

    def _adam(self, module: nn.Module) -> torch.optim.Adam:
        s = self.settings
        betas = (s.adam_beta1, s.adam_beta2)
        return torch.optim.Adam(
            module.parameters(), s.learning_rate, betas, s.adam_epsilon, fused=True
        )

    def step(self, a: Side, b: Side) -> dict[str, float]:
        return {name: loss.item() for name, loss in self.update(a, b).items()}

    def update(self, a: Side, b: Side) -> dict[str, Tensor]:
        """Update the generators, then the critics, and return the weighted losses.

        Gradients stay on the parameters and the translations in `fakes`. The
        critics see those same fakes, as they do while an image pool is filling.
        """
        self.critics.requires_grad_(False)
        losses = self._generator_losses("a", "b", a) | self._generator_losses("b", "a", b)
        self._update(self.generator_adam, losses)
        self.critics.requires_grad_(True)
        critic_losses = {"disc_a": self._critic_loss("a", a), "disc_b": self._critic_loss("b", b)}
        self._update(self.critic_adam, critic_losses)
        return {name: loss.detach() for name, loss in (losses | critic_losses).items()}

    def _generator_losses(self, source: str, target: str, side: Side) -> dict[str, Tensor]:
        s, real = self.settings, side.images
        forth, back = self.networks[f"{source}2{target}"], self.networks[f"{target}2{source}"]
        fake = forth(real)
        self.fakes[target] = fake.detach()
        losses = {
            f"gan_{source}": s.lambda_gan
            * least_squares(self.networks[f"critic_{target}"](fake), 1),
            f"cycle_{source}": s.lambda_cycle * functional.l1_loss(back(fake), real),
        }
        if side.masks is not None:
            losses[f"structure_{source}"] = s.lambda_granular * structure_loss(
                real, fake, side.masks
            )
        if s.lambda_idt > 0:
            losses[f"idt_{source}"] = s.lambda_idt * functional.l1_loss(back(real), real)
        return losses

    def _critic_loss(self, domain: str, side: Side) -> Tensor:
        critic = self.networks[f"critic_{domain}"]
        return (
            least_squares(critic(side.images), 1) + least_squares(critic(self.fakes[domain]), 0)
        ) / 2

    @staticmethod
    def _update(adam: torch.optim.Adam, losses: dict[str, Tensor]) -> None:
        adam.zero_grad()
        torch.autograd.backward(list(losses.values()))
        adam.step()
