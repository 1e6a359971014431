"""Write model/testdata: a picture, and its translation by Pillow and PyTorch from end to end."""

from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch.nn import functional

from networks import ResNet

MODEL = Path(__file__).parent.parent / "model"


def main() -> None:
    network = ResNet(2, 3)
    network.load_state_dict(torch.load(MODEL / "cyclegan" / "testdata" / "resnet.pth"))
    picture = Image.fromarray(np.random.default_rng(0).integers(0, 256, (29, 41, 3), np.uint8))

    # A short side of 18 makes 25x18, which the network needs padded to 28x20.
    working = np.array(picture.resize((25, 18), Image.Resampling.BICUBIC))
    x = (torch.from_numpy(working).permute(2, 0, 1)[None] / 255 - 0.5) / 0.5
    with torch.no_grad():
        y = network(functional.pad(x, (0, 3, 0, 2), mode="reflect"))[0, :, :18, :25]
    translated = Image.fromarray(((y.permute(1, 2, 0).numpy() + 1) / 2 * 255).astype(np.uint8))

    out = MODEL / "testdata"
    out.mkdir(exist_ok=True)
    picture.save(out / "input.png")
    translated.resize(picture.size, Image.Resampling.LANCZOS).save(out / "output.png")


if __name__ == "__main__":
    main()
