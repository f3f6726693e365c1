"""Writes images as cameras and editors do, without the reader under test."""

import struct
import zlib

import numpy as np
import pillow_heif
from PIL import Image

# From linear sRGB, as the standards' own tables give them.
TO_XYZ = np.array(
    [[0.41239, 0.35758, 0.18048], [0.21264, 0.71517, 0.07219], [0.01933, 0.11919, 0.95053]]
)
TO_P3 = np.array([[0.82246, 0.17754, 0], [0.03319, 0.96681, 0], [0.01708, 0.07240, 0.91052]])
TO_ADOBE = np.array([[0.71513, 0.28487, 0], [0, 1, 0], [0, 0.04116, 0.95884]])
TO_2020 = np.array(
    [[0.62740, 0.32928, 0.04331], [0.06910, 0.91954, 0.01136], [0.01639, 0.08801, 0.89560]]
)
TO_ACES_CG = np.array(
    [[0.61310, 0.33952, 0.04738], [0.07019, 0.91635, 0.01345], [0.02062, 0.10957, 0.86981]]
)
ACES_CG = (0.713, 0.293, 0.165, 0.830, 0.128, 0.044, 0.32168, 0.33767)
# XYZ of red, green and blue under D50.
P3_COLORANTS = [
    (0.51512, 0.24120, -0.00105),
    (0.29198, 0.69225, 0.04189),
    (0.15710, 0.06657, 0.78407),
]


def srgb(light):
    light = np.clip(light, 0, 1).astype(float)
    return np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def codes(values, bits=16):
    return np.round(np.clip(values, 0, 1) * (2**bits - 1)).astype("u1" if bits == 8 else "u2")


def fixed(*numbers):
    return struct.pack(f">{len(numbers)}i", *(round(65536 * each) for each in numbers))


def parametric(kind, *parameters):
    return b"para" + struct.pack(">IHH", 0, kind, 0) + fixed(*parameters)


def sampled(*table):
    return b"curv" + struct.pack(f">II{len(table)}H", 0, len(table), *table)


SRGB_CURVE = parametric(3, 2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045)


def icc_profile(curves=(SRGB_CURVE,) * 3, colorants=P3_COLORANTS, model=b"RGB "):
    text = b"Test profile\0"
    tags = {b"desc": b"desc" + struct.pack(">II", 0, len(text)) + text + bytes(78)}
    tags[b"wtpt"] = b"XYZ " + bytes(4) + fixed(0.9642, 1, 0.8249)
    tags |= zip(
        [b"kTRC"] if model == b"GRAY" else [b"rTRC", b"gTRC", b"bTRC"], curves, strict=False
    )
    for name, xyz in zip((b"rXYZ", b"gXYZ", b"bXYZ"), colorants, strict=False):
        tags[name] = b"XYZ " + bytes(4) + fixed(*xyz)
    table, data, start = struct.pack(">I", len(tags)), b"", 132 + 12 * len(tags)
    for name, tag in tags.items():
        table += struct.pack(">4sII", name, start + len(data), len(tag))
        data += tag + bytes(-len(tag) % 4)
    header = struct.pack(">I4xI", start + len(data), 0x04300000) + b"mntr" + model + b"XYZ "
    header = (header + bytes(12) + b"acsp").ljust(68, b"\0") + fixed(0.9642, 1, 0.8249)
    return header.ljust(128, b"\0") + table + data


def write_png(path, pixels, size=None, **chunks):
    pixels = np.atleast_3d(pixels)
    height, width, channels = pixels.shape
    kind = {1: 0, 2: 4, 3: 2, 4: 6}[channels]
    header = struct.pack(">IIBB3x", *(size or (width, height)), 8 * pixels.itemsize, kind)
    rows = b"".join(b"\0" + row.astype(f">u{pixels.itemsize}").tobytes() for row in pixels)
    if "iCCP" in chunks:
        chunks["iCCP"] = b"profile\0\0" + zlib.compress(chunks["iCCP"])
    data = b"\x89PNG\r\n\x1a\n"
    for name, body in {"IHDR": header, **chunks, "IDAT": zlib.compress(rows), "IEND": b""}.items():
        named = name.encode() + body
        data += struct.pack(">I", len(body)) + named + struct.pack(">I", zlib.crc32(named))
    path.write_bytes(data)
    return path


