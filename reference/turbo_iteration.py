"""One iteration of the turbo recipe in PyTorch, on diffusers, peft, transformers and lpips.

The training parity dump and the benchmark both run it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from iteration import Side, structure_loss
from judges import Critic, open_clip, open_lpips
from turbo import Turbo

DOMAINS = "ab"
PROMPTS = ("a horse", "a zebra")
NOISES = ("cycle", "return", "gan", "idt")
AUGMENTATIONS = ("gan", "fake", "real")

Losses = dict[str, Tensor]


@dataclass(frozen=True)
class Settings:
    """FROST's loss weights and optimiser, under the config's keys."""

    lambda_gan: float = 0.5
    lambda_cycle: float = 1.0
    lambda_cycle_lpips: float = 10.0
    lambda_idt: float = 1.0
    lambda_idt_lpips: float = 1.0
    lambda_granular: float = 0.1
    learning_rate: float = 1e-5
    adam_epsilon: float = 1e-8
    adam_weight_decay: float = 0.01
    max_grad_norm: float = 10.0


class Optimiser:
    def __init__(self, parameters: dict[str, Tensor], s: Settings) -> None:
        self.parameters, self.max_norm = parameters, s.max_grad_norm
        self.adam = torch.optim.AdamW(
            parameters.values(),
            s.learning_rate,
            eps=s.adam_epsilon,
            weight_decay=s.adam_weight_decay,
            fused=True,
        )

    def step(self) -> None:
        torch.nn.utils.clip_grad_norm_(self.parameters.values(), self.max_norm, foreach=True)
        self.adam.step()
        self.adam.zero_grad()


class Trainer:
    """The networks and their optimisers. `home` is laid out like FROST_HOME.

    `draws` holds an iteration's random values under frost's names, such as
    noise_cycle_a (NCHW) and augment_fake_b.
    """

    def __init__(self, turbo: Turbo, home: Path, settings: Settings) -> None:
        self.turbo, self.settings = turbo, settings
        like = next(iter(turbo.trained().values()))
        self.texts = [turbo.encode(prompt).detach().to(like) for prompt in PROMPTS]
        self.clip, self.lpips = open_clip(home).to(like), open_lpips(home).to(like)
        self.critics = {f"critic_{domain}": Critic(self.clip).to(like) for domain in DOMAINS}
        heads = {n: t for n, t in self.critic_tensors().items() if t.requires_grad}
        self.generator_adam = Optimiser(dict(turbo.trained()), settings)
        self.critic_adam = Optimiser(heads, settings)
        self.bf16 = False
        self.before_step: Callable[[Optimiser], None] = lambda _: None
        self.sides: tuple[Side, ...] = ()
        self.draws: dict[str, Tensor] = {}
        self.fakes: dict[int, Tensor] = {}

    def critic_tensors(self) -> dict[str, Tensor]:
        return {n: t for name, c in self.critics.items() for n, t in c.tensors(name).items()}

    def step(self, a: Side, b: Side, draws: dict[str, Tensor]) -> dict[str, float]:
        return {name: loss.item() for name, loss in self.update(a, b, draws).items()}

    def update(self, a: Side, b: Side, draws: dict[str, Tensor]) -> Losses:
        """Make the five updates, and return the weighted losses."""
        self.sides, self.draws = (a, b), draws
        logged: Losses = {}
        updates = [(self.generator_adam, f) for f in (self._cycle, self._deceive, self._identity)]
        updates += [(self.critic_adam, f) for f in (self._spot_fakes, self._spot_photos)]
        for optimiser, losses_of in updates:
            # One side at a time, which halves the activations that are held.
            for side, domain in enumerate(DOMAINS):
                with torch.autocast(a.images.device.type, torch.bfloat16, self.bf16):
                    losses = losses_of(side)
                inputs = list(optimiser.parameters.values())
                torch.autograd.backward(list(losses.values()), inputs=inputs)
                for kind, loss in losses.items():
                    logged[f"{kind}_{domain}"] = logged.get(f"{kind}_{domain}", 0) + loss.detach()
            self.before_step(optimiser)
            optimiser.step()
        return logged

    def _translate(self, images: Tensor, source: int, use: str, side: int) -> Tensor:
        noise = self.draws[f"noise_{use}_{DOMAINS[side]}"]
        translated: Tensor = self.turbo(images, source, self.texts[1 - source], noise)
        return translated.to(images.dtype)

    def _distance(self, got: Tensor, want: Tensor, l1: float, perceptual: float) -> Tensor:
        distance: Tensor = self.lpips(got, want).mean()
        return l1 * functional.l1_loss(got, want) + perceptual * distance

    def _verdict(self, critic: int, images: Tensor, use: str, side: int, target: float) -> Tensor:
        draws = self.draws[f"augment_{use}_{DOMAINS[side]}"]
        loss: Tensor = self.critics[f"critic_{DOMAINS[critic]}"](images, draws, target)
        return self.settings.lambda_gan * loss

    def _cycle(self, side: int) -> Losses:
        s, real = self.settings, self.sides[side].images
        back = self._translate(self._translate(real, side, "cycle", side), 1 - side, "return", side)
        return {"cycle": self._distance(back, real, s.lambda_cycle, s.lambda_cycle_lpips)}

    def _deceive(self, side: int) -> Losses:
        real, masks = self.sides[side].images, self.sides[side].masks
        fake = self._translate(real, side, "gan", side)
        self.fakes[1 - side] = fake.detach()
        losses = {"gan": self._verdict(1 - side, fake, "gan", side, 1)}
        if masks is not None:
            losses["structure"] = self.settings.lambda_granular * structure_loss(real, fake, masks)
        return losses

    def _identity(self, side: int) -> Losses:
        s, real = self.settings, self.sides[side].images
        same = self._translate(real, 1 - side, "idt", side)
        return {"idt": self._distance(same, real, s.lambda_idt, s.lambda_idt_lpips)}

    def _spot_fakes(self, side: int) -> Losses:
        return {"disc": self._verdict(side, self.fakes[side], "fake", side, 0) / 2}

    def _spot_photos(self, side: int) -> Losses:
        return {"disc": self._verdict(side, self.sides[side].images, "real", side, 1) / 2}
