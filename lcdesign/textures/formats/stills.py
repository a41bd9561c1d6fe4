"""JPEG, PNG and BMP, through Pillow."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from lcdesign.errors import InputError
from lcdesign.textures.formats.pixels import ORIENTATION_TAG, TOO_LARGE, check_size, upright
from lcdesign.threads import no_warnings

_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, TypeError, KeyError, RuntimeError, struct.error)


@contextmanager
def opened(path: Path, *formats: str) -> Iterator[Any]:
    try:
        # Pillow warns of sizes and odd metadata; we have our own limit.
        with no_warnings(), Image.open(path, formats=formats) as image:
            yield image
    except Image.DecompressionBombError as error:
        raise InputError(TOO_LARGE) from error
    except InputError:
        raise
    except _DAMAGE as error:
        reason = getattr(error, "strerror", None) or "corrupt, truncated, or not a JPEG, PNG, BMP or TIFF image"
        raise InputError(reason) from error


def read_still(path: Path) -> np.ndarray:
    with opened(path, "JPEG", "PNG", "BMP") as image:
        check_size(image.width * image.height)
        if image.format == "PNG" and image.mode in ("RGB", "RGBA") and ";16" in str(image.tile[0].args):
            import imagecodecs  # Pillow would cut 16-bit colour to 8 bits, which makes false ties

            pixels = imagecodecs.png_decode(path.read_bytes())
        elif image.mode in ("L", "RGB", "RGBA", "LA") or image.mode.startswith("I"):
            pixels = np.asarray(image)
        else:
            pixels = np.asarray(image.convert("RGB"))
        return upright(pixels.astype(pixels.dtype.newbyteorder("="), copy=False), _orientation(image))


def _orientation(image: Image.Image) -> object:
    try:
        return image.getexif().get(ORIENTATION_TAG)
    except _DAMAGE:  # a viewer still shows a picture whose EXIF is damaged
        return None
