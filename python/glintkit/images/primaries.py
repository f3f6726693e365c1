"""Matrices from other primaries to those of sRGB, in linear light."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]

# Chromaticities are x and y of red, green, blue and white.
_D65 = (0.3127, 0.3290)
SRGB = (0.64, 0.33, 0.30, 0.60, 0.15, 0.06, *_D65)
ADOBE_RGB = (0.64, 0.33, 0.21, 0.71, 0.15, 0.06, *_D65)
DISPLAY_P3 = (0.68, 0.32, 0.265, 0.69, 0.15, 0.06, *_D65)
DCI_P3 = (*DISPLAY_P3[:6], 0.314, 0.351)
BT_2020 = (0.708, 0.292, 0.170, 0.797, 0.131, 0.046, *_D65)
_ACES_WHITE = (0.32168, 0.33767)
ACES_AP0 = (0.7347, 0.2653, 0, 1, 0.0001, -0.077, *_ACES_WHITE)
ACES_AP1 = (0.713, 0.293, 0.165, 0.830, 0.128, 0.044, *_ACES_WHITE)
BT_601_PAL = (0.64, 0.33, 0.29, 0.60, 0.15, 0.06, *_D65)
BT_601_NTSC = (0.63, 0.34, 0.31, 0.595, 0.155, 0.07, *_D65)

_BRADFORD_CONES = np.array(
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]]
)
_ROUNDING = 2e-3  # profiles of sRGB differ from each other by this much
_MOST_CONDITION = 1e3  # real primaries stay under 10


def _check_independent(matrix: Matrix) -> None:
    if not np.isfinite(matrix).all() or not np.linalg.cond(matrix) < _MOST_CONDITION:
        raise ValueError("its primaries and white span no colour space")


def _to_xyz(chromaticities: Sequence[float]) -> Matrix:
    x, y = np.reshape(chromaticities, (4, 2)).T
    colors = np.array([x, y, 1 - x - y])
    _check_independent(colors[:, :3])
    return np.asarray(colors[:, :3] * np.linalg.solve(colors[:, :3], colors[:, 3]))


def _to_adapted_cones(to_xyz: Matrix) -> Matrix:
    """Cone responses relative to those of the space's white, so that white stays white."""
    cones = _BRADFORD_CONES @ to_xyz
    with np.errstate(all="ignore"):
        adapted: Matrix = cones / cones.sum(1, keepdims=True)
    _check_independent(adapted)
    return adapted


def from_xyz_columns(to_xyz: Matrix) -> Matrix | None:
    """The matrix to sRGB, or None if the primaries are already those of sRGB."""
    matrix = np.linalg.solve(_to_adapted_cones(_to_xyz(SRGB)), _to_adapted_cones(to_xyz))
    return None if np.abs(matrix - np.eye(3)).max() < _ROUNDING else np.asarray(matrix, np.float64)


def from_xyz() -> Matrix:
    """The matrix from XYZ to sRGB. It adapts no white, since XYZ has none of its own."""
    return np.asarray(np.linalg.inv(_to_xyz(SRGB) / _D65[1]), np.float64)


def from_chromaticities(chromaticities: Sequence[float]) -> Matrix | None:
    return from_xyz_columns(_to_xyz(chromaticities))
