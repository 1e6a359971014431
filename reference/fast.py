"""The fast family's networks and its iteration in PyTorch, under frost's parameter names.

The parity dump and the benchmark both run them.
"""

from copy import deepcopy
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from iteration import Settings, Side, Trainer, least_squares, structure_loss

SLOPE = 0.2
LOGIT_LIMIT = 2
AVERAGE_YOUTH = 10


def mirrored(
    source: int, out: int, kernel: int = 3, stride: int = 1, bias: bool = True
) -> nn.Module:
    return nn.Conv2d(source, out, kernel, stride, 1, bias=bias, padding_mode="reflect")


def leaky(x: Tensor) -> Tensor:
    return functional.leaky_relu(x, SLOPE)


class Block(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first = mirrored(channels, channels, bias=False)
        self.first_norm = nn.InstanceNorm2d(channels, affine=True)
        self.second = mirrored(channels, channels, bias=False)
        self.second_norm = nn.InstanceNorm2d(channels, affine=True)
        self.second_norm.register_parameter("bias", None)

    def forward(self, x: Tensor) -> Tensor:
        branch = functional.relu(self.first_norm(self.first(x)))
        y: Tensor = x + self.second_norm(self.second(branch))
        return y


class Level(nn.Module):
    def __init__(
        self,
        source: int,
        channels: int,
        before: int,
        after: int = 0,
        inner: nn.Module | None = None,
    ) -> None:
        super().__init__()
        self.down = mirrored(source, channels, stride=2)
        self.before = nn.Sequential(*(Block(channels) for _ in range(before)))
        self.inner = inner
        self.after = nn.Sequential(*(Block(channels) for _ in range(after)))

    def forward(self, x: Tensor) -> Tensor:
        x = self.before(leaky(self.down(x)))
        if self.inner is not None:
            x = x + functional.interpolate(self.inner(x), scale_factor=2.0, mode="bilinear")
        y: Tensor = self.after(x)
        return y


class Doubling(nn.ConvTranspose2d):
    """Nearest upsampling and a 3x3 convolution, as one transposed 4x4 convolution."""

    def forward(self, input: Tensor, output_size: list[int] | None = None) -> Tensor:
        kernel = 4 * functional.avg_pool2d(functional.pad(self.weight, (1, 1, 1, 1)), 2, stride=1)
        padded = functional.pad(input, (1, 1, 1, 1), mode="reflect")
        return functional.conv_transpose2d(padded, kernel, self.bias, stride=2, padding=3)


class Generator(nn.Module):
    def __init__(self, width: int, blocks: int) -> None:
        super().__init__()
        wide, stages = 2 * width, [len(range(turn, blocks, 5)) for turn in range(5)]
        middle = Level(wide, wide, stages[3], stages[4], Level(wide, wide, stages[1]))
        self.stem = mirrored(3, width, 4, 2)
        self.body = Level(width, wide, stages[2], stages[0], middle)
        self.up = mirrored(wide, width)
        self.up_norm = nn.InstanceNorm2d(width, affine=True)
        self.refine = mirrored(width, width)
        self.paint = Doubling(width, 4, 3)

    def logits(self, x: Tensor) -> Tensor:
        detail = leaky(self.stem(x))
        body = self.up(functional.interpolate(self.body(detail), scale_factor=2.0))
        y: Tensor = self.paint(leaky(self.refine(detail + functional.relu(self.up_norm(body)))))
        return y

    def forward(self, x: Tensor) -> Tensor:
        return blend(x, self.logits(x))


class Logits(Generator):
    """A generator that stops before its blend, which training does in full precision."""

    def forward(self, x: Tensor) -> Tensor:
        return self.logits(x)


def blend(x: Tensor, logits: Tensor) -> Tensor:
    paint = logits.tanh()
    return torch.lerp(x, paint[:, :3], (paint[:, 3:] + 1) / 2)


def texture_critic(width: int, layers: int) -> nn.Module:
    chain: list[nn.Module] = [nn.Conv2d(3, width, 4, 2, 1), nn.LeakyReLU(SLOPE)]
    channels = width
    for layer in range(1, layers + 1):
        out = min(2 * channels, 4 * width)
        conv = nn.Conv2d(channels, out, 3, 1 if layer == layers else 2, 1, bias=False)
        chain += [conv, nn.InstanceNorm2d(out), nn.LeakyReLU(SLOPE)]
        channels = out
    return nn.Sequential(*chain, nn.Conv2d(channels, 2, 3, padding=1))


class PatchCritic(nn.Module):
    def __init__(self, width: int, layers: int = 3) -> None:
        super().__init__()
        self.patch, self.texture = 2**layers, texture_critic(width, layers)
        self.colour = nn.Sequential(
            nn.Conv2d(3, width, 1), nn.LeakyReLU(SLOPE), nn.Conv2d(width, 2, 1)
        )

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.texture(x) + self.colour(functional.avg_pool2d(x, self.patch))
        return y


@dataclass(frozen=True)
class FastSettings(Settings):
    lambda_cycle: float = 5.0
    lambda_idt: float = 0.0
    learning_rate: float = 8e-4
    lambda_change: float = 0.5
    lambda_source: float = 0.5
    average_decay: float = 0.998


class FastTrainer(Trainer):
    """`networks` holds the Logits "a2b" and "b2a", and one "critic" for both domains."""

    settings: FastSettings

    def __init__(self, networks: dict[str, nn.Module], settings: FastSettings) -> None:
        self.networks, self.settings = networks, settings
        self.generators = nn.ModuleList([networks["a2b"], networks["b2a"]])
        self.critics = nn.ModuleList([networks["critic"]])
        self.generator_adam, self.critic_adam = (
            self._adam(self.generators),
            self._adam(self.critics),
        )
        self.averages = [deepcopy(weight.detach()) for weight in self.generators.parameters()]
        self.fakes, self.steps = {}, 0

    def update(self, a: Side, b: Side) -> dict[str, Tensor]:
        critic = self.networks["critic"]
        critic.requires_grad_(False)
        losses = self._generator_losses("a", "b", a) | self._generator_losses("b", "a", b)
        fakes = torch.cat([self.fakes["a"], self.fakes["b"]])
        self.fakes = {domain: fake.detach() for domain, fake in self.fakes.items()}
        as_a, as_b = critic(fakes).chunk(2)
        losses["gan_a"] = self.settings.lambda_gan * least_squares(as_b[:, 1], 1)
        losses["gan_b"] = self.settings.lambda_gan * least_squares(as_a[:, 0], 1)
        self._update(self.generator_adam, losses)

        critic.requires_grad_(True)
        scores = critic(torch.cat([a.images, b.images, fakes.detach()])).chunk(4)
        critic_losses = {
            f"disc_{domain}": (
                least_squares(scores[side][:, side], 1)
                + least_squares(scores[2 + side][:, side], 0)
            )
            / 2
            for side, domain in enumerate("ab")
        }
        for side, domain in enumerate("ab"):
            rejection = least_squares(scores[1 - side][:, side], 0)
            critic_losses[f"source_{domain}"] = self.settings.lambda_source / 2 * rejection
        self._update(self.critic_adam, critic_losses)
        self._average()
        return {name: loss.detach() for name, loss in (losses | critic_losses).items()}

    def _generator_losses(self, source: str, target: str, side: Side) -> dict[str, Tensor]:
        s, real = self.settings, side.images
        logits, back = (
            self.networks[f"{source}2{target}"](real),
            self.networks[f"{target}2{source}"],
        )
        fake = self.fakes[target] = blend(real, logits)
        losses = {
            "saturation": functional.relu(logits.abs() - LOGIT_LIMIT).square().mean(),
            "change": s.lambda_change * functional.l1_loss(fake, real),
            "cycle": s.lambda_cycle * functional.l1_loss(blend(fake, back(fake)), real),
        }
        if side.masks is not None:
            losses["structure"] = s.lambda_granular * structure_loss(real, fake, side.masks)
        if s.lambda_idt > 0:
            losses["idt"] = s.lambda_idt * functional.l1_loss(blend(real, back(real)), real)
        return {f"{kind}_{source}": loss for kind, loss in losses.items()}

    def _average(self) -> None:
        share = max(1 - self.settings.average_decay, AVERAGE_YOUTH / (AVERAGE_YOUTH + self.steps))
        with torch.no_grad():
            torch._foreach_lerp_(self.averages, list(self.generators.parameters()), share)
        self.steps += 1
