"""Write masks as NumPy users save them, good and bad."""

from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
# 2**-20 is subnormal in half precision.
MASK = np.array([[0, 0.25, 0.5], [0.75, 1, 2**-20]])


def main() -> None:
    np.savez_compressed(HERE / "half_fortran.npz", mask=np.asfortranarray(MASK, np.float16))
    np.savez(HERE / "single.npz", mask=MASK.astype(np.float32))
    np.savez(HERE / "double.npz", mask=MASK)
    np.savez(HERE / "unnamed.npz", MASK)
    np.savez(HERE / "cube.npz", mask=MASK[None])
    np.savez(HERE / "levels.npz", mask=MASK * 255)
    np.savez(HERE / "integers.npz", mask=MASK.astype(np.int32))


if __name__ == "__main__":
    main()
