"""Write small pictures in every format to samples/, and to expected/ how Pillow shows them."""

import struct
from io import BytesIO
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pillow_heif
from PIL import Image, ImageCms, ImageOps

TESTDATA = Path(__file__).parents[1] / "photo/testdata"
PHOTOMETRIC_TAG = 262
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
    rgb.convert("CMYK").save(SAMPLES / "cmyk.tiff", compression="tiff_lzw")
    for coding, zero in product(("group3", "group4", "tiff_ccitt"), (0, 1)):
        path = SAMPLES / f"fax_{coding}_{zero}.tiff"
        rgb.convert("1").save(path, compression=coding, tiffinfo={PHOTOMETRIC_TAG: zero})
    for mode in ("RGB", "YCbCr", "L"):
        rgb.convert(mode).save(SAMPLES / f"jpeg_{mode.lower()}.tiff", compression="jpeg")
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
    rgb.save(SAMPLES / "animated.webp", save_all=True, append_images=[rgb.rotate(180)])
    inset = ImageOps.expand(rgba, (4, 2, 1, 3))
    inset.save(SAMPLES / "animated_alpha.webp", save_all=True, append_images=[inset.rotate(180)])
    for extension in ("jpg", "webp", "tiff"):
        rgb.save(SAMPLES / f"profile.{extension}", icc_profile=swapped_profile())


def write_heif_samples(extension: str) -> None:
    def save(image: Image.Image, name: str, **options: Any) -> None:  # noqa: ANN401
        """With full chroma, because decoders may enlarge it as they like."""
        image.save(SAMPLES / f"{name}.{extension}", subsampling="4:4:4", **options)

    rgba = picture()
    rgb = rgba.convert("RGB")
    for orientation in range(1, 9):
        save(rgb, f"orientation{orientation}", exif=oriented(orientation))
    save(rgb, "profile", icc_profile=swapped_profile())
    save(rgb.resize((1, 1)), "dot")
    save(rgb, "animated", save_all=True, append_images=[rgb.rotate(180)])
    rgb.convert("L").save(SAMPLES / f"grey.{extension}")
    rgba.putalpha(rgba.getchannel("A").point(lambda alpha: 128 + alpha // 2))
    save(rgba, "alpha")


def write_phone_samples() -> None:
    """HEIC as phones and cameras write it: in tiles, in video range, and in 10 bits."""
    rgb = picture().convert("RGB").resize((70, 67), Image.Resampling.BILINEAR)
    rgb.save(
        SAMPLES / "profile_grid.heic",
        tile_size=64,
        chroma=444,
        icc_profile=swapped_profile(),
        exif=oriented(6),
    )
    rgb.save(SAMPLES / "video_range.heic", matrix_coefficients=1, full_range_flag=0)
    rgb.save(
        TESTDATA / "display_p3.heic", color_primaries=12, transfer_characteristics=13, chroma=444
    )
    rgb.save(TESTDATA / "srgb.heic", color_primaries=1, transfer_characteristics=13, chroma=444)
    deep = np.asarray(rgb).astype("<u2") * 257
    pillow_heif.from_bytes("RGB;16", rgb.size, deep.tobytes()).save(SAMPLES / "ten_bits.heic")


def shown(path: Path) -> Image.Image:
    image = ImageOps.exif_transpose(Image.open(path))
    if path.name.startswith("profile"):
        profile = ImageCms.ImageCmsProfile(BytesIO(image.info["icc_profile"]))
        ImageCms.profileToProfile(image, profile, SRGB, inPlace=True)
    return Image.fromarray(np.asarray(image.convert("RGBA")))


def main() -> None:
    for folder in (SAMPLES, TESTDATA / "expected"):
        folder.mkdir(exist_ok=True)
    pillow_heif.register_heif_opener()
    write_samples()
    write_heif_samples("heic")
    write_heif_samples("avif")
    write_phone_samples()
    for path in SAMPLES.iterdir():
        shown(path).save(TESTDATA / "expected" / f"{path.name}.png")


if __name__ == "__main__":
    main()
