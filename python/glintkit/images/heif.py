"""HEIC and other HEIF files, through libheif."""

from pathlib import Path

import numpy as np

from glintkit.images import exif
from glintkit.images.color_tags import ColorTags
from glintkit.images.image_layout import unassociated
from glintkit.images.stored import SizeCheck, StoredImage


def read_heif(path: Path, check_size: SizeCheck) -> StoredImage:
    """The decoder turns the image upright, and EXIF's orientation only repeats that."""
    import pi_heif  # pillow-heif without its encoder, and so without the GPL

    try:
        image = pi_heif.open_heif(path, convert_hdr_to_8bit=False, hdr_to_16bit=False)
        check_size(*image.size)
        # A copy, since a view would not keep the decoded image alive.
        pixels = np.atleast_3d(np.array(image))[:, : image.size[0]]
    except (ValueError, EOFError, SyntaxError, RuntimeError) as error:
        raise ValueError(f"{path} cannot be read as HEIF: {str(error).strip()}") from None
    bits, nclx = image.info["bit_depth"], image.info.get("nclx_profile")
    if nclx and not nclx["full_range_flag"] and pixels.shape[2] < 3:  # libheif widens only colour
        share = (pixels[..., 0] / 2 ** (bits - 8) - 16) / 219
        pixels[..., 0] = np.round(np.clip(share, 0, 1) * (2**bits - 1))
    if bits > 8:
        # A shift alone would leave white short of 65,535.
        pixels = pixels << (16 - bits) | pixels >> (2 * bits - 16)
    tags = exif.tags_of_block(image.info["exif"], image.info.get("xmp"))
    if image.premultiplied_alpha:
        pixels = unassociated(pixels)
    colors = ColorTags(
        code_points=nclx and (nclx["color_primaries"], nclx["transfer_characteristics"]),
        icc_profile=image.info.get("icc_profile"),
        exif_space=exif.color_space_of(tags),
    )
    across, down = image.info.get("pixel_aspect_ratio", (1, 1))
    facts = exif.Exif.of(tags, *image.size)
    return StoredImage(pixels, colors, facts, is_lossy=True, pixel_aspect=across / max(down, 1))