def png_numbers(*numbers):
    return struct.pack(f">{len(numbers)}I", *(round(1e5 * each) for each in numbers))


def _directory(tags, start):
    """A value is bytes, whole numbers, or floats, which become signed or unsigned fractions."""
    entries, data, end = b"", b"", start + 6 + 12 * len(tags)
    for number, value in sorted(tags.items()):
        values = np.ravel(list(value) if isinstance(value, bytes) else value)
        if isinstance(value, bytes):
            kind, body = {271: 2, 272: 2, 34675: 7}.get(number, 1), value
        elif values.dtype.kind == "f":
            fractions = np.column_stack([np.round(1e5 * values), np.full(len(values), 1e5)])
            kind, body = 10 if values.min() < 0 else 5, fractions.astype("<i4").tobytes()
        else:
            is_long = values.max() > 65535 or number in (254, 273, 279, 34665)
            kind, body = (4, values.astype("<u4")) if is_long else (3, values.astype("<u2"))
            body = body.tobytes()
        place = struct.pack("<I", end + len(data)) if len(body) > 4 else body.ljust(4, b"\0")
        entries += struct.pack("<HHI", number, kind, len(values)) + place
        data += body + bytes(len(body) % 2) if len(body) > 4 else b""
    return struct.pack("<H", len(tags)) + entries + bytes(4) + data


def write_tiff(path, pixels, tags=None, exif=None):
    height, width, channels = np.atleast_3d(pixels).shape
    data = pixels.tobytes()
    own = {256: width, 257: height, 258: [8 * pixels.itemsize] * channels, 259: 1, 273: 8}
    own |= {262: 2 if channels > 2 else 1, 277: channels, 278: height, 279: len(data)}
    if pixels.dtype.kind == "f":
        own[339] = [3] * channels
    if exif:
        own[34665] = 8 + len(data)
        data += _directory(exif, 8 + len(data))
    directory = _directory(own | (tags or {}), 8 + len(data))
    path.write_bytes(b"II*\0" + struct.pack("<I", 8 + len(data)) + data + directory)
    return path


RAW_BLACK, RAW_WHITE = 512, 16383


def write_dng(path, light, *, is_mosaic=True, full=RAW_WHITE, tags=None, exif=None):
    """A simulated 14-bit camera with wide primaries and a green cast, which fills up at `full`."""
    neutral = np.array([0.5, 1, 0.7])
    to_camera = neutral[:, None] * TO_2020
    sensor = light @ to_camera.T * (RAW_WHITE - RAW_BLACK) + RAW_BLACK
    sensor = np.round(np.clip(sensor, 0, full)).astype("u2")
    own = {254: 0, 262: 34892, 271: b"Simulated\0", 272: b"Camera\0", 50706: bytes([1, 4, 0, 0])}
    own |= {50714: RAW_BLACK, 50717: RAW_WHITE, 50728: neutral, 50778: 21}
    own[50721] = to_camera @ np.linalg.inv(TO_XYZ)
    if is_mosaic:
        row, column = np.indices(sensor.shape[:2])
        sensor = sensor[row, column, row % 2 + column % 2]
        own |= {262: 32803, 33421: [2, 2], 33422: bytes([0, 1, 1, 2])}
    else:
        own |= {50714: [RAW_BLACK] * 3, 50717: [RAW_WHITE] * 3}
    return write_tiff(path, sensor, own | (tags or {}), exif)


# What a file holds under each orientation.
STORED = {
    1: lambda x: x,
    2: np.fliplr,
    3: lambda x: np.rot90(x, 2),
    4: np.flipud,
    5: lambda x: x.swapaxes(0, 1),
    6: np.rot90,
    7: lambda x: np.rot90(x, 2).swapaxes(0, 1),
    8: lambda x: np.rot90(x, -1),
}


def exif_block(orientation=1, tags=None):
    exif = Image.Exif()
    exif[274] = orientation
    exif.get_ifd(0x8769).update(tags or {})
    return exif.tobytes()


