"""Write small pictures in every format to samples/, and to expected/ how Pillow shows them."""

import struct
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms, ImageOps

TESTDATA = Path(__file__).parents[1] / "photo/testdata"
SAMPLES = TESTDATA / "samples"
ORIENTATION = 0x0112
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))


def picture() -> Image.Image:
    """Coloured blocks of odd sizes, with no symmetry."""
    blocks = np.random.default_rng(0).integers(0, 256, (3, 5, 4), dtype=np.uint8)
    return Image.fromarray(blocks).resize((21, 13), Image.Resampling.NEAREST)


def oriented(orientation: int) -> bytes:
    exif = Image.Exif()
    exif[ORIENTATION] = orientation
    return exif.tobytes()


def exif_with_empty_tag() -> bytes:
    """Orientation 6 behind a tag of no length, which some cameras write."""
    tags = struct.pack("<HHII", 0x010E, 2, 0, 0) + struct.pack("<HHII", ORIENTATION, 3, 1, 6)
    return b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + tags + bytes(4)


def swapped_profile() -> bytes:
    """sRGB with its red and green primaries exchanged."""
    profile: bytes = SRGB.tobytes()
    profile = profile.replace(b"rXYZ", b"tXYZ").replace(b"gXYZ", b"rXYZ").replace(b"tXYZ", b"gXYZ")
    return profile.replace("sRGB".encode("utf-16-be"), "sGRB".encode("utf-16-be"))


def write_samples() -> None:
    rgba = picture()
    rgb = rgba.convert("RGB")
    for orientation in range(1, 9):
        rgb.save(SAMPLES / f"orientation{orientation}.jpg", exif=oriented(orientation))
    for extension in ("png", "webp", "tiff"):
        rgb.save(SAMPLES / f"orientation6.{extension}", exif=oriented(6))
    rgb.save(SAMPLES / "empty_tag.jpg", exif=exif_with_empty_tag())
    rgb.save(SAMPLES / "progressive_422.jpg", progressive=True, subsampling="4:2:2")
    rgb.save(SAMPLES / "full_chroma.jpg", subsampling="4:4:4")
    rgb.convert("L").save(SAMPLES / "grey.jpg")
    rgb.convert("CMYK").save(SAMPLES / "cmyk.jpg")
    rgb.save(SAMPLES / "profile.png", icc_profile=swapped_profile())
    rgb.save(SAMPLES / "broken_profile.png", icc_profile=b"x" * 200)
    rgb.save(SAMPLES / "png_inside.jpg", format="PNG")
    rgb.save(SAMPLES / "animated.gif", save_all=True, append_images=[rgb.rotate(180)])
    rgb.save(SAMPLES / "plain.bmp")
    rgba.save(SAMPLES / "alpha.png")
    rgba.save(SAMPLES / "alpha.webp")
    rgba.save(SAMPLES / "lossless.webp", lossless=True)
    rgb.save(TESTDATA / "animated.webp", save_all=True, append_images=[rgb.rotate(180)])


def shown(path: Path) -> Image.Image:
    image = ImageOps.exif_transpose(Image.open(path))
    if path.name == "profile.png":
        profile = ImageCms.ImageCmsProfile(BytesIO(image.info["icc_profile"]))
        ImageCms.profileToProfile(image, profile, SRGB, inPlace=True)
    return Image.fromarray(np.asarray(image.convert("RGBA")))


def main() -> None:
    for folder in (SAMPLES, TESTDATA / "expected"):
        folder.mkdir(exist_ok=True)
    write_samples()
    for path in SAMPLES.iterdir():
        shown(path).save(TESTDATA / "expected" / f"{path.name}.png")


if __name__ == "__main__":
    main()
