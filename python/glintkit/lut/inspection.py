"""How far a LUT's rows are from what they should be: unit densities with a Gaussian mean."""

import math

import numpy as np
from numpy.typing import NDArray

from glintkit.lut.recipe import Recipe

_SLOPES = 4096


class Inspection:
    """Measures each row as a shader reads it: linear between texel centres, clamped at the ends.

    `integrals` is (levels, rows), over both signs of slope. `energy` is each level's mean glint
    energy, ideally 1. `bias` is the L1 distance from each level's mean row to the Gaussian.
    `mean_rows` and `gaussian` are those curves, at `slopes`.
    """

    def __init__(
        self, name: str, values: NDArray[np.float16], alpha: float, recipe: Recipe | None
    ) -> None:
        self.name, self.values, self.alpha, self.recipe = name, values, alpha, recipe
        self.reach = 4 * alpha / math.sqrt(2)
        self.slopes = self._centres(_SLOPES)
        self.gaussian = np.exp(-((self.slopes / alpha) ** 2)) / (alpha * math.sqrt(math.pi))
        # Under that look-up, every texel has the same weight in the integral.
        self.integrals: NDArray[np.float64] = 2 * self.reach * values.mean(2, dtype=float)
        # A cell multiplies two independent rows.
        self.energy: NDArray[np.float64] = self.integrals.mean(1) ** 2
        self.mean_rows = np.array([self.read(row) for row in values.mean(1, dtype=float)])
        distance = np.abs(self.mean_rows - self.gaussian)
        self.bias: NDArray[np.float64] = 2 * self.reach * distance.mean(1)

    def _centres(self, count: int) -> NDArray[np.float64]:
        return (np.arange(count, dtype=np.float64) + 0.5) / count * self.reach

    def read(self, row: NDArray[np.floating]) -> NDArray[np.float64]:
        """A row's density at `slopes`."""
        return np.asarray(np.interp(self.slopes, self._centres(len(row)), row.astype(float)))

    def __repr__(self) -> str:
        levels, rows, resolution = self.values.shape
        lines = [
            f"{self.name}: {levels} levels, {rows} rows of {resolution} texels, "
            f"alpha {self.alpha:g}"
        ]
        if recipe := self.recipe:
            lines.append(
                f"Baked as {recipe.preset}, lobe width {recipe.lobe_width:g}, seed {recipe.seed}"
            )
        lines += [
            f"Energy {self.energy.mean():.4f} on average (ideally 1), "
            f"and bias {self.bias.max():.4f} at worst (ideally 0)",
            "",
            "level   energy     bias   rows' integrals",
        ]
        lines += [
            f"{level:5} {self.energy[level]:8.4f} {self.bias[level]:8.4f}"
            f"   {integrals.min():.4f} to {integrals.max():.4f}"
            for level, integrals in enumerate(self.integrals)
        ]
        return "\n".join(lines)
