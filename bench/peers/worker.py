"""Do one job, given as JSON, and print its measurement. The Go program in bench/ calls this."""

import importlib
import json
import sys
from dataclasses import asdict, replace

from job import Job

# A process imports only its own engine, so that no other's threads or memory count.
RUNTIMES = {"onnxruntime": "forward_onnxruntime", "openvino": "forward_openvino"}
KINDS = {
    "forward": "forward_torch",
    "train": "training",
    "turbo-forward": "turbo_forward",
    "turbo-train": "turbo_training",
    "masks": "masks_compute",
    "masks-command": "masks_command",
    "score": "scoring",
    "translate": "translate",
}

if __name__ == "__main__":
    job = Job(**json.loads(sys.argv[1]))
    module = importlib.import_module(RUNTIMES.get(job.engine) or KINDS[job.kind])
    result = module.run(job)
    if job.device != "cpu" and job.engine.startswith("torch") and job.kind != "translate":
        result = replace(result, peak_bytes=importlib.import_module("torch_setup").device_bytes())
    print(json.dumps(asdict(result)))
