"""The generator's forward pass in ONNX Runtime."""

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from exported import model_and_images
from job import Job, Measurement, measure


def run(job: Job) -> Measurement:
    onnxruntime.disable_telemetry_events()
    path, images = model_and_images(job)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = job.threads
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    feed = {session.get_inputs()[0].name: images}

    def forward() -> NDArray[np.float32]:
        output: NDArray[np.float32] = session.run(None, feed)[0]
        return output

    return measure(job, {"output": forward()}, forward, f"ONNX Runtime {onnxruntime.__version__}")
