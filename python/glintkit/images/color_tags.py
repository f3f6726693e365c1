"""What a file says of its colours, and which of its tags counts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glintkit.images import encoding, icc, primaries
from glintkit.images.encoding import ColorSpace, plain_space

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
XYZ = ColorSpace("linear CIE XYZ", (encoding.linear,), primaries.from_xyz())
_ADOBE_GAMMA = 563 / 256
# The first two parts of a Color Interop Forum ID, such as lin_ap1_scene.
_NAMED_CURVES: dict[str, encoding.Curve] = {
    "lin": encoding.linear,
    "srgb": encoding.srgb_to_linear,
    **{f"g{tenths}": encoding.power(tenths / 10) for tenths in (18, 22, 24)},
}
_NAMED_PRIMARIES = {
    "rec709": primaries.SRGB,
    "rec2020": primaries.BT_2020,
    "p3d65": primaries.DISPLAY_P3,
    "adobergb": primaries.ADOBE_RGB,
    "ap0": primaries.ACES_AP0,
    "ap1": primaries.ACES_AP1,
}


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


def _of_name(name: str) -> ColorSpace:
    shape, gamut, *_ = *name.split("_"), ""
    if shape not in _NAMED_CURVES or gamut not in _NAMED_PRIMARIES:
        raise ValueError(f"its colour space is {name}, which glintkit does not know")
    to_srgb = primaries.from_chromaticities(_NAMED_PRIMARIES[gamut])
    return ColorSpace(f"the file's colour tag says: {name}", (_NAMED_CURVES[shape],), to_srgb)


def _of_transfer_table(table: Sequence[int]) -> tuple[encoding.Curve, ...]:
    """TIFF has one table or three, each with an entry for every code."""
    if np.size(table) < 2 or np.asarray(table).dtype.kind != "i":
        raise ValueError("its transfer function is damaged")
    tables = np.reshape(table, (1 if len(table) % 3 else 3, -1))
    return tuple(encoding.sampled(each / 65535) for each in tables)


@dataclass(frozen=True)
class ColorTags:
    """A file's tags, by precedence. They stay uninterpreted, as an encoding may override them."""

    is_xyz: bool = False
    code_points: Sequence[int] | None = None
    """Primaries and curve, and in PNG the matrix and whether the range is full."""
    icc_profile: bytes | None = None
    name: str | None = None
    is_srgb: bool = False
    transfer_table: Sequence[int] | None = None
    gamma: float | None = None
    """The power that gives linear light."""
    chromaticities: Sequence[float] | None = None
    exif_space: str | None = None

    def space(self, default: str | None) -> ColorSpace | None:
        """`default` is the encoding that the pixels' type implies, if any."""
        if self.is_xyz:
            return XYZ
        if self.code_points:
            return _of_code_points(*self.code_points)
        if self.icc_profile:
            return icc.read_profile(self.icc_profile)
        if self.name and self.name not in ("data", "unknown"):
            return _of_name(self.name)
        if self.is_srgb:
            return plain_space("srgb", "by the file's tag")
        to_srgb = primaries.from_chromaticities(self.chromaticities or primaries.SRGB)
        gamut = "sRGB primaries" if to_srgb is None else "the file's chromaticities"
        if self.transfer_table:
            name = f"the file's transfer function says, with {gamut}"
            return ColorSpace(name, _of_transfer_table(self.transfer_table), to_srgb)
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
