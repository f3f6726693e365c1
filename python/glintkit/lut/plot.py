"""Draws a LUT's energy, bias and rows."""

import numpy as np
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from glintkit.lut.inspection import Inspection


def lut_plot(found: Inspection) -> Figure:
    levels = np.arange(len(found.values))
    shown = np.unique(np.minimum((0, 3, 7, len(levels) - 1), len(levels) - 1))
    figure = Figure(figsize=(12, 6.4), layout="constrained")
    figure.suptitle(f"{found.name}: {found.values.shape}, alpha {found.alpha:g}", parse_math=False)
    halves = figure.add_gridspec(2)
    upper, lower = (figure.add_subfigure(halves[i]) for i in (0, 1))
    energy, bias, means, first = upper.subplots(1, 4)

    energy.fill_between(
        levels, found.integrals.min(1), found.integrals.max(1), alpha=0.25, label="Rows' integrals"
    )
    energy.plot(levels, found.energy, ".-", label="Glints")
    energy.axhline(1, color="black", linewidth=0.6)
    energy.set(title="Energy", xlabel="Level")
    energy.ticklabel_format(axis="y", useOffset=False)
    energy.legend()
    bias.plot(levels, found.bias, ".-")
    bias.set(title="Bias: L1 to the Gaussian", xlabel="Level", ylim=(0, None))
    for axes in (energy, bias):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))

    norm = PowerNorm(0.5, 0, float(found.values.max()) or 1)
    extent = (0, found.reach, found.values.shape[1], 0)
    for level, axes in zip(shown, lower.subplots(1, len(shown), squeeze=False)[0], strict=True):
        means.plot(found.slopes, found.mean_rows[level], linewidth=1, label=f"Level {level}")
        first.plot(found.slopes, found.read(found.values[level, 0]), linewidth=1)
        rows = found.values[level].astype(np.float32)
        image = axes.imshow(rows, "magma", norm, aspect="auto", extent=extent)
        axes.set(title=f"Level {level}", xlabel="Slope", ylabel="Row")
    lower.colorbar(image, ax=lower.axes, label="Density over slope")
    means.plot(found.slopes, found.gaussian, "k--", linewidth=1, label="Gaussian")
    means.set(title="Mean row", xlabel="Slope")
    means.legend()
    first.set(title="Row 0", xlabel="Slope")
    return figure
