"""Write a tokenizer folder with CLIP's real vocabulary, and transformers' ids for hard prompts.

The merges come from the open_clip_torch package, and the padding token is SD-Turbo's.
"""

import gzip
import json
import random
import sys
from importlib.metadata import distribution
from pathlib import Path

from tokenizers.pre_tokenizers import ByteLevel

from prompts import AWKWARD
from turbo import write_token_ids

MERGES = 48894


def write_tokenizer(folder: Path) -> None:
    packed = distribution("open_clip_torch").locate_file("open_clip/bpe_simple_vocab_16e6.txt.gz")
    lines = gzip.decompress(Path(str(packed)).read_bytes()).decode().split("\n")[: MERGES + 1]
    symbols = sorted(ByteLevel.alphabet())
    words = symbols + [f"{symbol}</w>" for symbol in symbols]
    words += [line.replace(" ", "") for line in lines[1:]] + ["<|startoftext|>", "<|endoftext|>"]
    (folder / "vocab.json").write_text(json.dumps({word: i for i, word in enumerate(words)}))
    (folder / "merges.txt").write_text("\n".join(["#version: 0.2", *lines[1:], ""]), "utf-8")
    for name in ("special_tokens_map.json", "tokenizer_config.json"):
        (folder / name).write_text(json.dumps({"pad_token": "!"}))


def splices(count: int) -> list[str]:
    """Prompts made of random cuts from the awkward ones."""
    draw, text = random.Random(0), " ".join(AWKWARD[:-2])
    starts = (draw.choices(range(len(text)), k=8) for _ in range(count))
    return ["".join(text[i : i + draw.randrange(16)] for i in prompt) for prompt in starts]


if __name__ == "__main__":
    out = Path(sys.argv[1])
    out.mkdir(parents=True, exist_ok=True)
    write_tokenizer(out)
    write_token_ids(out / "tokens.jsonl", out, AWKWARD + splices(2000))
