"""CycleGAN-Turbo made of diffusers' networks and peft's adapters, on frost's model files."""

import json
import re
import subprocess
from pathlib import Path
from typing import Any

import torch
from diffusers import AutoencoderKL, DDPMScheduler, UNet2DConditionModel
from peft import LoraConfig
from peft.tuners.lora import LoraLayer
from safetensors.torch import load_file
from torch import Tensor, nn
from transformers import CLIPTextModel, CLIPTokenizer

ROOT = Path(__file__).parent.parent
SKIPS = [f"skip_conv_{k}" for k in (1, 2, 3, 4)]
VAE_TARGETS = ["conv1", "conv2", "conv_in", "conv_shortcut", "conv", "conv_out", *SKIPS]
VAE_TARGETS += ["to_k", "to_q", "to_v", "to_out.0"]
UNET_ADAPTERS = {
    "default_encoder": ("conv_in", "down_blocks"),
    "default_decoder": ("up_blocks",),
    "default_others": ("mid_block", "conv_out"),
}


def write_seeded(folder: Path) -> None:
    """Write the tests' tiny base, and a model.safetensors for it."""
    command = ["go", "run", "./model/turbo/seeded/write", "--tiny", str(folder)]
    subprocess.run(command, cwd=ROOT, check=True)


def frost_name(name: str) -> str:
    """Drop what peft adds to a parameter's name."""
    return re.sub(r"\.(base_layer|vae_skip|default_[a-z]+)\.", ".", name)


def token_ids(tokenizer: Path, prompts: list[str]) -> list[list[int]]:
    split = CLIPTokenizer.from_pretrained(tokenizer)
    ids: list[list[int]]
    ids = split(prompts, max_length=77, padding="max_length", truncation=True).input_ids
    return ids


def write_token_ids(path: Path, tokenizer: Path, prompts: list[str]) -> None:
    pairs = zip(prompts, token_ids(tokenizer, prompts), strict=True)
    path.write_text("".join(json.dumps({"prompt": p, "ids": ids}) + "\n" for p, ids in pairs))


def encode(base: Path, prompt: str) -> Tensor:
    """A prompt as the UNet reads it, [1, 77, width]."""
    encoder = CLIPTextModel.from_pretrained(base / "text_encoder", dtype=torch.float32)
    with torch.no_grad():
        text: Tensor = encoder(torch.tensor(token_ids(base / "tokenizer", [prompt])))[0]
    return text


def unet_targets(unet: nn.Module, adapter: str) -> list[str]:
    return [
        name
        for name, module in unet.named_modules()
        if isinstance(module, nn.Conv2d | nn.Linear)
        and name.startswith(UNET_ADAPTERS[adapter])
        and "time_emb" not in name
    ]


def adapted_unet(base: Path, rank: int) -> tuple[Any, dict[str, list[str]]]:
    unet = UNet2DConditionModel.from_pretrained(base / "unet")
    targets = {adapter: unet_targets(unet, adapter) for adapter in UNET_ADAPTERS}
    for adapter, names in targets.items():
        unet.add_adapter(LoraConfig(r=rank, lora_alpha=rank, target_modules=names), adapter)
    unet.set_adapters(list(targets))
    return unet, targets


def adapted_vae(base: Path, rank: int) -> Any:  # noqa: ANN401
    vae = AutoencoderKL.from_pretrained(base / "vae")
    for name, down, up in zip(
        SKIPS, reversed(vae.encoder.down_blocks), vae.decoder.up_blocks, strict=True
    ):
        widths = down.resnets[0].in_channels, up.resnets[0].in_channels
        vae.decoder.add_module(name, nn.Conv2d(*widths, 1, bias=False))
    vae.add_adapter(LoraConfig(r=rank, target_modules=VAE_TARGETS), "vae_skip")
    return vae


class Turbo(nn.Module):
    """Both directions. Only what FROST trains requires a gradient."""

    def __init__(self, base: Path, model_file: Path) -> None:
        super().__init__()
        self.base, tensors = base, load_file(model_file)
        self.rank_unet = len(tensors["unet.conv_in.lora_A.weight"])
        self.rank_vae = len(tensors["vae.encoder.conv_in.lora_A.weight"])
        self.unet, self.targets = adapted_unet(base, self.rank_unet)
        self.vae, self.vae_b2a = (adapted_vae(base, self.rank_vae) for _ in range(2))
        self.scheduler = DDPMScheduler.from_pretrained(base / "scheduler")
        self.scheduler.set_timesteps(1)
        self.timestep = nn.Buffer(self.scheduler.timesteps[:1], persistent=False)
        for peft_name, parameter in self.named_parameters():
            name = frost_name(peft_name)
            parameter.requires_grad_(".lora_" in name or name.startswith("unet.conv_in."))
            if name in tensors or ".lora_" in name or ".skip_conv_" in name:
                with torch.no_grad():
                    parameter.copy_(tensors.pop(name))
        assert not tensors, f"{model_file} has unknown tensors: {list(tensors)}"

    def trained(self) -> dict[str, nn.Parameter]:
        return {frost_name(name): p for name, p in self.named_parameters() if p.requires_grad}

    def encode(self, prompt: str) -> Tensor:
        return encode(self.base, prompt)

    def merge(self) -> None:
        """Replace each adapted layer by a plain one."""
        for parent in list(self.modules()):
            for name, layer in parent.named_children():
                if isinstance(layer, LoraLayer):
                    layer.merge()
                    setattr(parent, name, layer.get_base_layer())

    def forward(self, x: Tensor, side: int, text: Tensor, noise: Tensor | None = None) -> Tensor:
        """Side 0 is a2b. Without noise, the latent is its distribution's mean."""
        vae = (self.vae, self.vae_b2a)[side]
        skips: list[Tensor] = []
        h = vae.encoder.conv_in(x)
        for block in vae.encoder.down_blocks:
            skips.append(h)
            h = block(h)
        mean, log_variance = vae.quant_conv(leave(vae.encoder, vae.encoder.mid_block(h))).chunk(
            2, 1
        )
        if noise is not None:
            mean = mean + (log_variance.clamp(-30, 20) / 2).exp() * noise
        z = self.denoise(mean * vae.config.scaling_factor, text) / vae.config.scaling_factor
        h = vae.decoder.mid_block(vae.decoder.conv_in(vae.post_quant_conv(z)))
        for name, block in zip(SKIPS, vae.decoder.up_blocks, strict=True):
            h = block(h + getattr(vae.decoder, name)(skips.pop()))
        return leave(vae.decoder, h).clamp(-1, 1)

    def denoise(self, z: Tensor, text: Tensor) -> Tensor:
        return self.remove(self.unet(z, self.timestep, text.expand(len(z), -1, -1)).sample, z)

    def remove(self, noise: Tensor, z: Tensor) -> Tensor:
        timestep, wide = self.scheduler.timesteps[0], torch.promote_types(z.dtype, torch.float32)
        clean: Tensor = self.scheduler.step(noise.to(wide), timestep, z.to(wide)).prev_sample
        return clean.to(z.dtype)


def leave(coder: Any, h: Tensor) -> Tensor:  # noqa: ANN401
    y: Tensor = coder.conv_out(coder.conv_act(coder.conv_norm_out(h)))
    return y
