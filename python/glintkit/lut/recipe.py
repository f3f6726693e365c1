"""The parameters that a glint LUT is baked from."""

from dataclasses import asdict, dataclass

import numpy as np

PRESETS = ("balanced", "chermain2020")


def float32_decimal(value: float) -> float:
    """The shortest decimal that is the same in float32, in which the core and files hold it."""
    with np.errstate(over="ignore"):
        return float(str(np.float32(value)))


@dataclass(frozen=True)
class Recipe:
    """The arguments of `bake_lut`."""

    preset: str = "balanced"
    levels: int = 16
    rows: int = 192
    resolution: int = 64
    alpha: float = 0.5
    lobe_width: float = 0.02
    seed: int = 0

    @property
    def name(self) -> str:
        """The preset's name, followed by any changes to its defaults: `balanced(seed=3)`."""
        usual = asdict(Recipe(self.preset))
        changes = [f"{key}={value}" for key, value in asdict(self).items() if value != usual[key]]
        return f"{self.preset}({', '.join(changes)})" if changes else self.preset
