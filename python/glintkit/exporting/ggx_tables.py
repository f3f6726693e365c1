"""The tables that smooth GGX needs in an engine. docs/lut.md describes their axes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from glintkit.common.checks import check_choice, whole_number
from glintkit.images import image_files
from glintkit.io.outputs import replacing
from glintkit.io.paths import PathLike
from glintkit.lut import dds
from glintkit.lut.label import GGX_MASKINGS, GGX_TABLES, Label, suffix_of
from glintkit.materials.lobes import GGX

_LARGEST_SIZE = 1024


@dataclass(frozen=True, eq=False, repr=False)
class GgxTable:
    """`values` is indexed [roughness, view's cosine]. Split-sum adds a last axis: scale, bias."""

    table: str
    masking: str
    values: NDArray[np.float16]

    def save(self, path: PathLike) -> None:
        """Writes .exr, .dds or .npy, by the extension."""
        suffix, label = suffix_of(path), Label(self.table, masking=self.masking)
        if suffix == ".npy":
            with replacing(path) as partial:
                np.save(partial, self.values)
        elif suffix == ".exr":
            image_files.write(path, self._rgb(), label.attributes())
        else:
            dds.write(path, [self._rgb()[None]], label.words())

    def _rgb(self) -> NDArray[np.float16]:
        if self.table == "albedo":
            return np.dstack([self.values] * 3)
        return np.dstack([self.values, np.zeros_like(self.values[..., 0])])

    def __repr__(self) -> str:
        return f"GgxTable({self.table!r}, size={len(self.values)}, masking={self.masking!r})"


def bake_ggx_table(
    table: str = "split-sum", *, size: int = 64, masking: str = "smith", device: str = "auto"
) -> GgxTable:
    """Bakes `split-sum`, whose albedo is F0 scale + F90 bias, or `albedo`, which is that at F = 1.

    Roughness runs down the lines, and the view's cosine across them. Both are (i + 0.5) / size.
    `masking` is "smith", "smith_approximate" or "schlick_ggx".
    """
    check_choice("table", table, GGX_TABLES)
    check_choice("masking", masking, GGX_MASKINGS)
    whole_number("size", size, range(2, _LARGEST_SIZE + 1), f" from 2 to {_LARGEST_SIZE}")
    centres = (np.arange(size) + 0.5) / size
    views = np.stack([np.sqrt(1 - centres**2), 0 * centres, centres], -1)
    lobe = GGX(roughness=1, masking=masking)
    split = lobe.split_albedo(views, roughness=centres[:, None], device=device)
    values = split.sum(-1) if table == "albedo" else split
    return GgxTable(table, masking, values.astype(np.float16))
