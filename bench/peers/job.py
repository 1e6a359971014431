"""A job as bench/workload/job.go describes it, and the timing of its work."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save_file

Arrays = dict[str, NDArray[np.float32]]


@dataclass(frozen=True)
class Job:
    fast: bool
    width: int
    blocks: int
    batch: int
    rows: int
    columns: int
    network: str
    kind: str
    engine: str
    device: str
    precision: str
    kernels: str
    threads: int
    tensors: str
    pictures: str
    base: str
    model: str
    home: str
    output: str
    seconds: float
    inspect: bool


@dataclass(frozen=True)
class Measurement:
    seconds: float
    detail: str
    peak_bytes: int = 0


def seconds_of(run: Callable[[], object]) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def peak_resident() -> int:
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def measure(job: Job, first: Arrays, run: Callable[[], object], detail: str) -> Measurement:
    """Save the first run's results, then time further runs."""
    arrays = {name: np.ascontiguousarray(array, np.float32) for name, array in first.items()}
    save_file(arrays, Path(job.output) / "results.safetensors")
    times: list[float] = []
    while sum(times) < job.seconds:
        times.append(seconds_of(run))
    return Measurement(min(times, default=0), detail, peak_resident())
