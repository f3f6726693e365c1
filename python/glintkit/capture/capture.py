"""Photographs of a sample, with what is known of how they were taken."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from numpy.typing import ArrayLike

from glintkit import _core
from glintkit.capture.description import Description, Settings, read_description
from glintkit.capture.photograph import Photograph
from glintkit.capture.preparing import prepare
from glintkit.images.encoding import Pixels
from glintkit.io.paths import PathLike
from glintkit.io.validation import validated
from glintkit.lut.lut import Lut, resolve_lut


def _light_recorded(photograph: Photograph) -> tuple[object, float] | None:
    """Returns (unit, amount), where the amount is exposure x irradiance, or None if unknown.

    The amounts of two photographs can be compared only if their units are equal.
    """
    if not photograph.setting:
        return None
    rig = photograph.rig
    is_near = rig.light[3] != 0 if rig.light else rig.fov_deg is not None
    irradiance = photograph.described.light.intensity
    irradiance /= _core.measure_rig(rig)[1] ** 2 if is_near else 1
    return (photograph.setting_source, is_near), photograph.setting * irradiance


def _on_one_scale(photographs: Sequence[Photograph]) -> tuple[Photograph, ...]:
    """Numbers the distinct cameras, and states every exposure relative to one photograph's.

    That photograph is the first with a recorded exposure, among those with a white tile if any.
    """
    tiled = [each for each in photographs if each.tile_exposure]
    unit = next((each for each in tiled or photographs if each.setting), None)
    unit_light = unit and _light_recorded(unit)
    cameras: dict[object, int] = {}
    related = []
    for each in photographs:
        exposure, source = each.tile_exposure, "white tile" if each.tile_exposure else "fitted"
        light = _light_recorded(each)
        if not exposure and unit and unit_light and light and light[0] == unit_light[0]:
            exposure = (unit.tile_exposure or 1) * light[1] / unit_light[1]
            source = str(each.setting_source)
        lens = (each.rig.width, each.rig.height, each.rig.fov_deg, each.encoding)
        camera = cameras.setdefault(lens, len(cameras))
        related.append(replace(each, exposure=exposure, exposure_source=source, camera=camera))
    return tuple(related)


@dataclass(frozen=True)
class Capture:
    """Photographs of one material. `a + b` joins two captures, to be fitted together."""

    photographs: tuple[Photograph, ...]
    settings: Settings = field(default_factory=Settings)

    def __post_init__(self) -> None:
        sizes = [photograph.uv_size_mm for photograph in self.photographs]
        if len(set(sizes)) > 1:
            raise ValueError(
                f"photographs that are fitted together need one uv_size_mm, but these have {sizes}"
            )
        object.__setattr__(self, "photographs", _on_one_scale(self.photographs))

    @classmethod
    def flash(
        cls,
        image: PathLike | ArrayLike,
        *,
        fov_deg: float | None = None,
        encoding: str | None = None,
        width_mm: float | None = None,
        uv_size_mm: float | None = None,
        lamp_deg: float | None = None,
        region: Sequence[int] | None = None,
        mask: PathLike | ArrayLike | None = None,
    ) -> "Capture":
        """One photograph of a flat sample that about faces the camera, lit from the lens.

        `fov_deg` is the horizontal field of view, if EXIF lacks it. `encoding` replaces a file's
        colour tags. With neither, 8-bit pixels are sRGB, floats are linear and 16-bit ones are
        refused. One UV unit spans the photograph's width, unless `uv_size_mm` and the photographed
        `width_mm` say otherwise. `region` is (x, y, width, height), and a `mask` is bright where
        pixels are used.
        """
        return cls.of(
            [{"file": image}],
            camera={"fov_deg": fov_deg, "encoding": encoding},
            light={"diameter_deg": lamp_deg},
            sample={"width_mm": width_mm, "uv_size_mm": uv_size_mm, "region": region, "mask": mask},
        )

    @classmethod
    def of(cls, images: Sequence[Mapping[str, Any]], **tables: Mapping[str, Any]) -> "Capture":
        """Takes the tables of a capture.toml as dictionaries. An array may stand for any file."""
        return cls.described(validated(Description, {"image": images, **tables}))

    @classmethod
    def load(cls, path: PathLike) -> "Capture":
        """Reads a capture.toml and its images."""
        return cls.described(read_description(path))

    @classmethod
    def described(cls, description: Description) -> "Capture":
        photographs: list[Photograph] = []
        for image in description.image:
            uv_size_mm = photographs[0].uv_size_mm if photographs else None
            try:
                photographs.append(prepare(image, uv_size_mm))
            except ValueError as error:
                if len(description.image) == 1:
                    raise
                raise ValueError(f"image {len(photographs) + 1}: {error}") from None
        return cls(tuple(photographs), description.fit)

    def __add__(self, other: "Capture") -> "Capture":
        settings = self.settings.amended(**other.settings.model_dump(exclude_defaults=True))
        return Capture(self.photographs + other.photographs, settings)


def simulate_flash(
    *,
    alpha: float = 0.2,
    log_density: float = 18,
    density: float | None = None,
    width: int = 512,
    height: int = 512,
    fov_deg: float = 50,
    blur_px: float = 0.8,
    seed: int = 0,
    lut: Lut | PathLike = "balanced",
    device: str = "auto",
) -> Pixels:
    """A simulated flash photograph of coated blue metallic paint, as linear (height, width, 3).

    It is a Glint of `log_density`. With a `density` it is Flakes, with a tail of 0.5, and that many
    in a square as wide as the photograph.
    """
    picture = _core.flash_picture(
        width, height, fov_deg, alpha, log_density, blur_px, seed, density
    )
    return picture.render(resolve_lut(lut).core, device)
