"""Write masks as NumPy users save them, good and bad."""

from pathlib import Path

import numpy as np

TESTDATA = Path(__file__).parents[1] / "masks/maskfile/testdata"
# 2**-20 is subnormal in half precision.
MASK = np.array([[0, 0.25, 0.5], [0.75, 1, 2**-20]])


def main() -> None:
    np.savez_compressed(TESTDATA / "half_fortran.npz", mask=np.asfortranarray(MASK, np.float16))
    np.savez(TESTDATA / "single.npz", mask=MASK.astype(np.float32))
    np.savez(TESTDATA / "double.npz", mask=MASK)
    np.savez(TESTDATA / "unnamed.npz", MASK)
    np.savez(TESTDATA / "channel.npz", mask=MASK[None])
    np.savez(TESTDATA / "booleans.npz", mask=MASK > 0.3)
    np.savez(TESTDATA / "integers.npz", mask=(MASK > 0.3).astype(np.int64))
    np.savez(TESTDATA / "black_white.npz", mask=(MASK > 0.3).astype(np.uint8) * 255)
    np.savez(TESTDATA / "two_unnamed.npz", MASK, MASK)
    np.savez(TESTDATA / "cube.npz", mask=np.stack([MASK, MASK]))
    np.savez(TESTDATA / "levels.npz", mask=MASK * 255)
    np.savez(TESTDATA / "complex.npz", mask=MASK.astype(np.complex64))


if __name__ == "__main__":
    main()
