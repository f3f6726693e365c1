"""What a file says of its colours, and which of its tags counts."""

from collections.abc import Sequence
from dataclasses import dataclass

from glintkit import encoding
from glintkit.encoding import ColorSpace, plain_space
from glintkit.formats import icc, primaries

# The code points of ITU-T H.273, which PNG's cICP and HEIF's nclx use. 2 is "unspecified".
_PRIMARIES = {
    **dict.fromkeys((1, 2), ("sRGB", primaries.SRGB)),
    5: ("PAL", primaries.BT_601_PAL),
    **dict.fromkeys((6, 7), ("NTSC", primaries.BT_601_NTSC)),
    9: ("BT.2020", primaries.BT_2020),
    11: ("DCI P3", primaries.DCI_P3),
    12: ("Display P3", primaries.DISPLAY_P3),
}
_CURVES: dict[int, tuple[str, encoding.Curve]] = {
    **dict.fromkeys((1, 6, 14, 15), ("the BT.709 curve", encoding.bt709_to_linear)),
    **dict.fromkeys((2, 13), ("the sRGB curve", encoding.srgb_to_linear)),
    4: ("gamma 2.2", encoding.power(2.2)),
    5: ("gamma 2.8", encoding.power(2.8)),
    8: ("linear", encoding.linear),
    16: ("the PQ curve", encoding.pq_to_linear),
    18: ("the HLG curve", encoding.hlg_to_linear),
}
_ADOBE_GAMMA = 563 / 256


def _of_code_points(primaries_code: int, curve_code: int, *others: int) -> ColorSpace:
    if primaries_code not in _PRIMARIES or curve_code not in _CURVES:
        raise ValueError(
            f"its colour tag has primaries {primaries_code} and transfer curve {curve_code}, "
            "which glintkit does not know"
        )
    if others[1:] == (0,):
        raise ValueError("its colour tag says that it has video's narrow range")
    (gamut, chromaticities), (shape, curve) = _PRIMARIES[primaries_code], _CURVES[curve_code]
    name = f"the file's colour tag says: {shape}, with {gamut} primaries"
    return ColorSpace(name, (curve,), primaries.from_chromaticities(chromaticities))


@dataclass(frozen=True)
class ColorTags:
    """In their order of precedence, and not yet interpreted: an encoding may override them."""

    code_points: Sequence[int] | None = None
    """Primaries and curve, and in PNG the matrix and whether the range is full."""
    icc_profile: bytes | None = None
    is_srgb: bool = False
    gamma: float | None = None
    """The power that gives linear light."""
    chromaticities: Sequence[float] | None = None
    exif_space: str | None = None

    def space(self, default: str | None) -> ColorSpace | None:
        """`default` is the encoding that the pixels' type implies, if any."""
        if self.code_points:
            return _of_code_points(*self.code_points)
        if self.icc_profile:
            return icc.read_profile(self.icc_profile)
        if self.is_srgb:
            return plain_space("srgb", "by the file's tag")
        to_srgb = primaries.from_chromaticities(self.chromaticities or primaries.SRGB)
        gamut = "sRGB primaries" if to_srgb is None else "the file's chromaticities"
        if self.gamma is not None:
            name = f"the file's tag says: gamma {self.gamma:.3g}, with {gamut}"
            return ColorSpace(name, (encoding.power(self.gamma),), to_srgb)
        if default and to_srgb is not None:
            shape, curve = _CURVES[13 if default == "srgb" else 8]
            return ColorSpace(f"{shape}, with {gamut}", (curve,), to_srgb)
        # Floats are linear even so: converters copy a camera's EXIF whole.
        if self.exif_space == "sRGB" and default != "linear":
            return plain_space("srgb", "by the file's EXIF")
        if self.exif_space == "Adobe RGB" and default != "linear":
            adobe = primaries.from_chromaticities(primaries.ADOBE_RGB)
            curves = (encoding.power(_ADOBE_GAMMA),)
            return ColorSpace("Adobe RGB, by the file's EXIF", curves, adobe)
        return plain_space(default, "as no tag says otherwise") if default else None
