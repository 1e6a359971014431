"""Write model/cyclegan/testdata: tiny seeded checkpoints of each variant, and their outputs."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from networks import MobileResNet, PatchGAN, ResNet, UNet

OUT = Path(__file__).parent.parent / "model" / "cyclegan" / "testdata"


def grey_resnet() -> nn.Module:
    """A generator with one channel at each end."""
    network = ResNet(2, 1)
    network.model[1], network.model[-2] = nn.Conv2d(1, 2, 7), nn.Conv2d(2, 1, 7)
    return network


NETWORKS: dict[str, Callable[[], nn.Module]] = {
    "resnet": partial(ResNet, 2, 3),
    "running_stats": partial(ResNet, 2, 1, norm="tracked"),
    "batch_norm": partial(ResNet, 2, 1, norm="batch"),
    "no_norm": partial(ResNet, 2, 1, norm="none"),
    "dropout": partial(ResNet, 2, 1, dropout=True),
    "zero_padding": partial(ResNet, 2, 1, reflect=False),
    "zero_padding_dropout": partial(ResNet, 2, 1, norm="batch", reflect=False, dropout=True),
    "wrapped": lambda: nn.ModuleDict({"module": ResNet(2, 1)}),
    "grey": grey_resnet,
    "cut": partial(ResNet, 2, 2, blur_down=True, blur_up=True),
    "cut_down": partial(ResNet, 2, 1, blur_down=True),
    "cut_up": partial(ResNet, 2, 1, blur_up=True),
    "unet": partial(UNet, 1, 5),
    "unet_batch_norm": partial(UNet, 2, 3, norm="batch"),
    "unet_no_norm": partial(UNet, 2, 2, norm="none"),
    "patchgan": partial(PatchGAN, 2, 3),
    "mobile": partial(MobileResNet, [2, 3, 6, 5, 4], [4, 7]),
}
LEGACY_FORMAT = {"running_stats", "zero_padding"}


def randomise(network: nn.Module) -> None:
    """Make every parameter matter: PyTorch's defaults leave norm scales at 1 and shifts at 0."""
    for parameter in network.parameters():
        if parameter.dim() == 1:
            nn.init.uniform_(parameter, -1.0, 1.0)
        else:
            nn.init.kaiming_normal_(parameter, nonlinearity="linear")


def run(network: nn.Module, x: Tensor) -> Tensor:
    """Run as CycleGAN's test script does, on the image's own statistics, but without dropout."""
    if isinstance(network, nn.ModuleDict):
        network = network["module"]
    for layer in network.modules():
        layer.train(not isinstance(layer, nn.Dropout))
    with torch.no_grad():
        y: Tensor = network(x)
    return y


def main() -> None:
    OUT.mkdir(exist_ok=True)
    torch.manual_seed(0)
    small, large = torch.rand(1, 3, 16, 24) * 2 - 1, torch.rand(1, 3, 32, 64) * 2 - 1
    dumps = {"small": small, "large": large}
    for name, build in NETWORKS.items():
        network = build()
        randomise(network)
        if name == "grey":
            luma = torch.tensor([0.299, 0.587, 0.114]).view(1, 3, 1, 1)
            dumps[name] = run(network, (small * luma).sum(1, keepdim=True)).repeat(1, 3, 1, 1)
        else:
            dumps[name] = run(network, large if name in ("unet", "patchgan") else small)
        zipped = name not in LEGACY_FORMAT
        torch.save(network.state_dict(), OUT / f"{name}.pth", _use_new_zipfile_serialization=zipped)
    channels_last = {name: t.permute(0, 2, 3, 1).contiguous() for name, t in dumps.items()}
    save_file(channels_last, OUT / "activations.safetensors")


if __name__ == "__main__":
    main()
