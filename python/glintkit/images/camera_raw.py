"""Camera raw files, developed to linear light through rawpy."""

from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from glintkit.images import exif
from glintkit.images.stored import CameraChoices, SizeCheck, StoredImage

RAW_SUFFIXES = {
    *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dng", ".erf", ".iiq", ".mos", ".mrw", ".nef"),
    *(".nrw", ".orf", ".pef", ".raf", ".rw2", ".rwl", ".sr2", ".srw", ".x3f"),
}


def _saturation(raw: Any) -> int:
    """Many sensors fill up short of their nominal white, and would then not look clipped."""
    stated = min([raw.white_level, *(raw.camera_white_level_per_channel or ())])
    brightest = raw.raw_image_visible.max()
    return int(brightest if 0.75 * stated < brightest < stated else stated)


def _white_balance(raw: Any) -> tuple[float, ...]:
    shot = raw.camera_whitebalance
    red, green, blue, second_green = shot if min(shot[:3]) > 0 else raw.daylight_whitebalance
    return red, green, blue, second_green or green


def _developed(raw: Any, handling: CameraChoices) -> NDArray[Any]:
    import rawpy

    black, saturation = min(raw.black_level_per_channel[:3]), _saturation(raw)
    if saturation <= black:
        raise ValueError(f"the raw file's white, {saturation}, is not above its black, {black}")
    pixels: NDArray[Any] = raw.postprocess(
        demosaic_algorithm=rawpy.DemosaicAlgorithm.LINEAR,
        user_wb=list(handling.white_balance),
        user_flip=handling.orientation,
        gamma=(1, 1),
        output_bps=16,
        no_auto_bright=True,
        adjust_maximum_thr=0,
        user_sat=saturation - black,  # LibRaw applies it after it has subtracted black
        # Undoes the gain of a lower saturation, so that brackets share a unit.
        bright=(saturation - black) / (raw.white_level - black),
    )
    return pixels


def read_raw(path: Path, check_size: SizeCheck, first: CameraChoices | None) -> StoredImage:
    import rawpy

    with path.open("rb") as file:
        tags = exif.tags_of_tiff(file)
        file.seek(0)
        try:
            with rawpy.imread(file) as raw:
                check_size(raw.sizes.width, raw.sizes.height)
                tags = tags or {
                    "ExposureTime": raw.other.shutter_speed,
                    "FNumber": raw.other.aperture,
                    "ISOSpeedRatings": raw.other.iso_speed,
                }
                handling = CameraChoices("raw", raw.sizes.flip, _white_balance(raw)).as_in(first)
                pixels = _developed(raw, handling)
                is_mosaic = raw.raw_type == rawpy.RawType.Flat and raw.num_colors > 1
        except rawpy.LibRawError as error:
            cause = error.args[0].decode() if isinstance(error.args[0], bytes) else error
            raise ValueError(
                f"{path} cannot be read as camera raw: it is damaged, or of a kind that LibRaw "
                f"does not know ({cause})"
            ) from None
    facts = exif.Exif.of(tags, pixels.shape[1], pixels.shape[0], is_raw=True)
    # The fit knows a mosaic's noise only roughly, and the rest looks like faint sparkle.
    return StoredImage(
        pixels, exif=facts, is_raw=True, is_demosaiced=is_mosaic, is_lossy=True, handling=handling
    )
