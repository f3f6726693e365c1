"""Draws one footprint's distribution over slope."""

from typing import Any, Protocol, Self, runtime_checkable

import numpy as np
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from numpy.typing import NDArray

_SIDE = 401
_MOST_CONTRAST = 30


class GlintLobe(Protocol):
    """What the plot asks of a Glint or Flakes."""

    @property
    def alpha(self) -> tuple[float, float]: ...
    def ndf(self, *arrays: Any, device: str) -> Any: ...
    def replace(self, **changes: Any) -> Self: ...


@runtime_checkable
class PyramidLobe(Protocol):
    """A Glint, which tells what its filter does."""

    def diagnose(self, uv: Any, footprint: Any, *, device: str) -> Any: ...


def slope_plot(glint: GlintLobe, uv: NDArray[Any], footprint: NDArray[Any], device: str) -> Figure:
    if uv.shape != (2,) or footprint.shape != (2, 2):
        raise ValueError(f"give one UV and one footprint, not {uv.shape} and {footprint.shape}")
    reach = 2.5 * max(*glint.alpha, 1e-4)
    x, y = np.meshgrid(*[np.linspace(-reach, reach, _SIDE)] * 2)
    half = np.stack([-x, -y, np.ones_like(x)], -1)
    # A zero footprint gives the mean over UV, unless flakes have a width for a point to fall in.
    if isinstance(glint, PyramidLobe):
        found = glint.diagnose(uv, footprint, device=device)
        title = f"This footprint: level {found.level:.2f}, {found.cells:.0f} cells"
        smooth: GlintLobe = glint
    else:
        title, smooth = "This footprint", glint.replace(diameter=0)
    own, mean = (
        lobe.ndf(uv, size, half, half, device=device) / (1 + x**2 + y**2) ** 2
        for lobe, size in ((glint, footprint), (smooth, 0 * footprint))
    )
    figure = Figure(figsize=(10, 4.6), layout="constrained")
    # One flake can be thousands of times the mean, which would then be black.
    norm = PowerNorm(0.5, 0, np.clip(own.max(), mean.max(), _MOST_CONTRAST * mean.max()))
    titles = (title, "Mean over UV")
    for axes, density, title in zip(figure.subplots(1, 2), (own, mean), titles, strict=True):
        image = axes.imshow(density, "magma", norm, origin="lower", extent=(-reach, reach) * 2)
        axes.set(title=title, xlabel="Slope along the lobe's x", ylabel="Slope along its y")
    figure.colorbar(image, ax=figure.axes, label="Density over slope", shrink=0.9)
    return figure
