"""CycleGAN's networks in PyTorch: the outside truth for tests and benchmarks.

Layers sit at the indices that published checkpoints use, so a state dict from
here is laid out like one found in the wild.
"""

from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

# "tracked" is instance norm that keeps running statistics, as before PyTorch 0.4.
Norm = Literal["instance", "tracked", "batch", "none"]


def norm_layer(norm: Norm, channels: int) -> nn.Module:
    if norm == "batch":
        return nn.BatchNorm2d(channels)
    if norm == "none":
        return nn.Identity()
    return nn.InstanceNorm2d(channels, track_running_stats=norm == "tracked")


def has_bias(norm: Norm) -> bool:
    """Whether a convolution in front of this norm has a bias."""
    return norm in ("instance", "tracked")


def initialise(network: nn.Module) -> None:
    """Draw weights from N(0, 0.02) with torch's global generator; zero the biases."""
    for layer in network.modules():
        if isinstance(layer, (nn.Conv2d, nn.ConvTranspose2d)):
            nn.init.normal_(layer.weight, 0.0, 0.02)
            if layer.bias is not None:
                nn.init.zeros_(layer.bias)


class Chain(nn.Module):
    """Layers run in order, under the key `model`."""

    def __init__(self, layers: list[nn.Module]) -> None:
        super().__init__()
        self.model = nn.Sequential(*layers)

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.model(x)
        return y


class Residual(nn.Module):
    def __init__(self, channels: int, norm: Norm, dropout: bool, reflect: bool) -> None:
        super().__init__()

        def half() -> list[nn.Module]:
            pad: list[nn.Module] = [nn.ReflectionPad2d(1)] if reflect else []
            conv = nn.Conv2d(channels, channels, 3, padding=int(not reflect), bias=has_bias(norm))
            return [*pad, conv, norm_layer(norm, channels)]

        between: list[nn.Module] = [nn.ReLU(inplace=True)]
        if dropout:
            between.append(nn.Dropout(0.5))
        self.conv_block = nn.Sequential(*half(), *between, *half())

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = x + self.conv_block(x)
        return y


class FixedFilter(nn.Module):
    """A constant depthwise filter: the outer product of `taps`, summing to `gain`."""

    filt: Tensor

    def __init__(self, channels: int, taps: list[float], gain: float) -> None:
        super().__init__()
        kernel = torch.outer(torch.tensor(taps), torch.tensor(taps))
        self.register_buffer("filt", (kernel * gain / kernel.sum()).repeat(channels, 1, 1, 1))


class BlurDown(FixedFilter):
    """CUT's antialiased halving."""

    def __init__(self, channels: int) -> None:
        super().__init__(channels, [1.0, 2.0, 1.0], gain=1)

    def forward(self, x: Tensor) -> Tensor:
        padded = functional.pad(x, (1, 1, 1, 1), mode="reflect")
        return functional.conv2d(padded, self.filt, stride=2, groups=x.shape[1])


class BlurUp(FixedFilter):
    """CUT's doubling, whose stored filter amounts to bilinear interpolation."""

    def __init__(self, channels: int) -> None:
        super().__init__(channels, [1.0, 3.0, 3.0, 1.0], gain=4)

    def forward(self, x: Tensor) -> Tensor:
        return functional.interpolate(x, scale_factor=2, mode="bilinear", align_corners=False)


