"""Runs an exported generator in ONNX Runtime, for `make check-onnx`.

Usage: run_onnx.py MODEL HEIGHT WIDTH, with float32 [height, width, 3] on standard input and output.
"""

import sys

import numpy as np
import onnx
import onnxruntime


def main() -> None:
    path, height, width = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    onnx.checker.check_model(path, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    image = np.frombuffer(sys.stdin.buffer.read(), "<f4").reshape(height, width, 3)
    # The picture goes second in a batch, whose other member must not affect it.
    batch = np.stack([np.abs(image), image]).transpose(0, 3, 1, 2)
    (translated,) = session.run(["translated"], {"image": batch})
    sys.stdout.buffer.write(translated[1].transpose(1, 2, 0).tobytes())


if __name__ == "__main__":
    main()
