"""Photos, turned upright by their EXIF orientation."""

import io
import warnings
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import product
from pathlib import Path
from typing import Self

import cv2
import numpy as np
import PIL.Image
from PIL import ExifTags, ImageCms, ImageOps
from pillow_heif import register_heif_opener

from smilereel.arrays import Image
from smilereel.errors import MediaError
from smilereel.media.picture import Size, check_file, check_pixels, resize, within

MAX_MEGAPIXELS = 160
# Pillow also reads PostScript and the like, by running other programs.
FORMATS = ("JPEG", "PNG", "HEIF", "AVIF", "WEBP", "TIFF", "BMP", "PPM", "GIF")

register_heif_opener()
warnings.simplefilter("ignore", PIL.Image.DecompressionBombWarning)  # our own limit applies


class Photo:
    """`zoom` is the file's pixels per pixel here: above 1 when a JPEG was decoded smaller."""

    def __init__(self, bgr: Image, zoom: float = 1, profile: bytes | None = None) -> None:
        self._bgr = bgr
        self._to_srgb = _to_srgb(profile) if profile else None
        self.zoom = zoom
        self.size: Size = (bgr.shape[1], bgr.shape[0])

    @classmethod
    def read(cls, path: Path, enough: int | None = None) -> Self:
        check_file(path)
        return cls.decode(path, str(path), enough)

    @classmethod
    def decode(cls, source: Path | bytes, name: str, enough: int | None = None) -> Self:
        """With `enough`, a JPEG is decoded no larger than needed for a long side that long."""
        try:
            file = io.BytesIO(source) if isinstance(source, bytes) else source
            with PIL.Image.open(file, formats=FORMATS) as image:
                check_pixels(name, image.size, MAX_MEGAPIXELS)
                longest = max(image.size)
                if enough:
                    image.draft(None, within(image.size, enough))
                ImageOps.exif_transpose(image, in_place=True)
                return cls._of_upright(image, longest / max(image.size))
        except PIL.UnidentifiedImageError:
            raise MediaError(f"{name}: not a photo that smilereel can read") from None
        except PIL.Image.DecompressionBombError:
            raise MediaError(f"{name}: over the limit of {MAX_MEGAPIXELS} megapixels") from None
        except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
            raise MediaError(f"{name}: the photo cannot be read ({str(error).strip()})") from None

    @classmethod
    def of_image(cls, image: PIL.Image.Image, name: str) -> Self:
        check_pixels(name, image.size, MAX_MEGAPIXELS)
        return cls._of_upright(ImageOps.exif_transpose(image), 1)

    @classmethod
    def _of_upright(cls, image: PIL.Image.Image, zoom: float) -> Self:
        bgr = cv2.cvtColor(np.asarray(_natural_colour(image)), cv2.COLOR_RGB2BGR)
        return cls(bgr, zoom, image.info.get("icc_profile"))

    @cached_property
    def grey(self) -> Image:
        return np.asarray(cv2.cvtColor(self._bgr, cv2.COLOR_BGR2GRAY))

    def colour(self, size: Size | None = None) -> Image:
        """In sRGB. Converting after resizing spares scoring nearly all of the cost."""
        bgr = resize(self._bgr, size or self.size)
        if self._to_srgb is None:
            return bgr
        rgb = self._to_srgb.apply(PIL.Image.fromarray(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)))
        return np.asarray(cv2.cvtColor(np.asarray(rgb), cv2.COLOR_RGB2BGR))


def photo_size(path: Path) -> Size:
    """Read the upright size, without decoding the pixels."""
    with PIL.Image.open(path, formats=FORMATS) as image:
        is_sideways = image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        return (image.height, image.width) if is_sideways else image.size


@lru_cache(maxsize=16)
def _to_srgb(profile: bytes) -> ImageCms.ImageCmsTransform | None:
    """None for a profile that changes nothing, or that is damaged or not of RGB."""
    with suppress(ImageCms.PyCMSError, OSError):
        srgb = ImageCms.createProfile("sRGB")
        shared_by_threads = ImageCms.Flags.NOCACHE
        transform = ImageCms.buildTransform(
            io.BytesIO(profile), srgb, "RGB", "RGB", flags=shared_by_threads
        )
        colours = np.array([list(product((30, 120, 220), repeat=3))], np.uint8)
        converted = np.asarray(transform.apply(PIL.Image.fromarray(colours)))
        if cv2.absdiff(converted, colours).max() > 2:
            return transform
    return None


def _natural_colour(image: PIL.Image.Image) -> PIL.Image.Image:
    if image.mode.startswith("I"):  # Pillow would clip 16-bit grey, not scale it
        image = PIL.Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.mode == "F":
        levels = np.asarray(image)
        image = PIL.Image.fromarray(cv2.convertScaleAbs(levels, alpha=255 / max(levels.max(), 1)))
    if image.mode == "CMYK" and (profile := image.info.get("icc_profile")):
        srgb = ImageCms.createProfile("sRGB")
        image = (
            ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB") or image
        )
    if image.has_transparency_data:
        white = PIL.Image.new("RGBA", image.size, "white")
        image = PIL.Image.alpha_composite(white, image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")