class ResNet(Chain):
    """The generator. The keyword options give the variants found in checkpoints."""

    def __init__(
        self,
        width: int = 64,
        blocks: int = 9,
        *,
        norm: Norm = "instance",
        dropout: bool = False,
        reflect: bool = True,
        blur_down: bool = False,
        blur_up: bool = False,
    ) -> None:
        bias = has_bias(norm)

        def stage(conv: nn.Module, channels: int) -> list[nn.Module]:
            return [conv, norm_layer(norm, channels), nn.ReLU(inplace=True)]

        layers = [nn.ReflectionPad2d(3), *stage(nn.Conv2d(3, width, 7, bias=bias), width)]
        for c in (2 * width, 4 * width):
            layers += stage(nn.Conv2d(c // 2, c, 3, 1 if blur_down else 2, 1, bias=bias), c)
            if blur_down:
                layers.append(BlurDown(c))
        layers += [Residual(4 * width, norm, dropout, reflect) for _ in range(blocks)]
        for c in (2 * width, width):
            if blur_up:
                layers += [BlurUp(2 * c), *stage(nn.Conv2d(2 * c, c, 3, 1, 1, bias=bias), c)]
            else:
                layers += stage(nn.ConvTranspose2d(2 * c, c, 3, 2, 1, 1, bias=bias), c)
        super().__init__([*layers, nn.ReflectionPad2d(3), nn.Conv2d(width, 3, 7), nn.Tanh()])


class Separable(nn.Module):
    """A depthwise 3x3 convolution, a norm, then a 1x1 convolution."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        depthwise = nn.Conv2d(inputs, inputs, 3, groups=inputs)
        pointwise = nn.Conv2d(inputs, outputs, 1)
        self.conv = nn.Sequential(depthwise, nn.InstanceNorm2d(inputs), pointwise)

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.conv(x)
        return y


class MobileResNet(Chain):
    """GAN Compression's generator: `widths` at each resolution, and `inner` ones in its blocks."""

    def __init__(self, widths: list[int], inner: list[int]) -> None:
        def stage(conv: nn.Conv2d | nn.ConvTranspose2d) -> list[nn.Module]:
            return [conv, nn.InstanceNorm2d(conv.out_channels), nn.ReLU()]

        def half(inputs: int, outputs: int) -> list[nn.Module]:
            return [nn.ReflectionPad2d(1), Separable(inputs, outputs), nn.InstanceNorm2d(outputs)]

        layers = [nn.ReflectionPad2d(3), *stage(nn.Conv2d(3, widths[0], 7))]
        for i in (0, 1):
            layers += stage(nn.Conv2d(widths[i], widths[i + 1], 3, 2, 1))
        for c in inner:
            block = Residual(c, "instance", dropout=True, reflect=True)
            between = [nn.ReLU(), nn.Dropout(0)]
            block.conv_block = nn.Sequential(*half(widths[2], c), *between, *half(c, widths[2]))
            layers.append(block)
        for i in (2, 3):
            layers += stage(nn.ConvTranspose2d(widths[i], widths[i + 1], 3, 2, 1, 1))
        super().__init__([*layers, nn.ReflectionPad2d(3), nn.Conv2d(widths[4], 3, 7), nn.Tanh()])


class PatchGAN(Chain):
    """The discriminator, with `layers` convolutions of stride 2."""

    def __init__(self, width: int = 64, layers: int = 3) -> None:
        chain: list[nn.Module] = [nn.Conv2d(3, width, 4, 2, 1), nn.LeakyReLU(0.2, inplace=True)]
        previous = width
        for depth in range(1, layers + 1):
            channels = width * min(1 << depth, 8)
            conv = nn.Conv2d(previous, channels, 4, 2 if depth < layers else 1, 1)
            chain += [conv, nn.InstanceNorm2d(channels), nn.LeakyReLU(0.2, inplace=True)]
            previous = channels
        super().__init__([*chain, nn.Conv2d(previous, 1, 4, 1, 1)])


class Skip(Chain):
    """A U-Net level below the outermost: its input beside its result."""

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([x, super().forward(x)], dim=1)


class UNet(nn.Module):
    """The pix2pix generator, which halves the image `levels` times."""

    def __init__(self, width: int = 64, levels: int = 8, *, norm: Norm = "instance") -> None:
        super().__init__()
        bias = has_bias(norm)
        inner: list[nn.Module] = []
        for depth in range(levels - 1, 0, -1):
            outside, inside = (width * min(1 << d, 8) for d in (depth - 1, depth))
            down = [nn.LeakyReLU(0.2, inplace=True), nn.Conv2d(outside, inside, 4, 2, 1, bias=bias)]
            if inner:
                down.append(norm_layer(norm, inside))
            up = nn.ConvTranspose2d(inside * (2 if inner else 1), outside, 4, 2, 1, bias=bias)
            inner = [Skip([*down, *inner, nn.ReLU(), up, norm_layer(norm, outside)])]
        last = nn.ConvTranspose2d(2 * width, 3, 4, 2, 1)
        first = nn.Conv2d(3, width, 4, 2, 1, bias=bias)
        self.model = Chain([first, *inner, nn.ReLU(), last, nn.Tanh()])

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.model(x)
        return y
