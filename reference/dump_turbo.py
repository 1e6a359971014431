"""Write model/turbo/testdata: what diffusers, peft and transformers make of the tiny seeded model.

Run it again after any change to model/turbo/seeded.
"""

import gzip
import io
import tempfile
from pathlib import Path

import torch
from peft.utils import get_peft_model_state_dict
from safetensors.torch import load_file, save_file
from torch import nn

from prompts import AWKWARD
from turbo import ROOT, VAE_TARGETS, Turbo, write_seeded, write_token_ids

OUT = ROOT / "model" / "turbo" / "testdata"


def checkpoint(turbo: Turbo) -> dict[str, object]:
    """The layout in which img2img-turbo and FROST save a model."""
    vaes = nn.ModuleDict({"vae": turbo.vae, "vae_b2a": turbo.vae_b2a})
    parts = dict(zip(("sd_encoder", "sd_decoder", "sd_other"), turbo.targets, strict=True))
    return {
        "l_target_modules_encoder": turbo.targets["default_encoder"],
        "l_target_modules_decoder": turbo.targets["default_decoder"],
        "l_modules_others": turbo.targets["default_others"],
        "rank_unet": turbo.rank_unet,
        **{key: get_peft_model_state_dict(turbo.unet, adapter_name=a) for key, a in parts.items()},
        "rank_vae": turbo.rank_vae,
        "vae_lora_target_modules": VAE_TARGETS,
        "sd_vae_enc": vaes.state_dict(),
        "sd_vae_dec": vaes.state_dict(),
    }


def dump(base: Path) -> None:
    torch.manual_seed(0)
    turbo = Turbo(base, base / "model.safetensors")
    horse, zebra = turbo.encode("a horse"), turbo.encode("a zebra")
    # The latent's sides, 5 and 7, stay odd for one halving.
    odd, pair = torch.rand(1, 3, 40, 56) * 2 - 1, torch.rand(2, 3, 32, 32) * 2 - 1
    noise = torch.randn(2, 4, 4, 4)
    images = {"odd": odd, "pair": pair, "noise": noise, "a2b": turbo(odd, 0, zebra)}
    images |= {"b2a": turbo(odd, 1, horse), "sampled": turbo(pair, 1, horse, noise)}

    # A checkpoint has whole VAEs, and lacks the UNet's trained first convolution.
    turbo.vae_b2a.decoder.conv_out.base_layer.bias += 0.1
    pickled = io.BytesIO()
    torch.save(checkpoint(turbo), pickled)
    (OUT / "checkpoint.pkl.gz").write_bytes(gzip.compress(pickled.getvalue(), mtime=0))
    stock = load_file(base / "unet" / "diffusion_pytorch_model.safetensors")
    first = {name: stock[f"conv_in.{name}"] for name in ("weight", "bias")}
    turbo.unet.conv_in.base_layer.load_state_dict(first)
    images |= {"checkpoint_a2b": turbo(odd, 0, zebra), "checkpoint_b2a": turbo(odd, 1, horse)}

    tensors = {name: image.permute(0, 2, 3, 1).contiguous() for name, image in images.items()}
    save_file(tensors | {"text": zebra}, OUT / "activations.safetensors")
    write_token_ids(OUT / "tokens.jsonl", base / "tokenizer", AWKWARD)


if __name__ == "__main__":
    OUT.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, torch.no_grad():
        write_seeded(Path(folder))
        dump(Path(folder))
