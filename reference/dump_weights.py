"""Write model/weights/testdata: the same tensors in every container and number format."""

import struct
from collections import OrderedDict
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

OUT = Path(__file__).parent.parent / "model" / "weights" / "testdata"


def tensors() -> OrderedDict[str, Tensor]:
    """Views of one storage, and each element type."""
    torch.manual_seed(0)
    base = torch.randn(2, 3, 4, 5)
    return OrderedDict(
        plain=base,
        offset=base[1, 1:],
        transposed=base.permute(3, 1, 0, 2),
        stepped=base[:, ::2, 1, 1::3],
        channels_last=base.contiguous(memory_format=torch.channels_last),
        parameter=nn.Parameter(torch.randn(3)),
        half=torch.tensor([1.5, -65504.0, 6e-8, 0.1]).half(),
        bfloat=torch.randn(2, 2).bfloat16(),
        double=torch.randn(3).double(),
        count=torch.tensor(7),
        empty=torch.zeros(0, 3),
    )


def python2_checkpoint() -> bytes:
    """A legacy file as Python 2 and PyTorch 0.3 wrote them, holding w = [[1, 3], [2, 4]].

    It has byte strings, longs, an OrderedDict built from pairs and a storage view.
    """

    def string(text: str) -> bytes:
        return b"U" + bytes([len(text)]) + text.encode()

    def longs(*values: int) -> bytes:
        return b"".join(b"\x8a\x01" + bytes([v]) if v else b"\x8a\x00" for v in values)

    view = b"(" + string("9") + longs(1, 4) + b"t"
    storage = string("storage") + b"ctorch.cuda\nFloatStorage\n" + string("8") + string("cuda:0")
    arguments = b"(" + storage + longs(5) + view + b"tQ" + longs(0)
    arguments += b"(" + longs(2, 2) + b"t(" + longs(1, 2) + b"t"
    tensor = b"ctorch._utils\n_rebuild_tensor\n(" + arguments + b"tR"
    pickles = [
        b"\x8a\x0a" + (0x1950A86A20F9469CFC6C).to_bytes(10, "little"),
        b"M" + struct.pack("<H", 1001),
        b"}",
        b"ccollections\nOrderedDict\n]](" + string("w") + tensor + b"ea\x85R",
        b"]" + string("8") + b"a",
    ]
    return b"".join(b"\x80\x02" + p + b"." for p in pickles) + struct.pack("<q5f", 5, *range(5))


def main() -> None:
    OUT.mkdir(exist_ok=True)
    state = tensors()
    dense = {name: t.detach().contiguous().clone() for name, t in state.items()}
    save_file({name: t.float() for name, t in dense.items()}, OUT / "want.safetensors")
    save_file(dense, OUT / "mixed.safetensors", metadata={"note": "größe"})
    torch.save(state, OUT / "zip.pth")
    torch.save(dict(state), OUT / "protocol4.pth", pickle_protocol=4)
    torch.save(state, OUT / "legacy.pth", _use_new_zipfile_serialization=False)
    torch.save({"epoch": 3, "state_dict": {"w": torch.ones(2)}}, OUT / "nested.pth")
    torch.save(nn.Linear(1, 1), OUT / "module.pth")
    (OUT / "python2.pth").write_bytes(python2_checkpoint())


if __name__ == "__main__":
    main()
