"""Holds gk.Flakes against flakes that are drawn one by one, as docs/flakes.md defines them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter

Row = tuple[str, float, float]  # what was measured, its value, and the most that it may be


def drawn_one_by_one(lit: float, spread: float, side: int, rng: np.random.Generator) -> np.ndarray:
    """An image of mean 1, with `lit` flakes lit in a pixel and gamma-distributed sizes."""
    rate = 1.8 * lit  # of flakes under the angular kernel's whole support
    count = rng.poisson(rate * side**2)
    x, y = rng.random((2, count)) * side
    light = rng.gamma(spread**-2, spread**2, count) * 3 * rng.random(count) ** 2 / rate
    image = np.zeros(side * side)
    for column in (np.floor(x), np.floor(x) + 1):
        for row in (np.floor(y), np.floor(y) + 1):
            kernel = 3 / np.pi * np.clip(1 - (column - x) ** 2 - (row - y) ** 2, 0, 1) ** 2
            image += np.bincount(
                (row % side * side + column % side).astype(int), light * kernel, side * side
            )
    return image.reshape(side, side)


def shrunk(image: np.ndarray, by: int) -> np.ndarray:
    return image.reshape(len(image) // by, by, -1, by).mean((1, 3))


def correlation(a: np.ndarray, b: np.ndarray) -> float:
    return float(np.corrcoef(a.ravel(), b.ravel())[0, 1])


@dataclass
class Check:
    make: Callable[..., Any]
    device: str = "cpu"
    alpha: float = 0.3
    angle_deg: float = 1.0
    tilt: float = 0.1  # of the half vector, in radians
    pixel: float = 1 / 1024
    seed: int = 0

    def image(
        self,
        lit: float,
        spread: float,
        axes: np.ndarray,
        side: int,
        zoom: int = 1,
        turn: float = 0,
        **call: Any,
    ) -> np.ndarray:
        """D over its mean. `lit` flakes are lit in a pixel with edges `axes`, before the zoom."""
        tilt = self.tilt + turn * np.radians(self.angle_deg)
        half = np.array([0.8 * np.sin(tilt), 0.6 * np.sin(tilt), np.cos(tilt)])
        ggx = lambda t: self.alpha**2 / (np.pi * (np.cos(t) ** 2 * (self.alpha**2 - 1) + 1) ** 2)  # noqa: E731
        chance = ggx(self.tilt) * np.cos(self.tilt) * np.pi * np.radians(self.angle_deg) ** 2
        density = lit / (chance * abs(np.linalg.det(axes)))
        lobe = self.make(
            alpha=self.alpha,
            tail=1,
            density=density,
            size_spread=spread,
            glint_angle_deg=self.angle_deg,
            seed=self.seed,
        )
        centres = (np.stack(np.meshgrid(*[np.arange(side * zoom)] * 2), -1) + 0.5) / zoom
        return np.asarray(
            lobe.ndf(0.137 + centres @ axes, axes / zoom, half, half, device=self.device, **call)
        ) / ggx(tilt)

    def axes(self, scale: float, ratio: float = 1, angle: float = 0) -> np.ndarray:
        c, s = np.cos(angle), np.sin(angle)
        return np.array([[c, s], [-s * ratio, c * ratio]]) * scale * self.pixel

    def statistics(self) -> Iterator[Row]:
        """After a blur of one pixel, as any camera or eye sees it."""
        rng = np.random.default_rng(self.seed)
        square = [
            self.axes(2**octaves, 1, angle)
            for octaves, angle in ((0, 0), (0.25, 0), (0.5, 0.3), (0.75, 0), (3.4, 0.7))
        ]
        kinds = (
            ("square", square, 0.25, 0.17),
            ("4:1", [self.axes(1.1, 4, 0.5)], 0.3, 0.25),
            ("16:1", [self.axes(1.3, 16, 0.5)], 0.55, 0.4),
        )
        found: dict[str, list[tuple[float, float, float]]] = {name: [] for name, *_ in kinds}
        for lit in (0.01, 0.05, 0.2, 1, 5):
            side = 1536 if lit < 0.1 else 640
            for spread in (0.3, 1):
                truth = gaussian_filter(drawn_one_by_one(lit, spread, side, rng), 1)
                for name, footprints, *_ in kinds:
                    for axes in footprints:
                        ours = gaussian_filter(self.image(lit, spread, axes, side), 1)
                        moved = (
                            np.abs(np.sort(ours, None) - np.sort(truth, None)).mean()
                            / np.abs(truth - 1).mean()
                        )
                        found[name].append(
                            (abs(ours.mean() - 1), abs(np.log(ours.var() / truth.var())), moved)
                        )
        for name, _, variance_limit, histogram_limit in kinds:
            mean, variance, histogram = np.max(found[name], 0)
            yield f"{name} pixels: error of the mean", mean, 0.04
            yield f"{name} pixels: |ln| of the variance's ratio", variance, variance_limit
            yield f"{name} pixels: distance between histograms", histogram, histogram_limit

    def continuity(self) -> Iterator[Row]:
        axes = self.axes(1.3)
        for zoom in (2, 4):
            far, near = (
                self.image(0.05, 1, axes, 256),
                shrunk(self.image(0.05, 1, axes, 256, zoom), zoom),
            )
            yield (
                f"sparkle lost in a {zoom}x zoom",
                1 - correlation(gaussian_filter(far, 1), gaussian_filter(near, 1)),
                0.1,
            )
        for lit in (0.05, 3):
            still, nudged, moved = (
                self.image(lit, 1, axes, 384, turn=turn) for turn in (0, 0.05, 4)
            )
            yield (
                f"{lit} lit: change when h turns by 0.05 glint angles",
                1 - correlation(still, nudged),
                0.02,
            )
            yield f"{lit} lit: what remains after 4", abs(correlation(still, moved)), 0.1
        # With the light beside the viewer, h turns half as far as the light.
        point, disc = (
            self.image(0.02, 0.3, axes, 1024, light_radius_deg=r) for r in (0, 4 * self.angle_deg)
        )
        yield (
            "a light that lights 5 times the flakes: |ln| of the variance's ratio to 1/5",
            abs(np.log(5 * disc.var() / point.var())),
            0.25,
        )

    def rows(self) -> list[Row]:
        return [*self.statistics(), *self.continuity()]
