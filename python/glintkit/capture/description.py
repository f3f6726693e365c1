"""What a user says of a capture: the keys of capture.toml, which docs/capture.md explains."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    SerializationInfo,
    ValidationInfo,
    model_validator,
)

from glintkit.common.checks import errors_prefixed
from glintkit.io.documents import read_toml
from glintkit.io.paths import PathLike, expanded, path_of
from glintkit.io.validation import validated
from glintkit.materials.materials import Paint

_COAT_INDEX = next(each for each in Paint.table if each.name == "coat_index")


def _source(value: object, info: ValidationInfo) -> object:
    """Accepts an array, or a path, which is relative to the description's folder."""
    if isinstance(value, str | os.PathLike):
        return path_of(value, info.context)
    if hasattr(value, "getexif"):
        raise ValueError("a Pillow image would lose its tags and its palette; give its file's name")
    if np.ndim(value) < 2:  # type: ignore[arg-type]
        raise ValueError(f"{value!r} is neither a file's name nor an array")
    return np.asarray(value)


def _relative(source: Any, info: SerializationInfo) -> str:
    return str(os.path.relpath(source.parent.resolve() / source.name, info.context))


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("it must be a number")
    return value


def _file_table(value: object) -> object:
    return value if isinstance(value, Mapping | BaseModel) else {"file": value}


Source = Annotated[Any, PlainValidator(_source), PlainSerializer(_relative, when_used="json")]
Number = Annotated[float, BeforeValidator(_not_boolean)]
Positive = Annotated[Number, Field(gt=0)]
Polar = Annotated[Number, Field(gt=-90, lt=90)]
Point = tuple[Number, Number]


# An image's own key takes the place of these shared ones, which say the same another way.
_RIVAL_KEYS = {
    "position_mm": ("angle_deg", "distance_mm"),
    "angle_deg": ("position_mm",),
    "width_mm": ("pixel_mm",),
    "pixel_mm": ("width_mm",),
}


class Table(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )

    def at_most_one(self, *names: str) -> None:
        if len(given := [name for name in names if getattr(self, name) is not None]) > 1:
            raise ValueError(f"give only one of {' and '.join(given)}")


class Recording(Table):
    file: Source
    exposure: Positive | None = None
    dark: Source | None = None


class WhiteTile(Recording):
    reflectance: Annotated[Positive, Field(le=1.1)] = 1


class Camera(Table):
    fov_deg: Number | None = None
    telecentric: bool = False
    distance_mm: Positive | None = None
    angle_deg: Polar = 0
    azimuth_deg: Number = 0
    encoding: Annotated[str, AfterValidator(str.lower)] | None = None
    flat_field: Annotated[Recording, BeforeValidator(_file_table)] | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.telecentric and (self.fov_deg is not None or self.distance_mm):
            raise ValueError("a telecentric camera has no fov_deg or distance_mm")
        return self


class Light(Table):
    angle_deg: Polar | None = None
    azimuth_deg: Number = 0
    distance_mm: Positive | None = None
    position_mm: tuple[Number, Number, Positive] | None = None
    diameter_deg: Annotated[Positive, Field(le=30)] | None = None
    intensity: Positive = 1

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.at_most_one("angle_deg", "position_mm")
        self.at_most_one("distance_mm", "position_mm")
        return self


class Sample(Table):
    width_mm: Positive | None = None
    height_mm: Positive | None = None
    pixel_mm: Positive | None = None
    uv_size_mm: Positive | None = None
    corners: tuple[Point, Point, Point, Point] | None = None
    radius_x_mm: Number | None = None
    radius_y_mm: Number | None = None
    region: tuple[int, int, int, int] | None = None
    mask: Source | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.at_most_one("width_mm", "pixel_mm")
        if self.corners and self.pixel_mm:
            raise ValueError("with corners, give the width_mm between them and not pixel_mm")
        if self.height_mm and not (self.corners and self.width_mm):
            raise ValueError(
                "height_mm is that between the corners, and needs corners and width_mm"
            )
        if 0 in (self.radius_x_mm, self.radius_y_mm):
            raise ValueError("a radius is 0; leave it out where the sample is straight")
        return self


