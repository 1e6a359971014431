"""Write PyTorch's LPIPS and critic losses, and their gradients for the images.

Run from the repository root. With no argument it writes the tests' dump, for tiny
stand-ins. Given a folder laid out like FROST_HOME it writes judges.safetensors there,
for that folder's networks; go test ./model/vision -run Judges -home FOLDER reads it.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from safetensors.torch import save_file
from torch import Tensor

from judges import Critic, open_clip, open_lpips, write_standins

# Boxes and shifts that cross opposite edges, as shares of the side.
DRAWS = ((0.9, 0.2, 0.7, -0.1, 0.06, 0.1, 0.95), (0.3, 0.8, 0.1, 0.1, -0.12, 1, 0.4))


def photos(side: int) -> Tensor:
    paths = sorted(Path("frontend/samples").glob("*.jpg"))
    pixels = [np.array(Image.open(path).convert("RGB").resize((side, side))) for path in paths[:2]]
    return torch.tensor(np.stack(pixels)).permute(0, 3, 1, 2) / 127.5 - 1


def dump(home: Path, side: int, path: Path) -> None:
    torch.manual_seed(1)
    targets = photos(side)
    images = 0.7 * targets + 0.3 * targets.flip(0) + 0.05 * torch.randn_like(targets)
    draws = torch.tensor(DRAWS)
    draws[:, 3:] = (draws[:, 3:] * side).round()
    critic = Critic(open_clip(home).double())
    tensors = {"images": images, "targets": targets, "draws": draws}
    tensors |= {name: t.detach().clone() for name, t in critic.tensors("critic").items()}
    x = images.double().requires_grad_()
    losses = {
        "lpips": open_lpips(home).double()(x, targets.double()).mean(),
        "critic": critic.double()(x, draws.double(), 1),
    }
    for name, loss in losses.items():
        tensors[f"{name}/loss"] = loss.view(1)
        tensors[f"{name}/gradient"] = torch.autograd.grad(loss, x)[0]
    save_file({name: t.detach().float().contiguous() for name, t in tensors.items()}, path)


def main() -> None:
    if len(sys.argv) > 1:
        dump(Path(sys.argv[1]), 256, Path(sys.argv[1]) / "judges.safetensors")
        return
    with tempfile.TemporaryDirectory() as home:
        write_standins(Path(home))
        dump(Path(home), 34, Path("model/vision/testdata/judges.safetensors"))


if __name__ == "__main__":
    main()
