"""Write the dumps of the fast family: two iterations of a tiny one, and ResNet-18's features.

Run from the repository root: python reference/dump_fast.py
"""

from dataclasses import asdict

import torch
from safetensors.torch import save_file
from torch import nn
from torch.nn import functional
from torchvision.models import resnet18
from torchvision.transforms.functional import normalize

from dump_training import BATCH, record, save
from fast import FastSettings, FastTrainer, Logits, PatchCritic
from scores import seeded

WIDTH, BLOCKS, SIZE, ITERATIONS = 3, 7, 48, 2
# As in dump_training.py, no two weights are equal and epsilon is large.
SETTINGS = FastSettings(
    lambda_gan=0.7,
    lambda_idt=3,
    lambda_granular=2,
    lambda_source=0.4,
    learning_rate=4e-4,
    adam_epsilon=1e-3,
    average_decay=0.05,
)


def dump_training() -> None:
    networks = {"a2b": Logits(WIDTH, BLOCKS), "b2a": Logits(WIDTH, BLOCKS)}
    for generator in networks.values():
        generator.paint.weight.data *= 6  # so that some logits saturate
    everything = nn.ModuleDict({**networks, "critic": PatchCritic(WIDTH)}).double()
    for name, parameter in everything.named_parameters():
        if name.endswith("norm.bias"):
            nn.init.normal_(parameter, 0.0, 0.2)
    trainer = FastTrainer(dict(everything), SETTINGS)
    dump = record(trainer, SIZE, ITERATIONS)
    names = (name for name, _ in everything.named_parameters())
    averages = zip(names, trainer.averages, strict=False)
    dump |= {f"state/average.{name}": average for name, average in averages if "paint" in name}
    config = asdict(SETTINGS) | {
        "generator_width": WIDTH,
        "generator_blocks": BLOCKS,
        "discriminator_width": WIDTH,
        "train_batch_size": BATCH,
        "crop_size": SIZE,
        "granular_mode": "fuzzy",
        "max_train_steps": ITERATIONS,
    }
    save(dump, config, "train/testdata/fast.safetensors")


def dump_resnet() -> None:
    network = resnet18().eval()
    network.load_state_dict(seeded(network.state_dict()))
    images = torch.rand(1, 3, 32, 48) * 2 - 1
    # frost pads with mid grey, and so before normalising.
    network.conv1.padding = (0, 0)
    padded = functional.pad(images, (3, 3, 3, 3))
    x = normalize((padded + 1) / 2, (0.485, 0.456, 0.406), (0.229, 0.224, 0.225))
    x = network.maxpool(network.relu(network.bn1(network.conv1(x))))
    dump = {"images": images}
    for stage, layer in enumerate((network.layer1, network.layer2, network.layer3)):
        x = dump[str(stage)] = layer(x).detach()
    save_file(dump, "model/vision/testdata/resnet.safetensors")


if __name__ == "__main__":
    torch.manual_seed(1)
    dump_resnet()
    dump_training()
