"""PyTorch's networks and images for a job, set up for speed."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import safe_open
from torch import Tensor, nn

from fast import Generator
from job import Job, Measurement, measure
from networks import ResNet

DETAIL = f"PyTorch {torch.__version__}"
DTYPES = {"fp64": torch.float64, "fp32": torch.float32, "auto": torch.bfloat16}

torch.backends.cudnn.benchmark = True
# TF32 is not fp32.
torch.backends.cudnn.allow_tf32 = False


def layout(job: Job) -> torch.memory_format:
    plain = job.engine not in ("torch-nhwc", "torch-compile")
    return torch.contiguous_format if plain else torch.channels_last


def read(job: Job, name: str) -> Tensor:
    with safe_open(job.tensors, "pt") as file:
        tensor: Tensor = file.get_tensor(name)
    return tensor


def place(job: Job, images: Tensor, dtype: torch.dtype) -> Tensor:
    return images.to(job.device, dtype).contiguous(memory_format=layout(job))


def load(job: Job, prefix: str, network: nn.Module, dtype: torch.dtype) -> nn.Module:
    network.load_state_dict({key: read(job, f"{prefix}.{key}") for key in network.state_dict()})
    slow_backward = job.kind == "train" and job.precision == "auto"  # group norm's, in bf16
    if job.engine == "torch-nhwc" and not slow_backward:
        use_group_norm(network)
    for parameter in network.parameters():
        if parameter.dim() == 4:
            parameter.data = parameter.data.contiguous(memory_format=layout(job))
    return network.to(job.device, dtype)


def generator(job: Job, dtype: torch.dtype) -> nn.Module:
    """The network of a forward pass."""
    network = (Generator if job.fast else ResNet)(job.width, job.blocks)
    return load(job, "a2b", network, dtype).eval()


def use_group_norm(network: nn.Module) -> None:
    """Instance norm copies to NCHW and back. A group per channel is the same, and does not."""
    for parent in list(network.modules()):
        for name, layer in parent.named_children():
            if isinstance(layer, nn.InstanceNorm2d):
                norm = nn.GroupNorm(layer.num_features, layer.num_features, layer.eps, affine=False)
                norm.weight, norm.bias = layer.weight, layer.bias
                setattr(parent, name, norm)


def to_array(tensor: Tensor) -> NDArray[np.float32]:
    return tensor.detach().float().cpu().numpy()


def replayed(
    job: Job, step: Callable[[], Tensor], *adams: torch.optim.Adam
) -> Callable[[], Tensor]:
    """Run step and fetch its result. On a GPU, all but the plain peer do so as one CUDA graph."""
    if job.device == "cpu" or layout(job) == torch.contiguous_format:
        return lambda: step().cpu()
    for adam in adams:
        for group in adam.param_groups:
            group["capturable"] = True
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()  # type: ignore[no-untyped-call]
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(2):  # compiling and cuDNN's timing must be over
            step()
    with torch.cuda.graph(graph, stream=stream):
        result = step()

    def replay() -> Tensor:
        graph.replay()
        return result.cpu()

    return replay


@torch.no_grad()
def measure_forward(job: Job, network: Callable[[Tensor], Tensor], detail: str) -> Measurement:
    """Time a pass from host memory to host memory, like frost's."""
    placed = place(job, read(job, "images_a"), DTYPES[job.precision])
    images, run = placed.cpu(), replayed(job, lambda: network(placed))

    def forward() -> Tensor:
        placed.copy_(images)
        return run()

    return measure(job, {"output": to_array(forward())}, forward, detail)


def device_bytes() -> int:
    """The GPU's memory in use. PyTorch's allocator keeps what it has once needed."""
    free, total = torch.cuda.mem_get_info()
    return total - free