class Setup(Table):
    """The tables that the top of a file gives for every image, and an image may amend."""

    camera: Camera = Camera()
    light: Light = Light()
    sample: Sample = Sample()


class Bracket(Table):
    file: Source | None = None
    name: str | None = None
    exposure: Positive | None = None
    dark: Source | None = None


class Image(Setup, Bracket):
    brackets: tuple[Annotated[Bracket, BeforeValidator(_file_table)], ...] | None = None
    white_tile: Annotated[WhiteTile, BeforeValidator(_file_table)] | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        for name in ("file", "exposure"):
            self.at_most_one(name, "brackets")
        if self.brackets and self.dark is not None:
            raise ValueError("a dark frame holds for one exposure, so give each bracket its own")
        return self

    @property
    def recordings(self) -> tuple[Bracket, ...]:
        return self.brackets or (self,)


class Settings(Table):
    model: Literal["auto", "flakes", "glint"] = "auto"
    anisotropic: bool | None = None
    relative_area: bool = False
    coat_index: Annotated[Number, Field(ge=_COAT_INDEX.low, le=_COAT_INDEX.high)] | None = None
    fixed: dict[str, Number] = {}
    bounds: dict[str, Point] = {}

    @model_validator(mode="after")
    def _check(self) -> Self:
        if both := self.fixed.keys() & self.bounds.keys():
            raise ValueError(f"{min(both)} is both fixed and bounded")
        return self

    def amended(self, **changes: Any) -> "Settings":
        """Returns a copy with those changes that are not None.

        A parameter that is newly fixed or bounded loses its earlier value or bounds.
        """
        new = validated(
            Settings, {key: value for key, value in changes.items() if value is not None}
        )
        replaced = new.fixed.keys() | new.bounds.keys()
        merged = self.model_dump() | new.model_dump(exclude_unset=True)
        for table in ("fixed", "bounds"):
            old = getattr(self, table).items()
            merged[table] = {k: v for k, v in old if k not in replaced} | getattr(new, table)
        return Settings(**merged)


class Description(Setup):
    format: Literal[1] = 1
    image: Annotated[tuple[Image, ...], Field(min_length=1, max_length=256)] = (Image(),)
    fit: Settings = Settings()

    @model_validator(mode="before")
    @classmethod
    def _share_tables(cls, given: Any) -> Any:
        images = given.get("image", [{}])
        images = [images] if isinstance(images, Mapping) else images
        if not isinstance(images, list | tuple):
            return given
        images = [dict(_file_table(image)) for image in images]  # type: ignore[call-overload]
        for image in images:
            for key in Setup.model_fields:
                shared, own = given.get(key, {}), image.get(key, {})
                if isinstance(shared, Mapping) and isinstance(own, Mapping):
                    replaced = {other for name in own for other in _RIVAL_KEYS.get(name, ())}
                    image[key] = {k: v for k, v in shared.items() if k not in replaced} | dict(own)
        return {**given, "image": images}

    @model_validator(mode="after")
    def _check(self) -> Self:
        lights = [image.light for image in self.image]
        has_angle = any(each.angle_deg is not None for each in lights)
        if not has_angle and any(each.azimuth_deg for each in lights):
            raise ValueError("a light's azimuth_deg does nothing without its angle_deg")
        return self

    def sources(self) -> Iterator[Any]:
        """Yields every file and array that the description names."""
        for image in self.image:
            tables = (image, *(image.brackets or ()), image.white_tile, image.camera.flat_field)
            named = [each for table in tables if table for each in (table.file, table.dark)]
            yield from (each for each in (*named, image.sample.mask) if each is not None)

    def to_dict(self, folder: Path) -> dict[str, Any] | None:
        """The tables, with paths relative to `folder`. It is None if any source is an array."""
        if not all(isinstance(source, Path) for source in self.sources()):
            return None
        return self.model_dump(mode="json", context=folder, exclude_unset=True, exclude_none=True)


def read_description(path: PathLike) -> Description:
    tables = read_toml(path)
    with errors_prefixed(str(path)):
        return validated(Description, tables, expanded(path).parent)