def write_heic(path, values, bits=8, **options):
    """Lossless, unless the options say otherwise. `values` are encoded, from 0 to 1."""
    pixels = codes(values, bits) << (16 - bits if bits > 8 else 0)
    mode = ("L", "LA", "RGB", "RGBA")[np.atleast_3d(pixels).shape[2] - 1]
    mode = mode if bits == 8 else f"{mode};16".replace("L;", "I;")
    lossless = {"quality": -1, "chroma": 444, "matrix_coefficients": 0} if "RGB" in mode else {}
    options = {"quality": -1, "enc_params": {"preset": "ultrafast"}} | lossless | options
    pillow_heif.encode(mode, pixels.shape[1::-1], pixels.tobytes(), path, **options)
    return path


def write_pfm(path, light, order="<"):
    kind, scale = "PF" if light.ndim == 3 else "Pf", "-1.0" if order == "<" else "1.0"
    header = f"{kind}\n{light.shape[1]} {light.shape[0]}\n{scale}\n"
    path.write_bytes(header.encode() + light[::-1].astype(order + "f4").tobytes())
    return path


def write_exr(path, channels, **header):
    import OpenEXR

    channels = {name: np.ascontiguousarray(each, "f4") for name, each in channels.items()}
    OpenEXR.File(header, channels).write(str(path))
    return path


def _pillow(path, pixels, **options):
    Image.fromarray(pixels).save(path, **options)


def _npy(path, light):
    with path.open("wb") as file:
        np.save(file, light)


def write_hdr(path, light, lines="", kind="rgbe", axes=("-Y", "+X")):
    exponent = np.frexp(light.max(2, keepdims=True))[1]
    mantissas = np.clip(np.round(light * 2.0 ** (8 - exponent)), 0, 255)
    header = f"#?RADIANCE\n{lines}FORMAT=32-bit_rle_{kind}\n\n"
    header += f"{axes[0]} {len(light)} {axes[1]} {light.shape[1]}\n"
    path.write_bytes(
        header.encode() + np.dstack([mantissas, exponent + 128]).astype("u1").tobytes()
    )
    return path


_TURNED = {"exif": exif_block(6)}
_P3 = {"color_primaries": 12, "transfer_characteristics": 13}
_LOSSY = {"chroma": 420, "matrix_coefficients": 6, "quality": 80}

# Each writes linear sRGB light to a path.
FORMATS = {
    "array.NPY": _npy,
    "float.pfm": write_pfm,
    "float.Tiff": write_tiff,
    "acescg.EXR": lambda path, light: write_exr(
        path, {"RGB": np.minimum(light @ TO_ACES_CG.T, 1)}, chromaticities=ACES_CG
    ),
    "radiance.hdr": write_hdr,
    "linear 16.png": lambda path, light: write_png(path, codes(light), gAMA=png_numbers(1)),
    "linear p3 16.tif": lambda path, light: write_tiff(
        path, codes(light @ TO_P3.T), {34675: icc_profile([sampled()] * 3)}
    ),
    "linear raw.dng": lambda path, light: write_dng(path, light, is_mosaic=False),
    "mosaic.DNG": write_dng,
    "srgb 16.PNG": lambda path, light: write_png(path, codes(srgb(light)), sRGB=b"\0"),
    "p3 16.TIF": lambda path, light: write_tiff(
        path, codes(srgb(light @ TO_P3.T)), {34675: icc_profile()}
    ),
    "untagged 8.png": lambda path, light: write_png(path, codes(srgb(light), 8)),
    "untagged 8.tif": lambda path, light: write_tiff(path, codes(srgb(light), 8)),
    "p3 10.heic": lambda path, light: write_heic(path, srgb(light @ TO_P3.T), 10, **_P3),
    "phone.HEIC": lambda path, light: write_heic(
        path, np.rot90(srgb(light @ TO_P3.T)), icc_profile=icc_profile(), **_TURNED, **_LOSSY
    ),
    "turned.JPG": lambda path, light: _pillow(
        path, np.rot90(codes(srgb(light), 8)), quality=95, **_TURNED
    ),
}
