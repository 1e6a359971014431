"""The generator's forward pass in OpenVINO."""

import importlib
import sys

import numpy as np
from numpy.typing import NDArray

from exported import model_and_images
from job import Job, Measurement, measure

PRECISIONS = {"fp32": "f32", "auto": "bf16"}


def run(job: Job) -> Measurement:
    path, images = model_and_images(job)
    # Importing OpenVINO's converter reports to its makers. It is optional, so make it absent.
    sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]
    openvino = importlib.import_module("openvino")
    settings = {
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_PRECISION_HINT": PRECISIONS[job.precision],
        "INFERENCE_NUM_THREADS": job.threads,
    }
    request = openvino.Core().compile_model(path, "CPU", settings).create_infer_request()

    def forward() -> NDArray[np.float32]:
        output: NDArray[np.float32] = request.infer(images, share_inputs=True, share_outputs=True)[
            0
        ]
        return output

    version = openvino.__version__.split("-")[0]
    return measure(job, {"output": forward()}, forward, f"OpenVINO {version}")
