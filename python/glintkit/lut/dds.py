"""DDS textures of RGBA halves, with the DX10 header. OpenImageIO does not write them."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from glintkit.io.outputs import replacing
from glintkit.io.paths import PathLike

# The magic number and DDS_HEADER, with its DDS_PIXELFORMAT, and then DDS_HEADER_DXT10.
_HEADER = struct.Struct("<4s 5I 4x I 44s 2I 4s 20x 2I 12x 4I 4x")
_MAGIC, _HEADER_SIZE, _PIXEL_FORMAT_SIZE = b"DDS ", 124, 32
_DDSD_CAPS_HEIGHT_WIDTH_PITCH_PIXELFORMAT, _DDSD_MIPMAPCOUNT = 0x100F, 0x20000
_DDSCAPS_TEXTURE, _DDSCAPS_COMPLEX, _DDSCAPS_MIPMAP = 0x1000, 0x8, 0x400000
_DDPF_FOURCC = 0x4
_R16G16B16A16_FLOAT = 10
_TEXTURE2D = 3
_TEXEL_BYTES = 8


@dataclass(frozen=True)
class Header:
    width: int
    height: int
    layers: int
    mips: int
    reserved: bytes  # dwReserved1, which the format leaves to the writer

    @property
    def texels_per_layer(self) -> int:
        return sum(max(self.width >> m, 1) * max(self.height >> m, 1) for m in range(self.mips))

    def pack(self) -> bytes:
        has_mips, has_many_surfaces = self.mips > 1, self.mips * self.layers > 1
        return _HEADER.pack(
            _MAGIC,
            _HEADER_SIZE,
            _DDSD_CAPS_HEIGHT_WIDTH_PITCH_PIXELFORMAT | has_mips * _DDSD_MIPMAPCOUNT,
            self.height,
            self.width,
            self.width * _TEXEL_BYTES,
            self.mips,
            self.reserved,
            _PIXEL_FORMAT_SIZE,
            _DDPF_FOURCC,
            b"DX10",
            _DDSCAPS_TEXTURE | has_many_surfaces * _DDSCAPS_COMPLEX | has_mips * _DDSCAPS_MIPMAP,
            0,
            _R16G16B16A16_FLOAT,
            _TEXTURE2D,
            0,
            self.layers,
        )


def write(path: PathLike, mips: Sequence[NDArray[np.float16]], reserved: bytes) -> None:
    """Each mip is RGB, shaped (layers, height, width, 3). Alpha is written as 1."""
    layers, height, width, _ = mips[0].shape
    header = Header(width, height, layers, len(mips), reserved)
    texels = np.ones((layers, header.texels_per_layer, 4), "<f2")
    texels[..., :3] = np.concatenate([mip.reshape(layers, -1, 3) for mip in mips], 1)
    with replacing(path) as partial:
        partial.write_bytes(header.pack() + texels.tobytes())


def read_header(path: Path) -> Header:
    with path.open("rb") as file:
        start = file.read(_HEADER.size)
    if not _MAGIC.startswith(start[:4]):
        raise ValueError("it does not begin as a DDS file does")
    if len(start) < _HEADER.size:
        raise ValueError(f"it is truncated: {len(start)} bytes do not hold a DDS header")
    fields = _HEADER.unpack(start)
    _, size, _, height, width, _, mips, reserved, format_size, _, four_cc = fields[:11]
    _, cube_or_volume, texel_format, dimension, cube, layers = fields[11:]
    if (size, format_size) != (_HEADER_SIZE, _PIXEL_FORMAT_SIZE):
        raise ValueError("its DDS header is damaged")
    if (four_cc, texel_format) != (b"DX10", _R16G16B16A16_FLOAT):
        raise ValueError("its texels are not R16G16B16A16_FLOAT under a DX10 header")
    if dimension != _TEXTURE2D or cube or cube_or_volume:
        raise ValueError("it is not a 2D texture or an array of them")
    if mips > max(width, height).bit_length():
        raise ValueError(f"{width} x {height} texels cannot have {mips} mips")
    return Header(width, height, layers, max(mips, 1), reserved)


def read_pixels(path: Path, header: Header) -> NDArray[np.float16]:
    """The first mip's RGB, shaped (layers, height, width, 3)."""
    expected = _HEADER.size + header.layers * header.texels_per_layer * _TEXEL_BYTES
    if (size := path.stat().st_size) != expected:
        fault = "truncated" if size < expected else "too long"
        raise ValueError(f"it is {fault}: it has {size} bytes, and its header asks for {expected}")
    texels = np.fromfile(path, "<f2", offset=_HEADER.size).reshape(header.layers, -1, 4)
    # An engine reads the other mips too.
    if not (finite := np.isfinite(texels)).all():
        raise ValueError(f"a texel's value is {texels[~finite][0]}")
    first_mip = texels[:, : header.height * header.width, :3]
    return first_mip.reshape(header.layers, header.height, header.width, 3)
