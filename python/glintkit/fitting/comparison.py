"""Whether two fitted samples differ by more than their uncertainty."""

import math
from collections.abc import Iterator
from dataclasses import astuple, dataclass

from glintkit.fitting.findings import Estimate
from glintkit.fitting.results import FitResult, fit_of
from glintkit.io.paths import PathLike
from glintkit.lut.lut import Lut, are_same_lut
from glintkit.presenting.notebook import NotebookTable

_COUNT_AND_TILT = ("flakes_per_mm2", "flake_tilt_deg", "flake_tail")
_FLAKES = ("alpha", "tail", "size_spread", "sparkle", "glint_angle_deg")
_COLORS = ("flake_red", "flake_blue", "base_red", "base_blue")  # green follows from these
_BRIGHTNESS = ("flake_brightness", "diffuse")
_SAME_PIXEL = 0.04  # in octaves, which moves log_density by about 0.03
_SAME_FIELD_DEG = 1
_NO_SCALE = "both fits need a scale, such as --width-mm"
_VERDICTS = {True: "differs", False: "alike", None: "not compared"}


@dataclass(frozen=True)
class Difference:
    first: Estimate
    second: Estimate
    differs: bool | None
    """At the 95% level. None if the two cannot be compared, and then `note` says why."""
    note: str = ""

    def __str__(self) -> str:
        if self.differs is None:
            return f"not compared: {self.note}"
        verdict = "DIFFERS" if self.differs else "alike"
        return f"{verdict:8} {self.first}  against  {self.second}  {self.note}".rstrip()


@dataclass(frozen=True)
class Comparison:
    parameters: dict[str, Difference]

    @property
    def differs(self) -> bool | None:
        """Whether any parameter differs. It is None if no parameter could be compared."""
        verdicts = [each.differs for each in self.parameters.values() if each.differs is not None]
        return any(verdicts) if verdicts else None

    @property
    def headline(self) -> str:
        return {
            True: "The samples differ by more than their uncertainty.",
            False: "In what could be compared, the samples do not differ beyond their uncertainty.",
            None: "The samples cannot be compared.",
        }[self.differs]

    def _repr_html_(self) -> str:
        columns = ("Parameter", "Verdict", "First (95% interval)", "Second (95% interval)", "")
        rows = [
            (name, _VERDICTS[each.differs], each.first, each.second, each.note)
            for name, each in self.parameters.items()
        ]
        return NotebookTable(self.headline, columns, rows).html()

    def __repr__(self) -> str:
        return "\n".join(
            [self.headline, *(f"{name:23} {each}" for name, each in self.parameters.items())]
        )


def _difference(first: Estimate, second: Estimate, note: str = "") -> Difference:
    """Two values differ if their gap exceeds hypot(a, b), where a and b are their 95% margins.

    An interval may be lopsided, so each margin is taken on the side that faces the other value.
    """
    if first.value is None or second.value is None:
        for bounded, other in ((first, second), (second, first)):
            if bounded.low is not None and other.high is not None and other.high < bounded.low:
                return Difference(first, second, True, note)
        return Difference(first, second, None, "a fit does not determine it")
    lower, higher = (first, second) if first.value <= second.value else (second, first)
    low, high = sorted((first.value, second.value))
    reach = math.hypot(
        math.inf if lower.high is None else lower.high - low,
        math.inf if higher.low is None else high - higher.low,
    )
    return Difference(first, second, high - low > reach, note)


def _shifted(estimate: Estimate, shift: float) -> Estimate:
    return Estimate(*(None if x is None else x + shift for x in astuple(estimate)))


def _scaled(estimate: Estimate, factor: float) -> Estimate:
    return Estimate(*(None if x is None else x * factor for x in astuple(estimate)))


Pair = tuple[FitResult, FitResult]
Named = Iterator[tuple[str, Difference]]


def _of_first_photographs(pair: Pair, key: str) -> list[float]:
    """0 stands for a scale or a field of view that a photograph does not have."""
    return [each.photographs[0][key] or 0 for each in pair]


def _lacking(pair: Pair, model: str) -> str:
    """Says which fit does not have the model, if either."""
    for place, each in zip(("first", "second"), pair, strict=True):
        if model not in each.models:
            cause = "is of format 1, which" if each.upgraded_from else "fit"
            return f"the {place} {cause} has no {model.capitalize()} model; fit its capture again"
    return ""


def _flake_density(pair: Pair) -> Difference:
    """Without a lamp's size there is no count, but densities under one lamp can be compared."""
    first, second = (each.flakes["density"] for each in pair)
    units = _of_first_photographs(pair, "uv_size_mm")
    if not all(units):
        return Difference(first, second, None, _NO_SCALE)
    angles = {each.flakes.get("glint_angle_deg") for each in pair} - {None}
    if len(angles) > 1:
        note = "the fits took different glint angles; give both the lamp's size"
        return Difference(first, second, None, note)
    note = "if their lamps were alike"
    return _difference(_scaled(first, units[0] ** -2), _scaled(second, units[1] ** -2), note)


def _of_flakes(pair: Pair) -> Named:
    one, other = pair
    for name in _COUNT_AND_TILT:
        if name in one.parameters and name in other.parameters:
            yield name, _difference(one.parameters[name], other.parameters[name])
    lack = _lacking(pair, "flakes")
    for name in _FLAKES:
        first, second = (each.flakes.get(name, Estimate()) for each in pair)
        if not (first.is_held or second.is_held or first == second == Estimate()):
            found = Difference(first, second, None, lack) if lack else _difference(first, second)
            yield f"flakes.{name}", found
    if not lack and None in (one.flakes_per_mm2.value, other.flakes_per_mm2.value):
        yield "flakes.density_per_mm2", _flake_density(pair)


def _of_layers(pair: Pair) -> Named:
    """From one model where the fits share one, since each splits the light in its own way."""
    one, other = pair
    model = next((each.model for each in pair if not _lacking(pair, each.model)), None)
    if one.model != other.model and not _lacking(pair, "flakes"):
        model = "flakes"
    fitted = [each.models[model or each.model] for each in pair]
    firsts, seconds = (each.parameters | each.colors for each in fitted)
    is_absolute = one.brightness == other.brightness == "absolute"
    is_round = firsts["anisotropy"].value == seconds["anisotropy"].value == 1
    for name in ("anisotropy",) * (not is_round) + _BRIGHTNESS * is_absolute + _COLORS:
        if name in firsts and name in seconds:
            yield name, _difference(firsts[name], seconds[name])
    if "direction_deg" in firsts and "direction_deg" in seconds:
        own, theirs = firsts["direction_deg"], seconds["direction_deg"]
        half_turns = round(((own.value or 0) - (theirs.value or 0)) / 180)
        yield "direction_deg", _difference(own, _shifted(theirs, 180 * half_turns))


def _glint_obstacle(pair: Pair) -> str:
    """Why none of the Glint's parameters can be compared, if so."""
    if lack := _lacking(pair, "glint"):
        return lack
    first, second = (each.lut_record for each in pair)
    if not are_same_lut(first, second):
        return (
            f"the fits used different LUTs ({first['name']} and {second['name']}), "
            "which moves the Glint's alpha by up to 6%"
        )
    fields = _of_first_photographs(pair, "fov_deg")
    if (
        any(each.model == "flakes" for each in pair)
        and abs(fields[0] - fields[1]) > _SAME_FIELD_DEG
    ):
        return "the Glint only approximates this paint, over each fit's own field of view"
    return ""


def _pixel_obstacle(pair: Pair) -> str:
    units, pixels = (_of_first_photographs(pair, key) for key in ("uv_size_mm", "pixel_size_mm"))
    if not all(units):
        return _NO_SCALE
    if abs(math.log2(pixels[0] / pixels[1])) > _SAME_PIXEL:
        return f"it holds at one pixel size, and these are {pixels[0]:.3g} and {pixels[1]:.3g} mm"
    # The pattern's levels are octaves of the UV unit, so units an octave apart are alike.
    if abs(math.remainder(math.log2(units[0] / units[1]), 1)) > _SAME_PIXEL:
        return "the fits have different UV units; give both one --uv-size-mm"
    return ""


def _of_glint(pair: Pair) -> Named:
    one, other = pair
    if not any("glint" in each.models for each in pair):
        return
    obstacle = _glint_obstacle(pair)
    alphas = (one.alpha, other.alpha)
    yield "alpha", Difference(*alphas, None, obstacle) if obstacle else _difference(*alphas)
    if obstacle := obstacle or _pixel_obstacle(pair):
        yield "log_density_per_mm2", Difference(one.log_density, other.log_density, None, obstacle)
        return
    first, second = (
        _shifted(each.log_density, -2 * math.log(each.photographs[0]["uv_size_mm"]))
        for each in pair
    )
    note = f"at pixels of {one.photographs[0]['pixel_size_mm']:.3g} mm"
    yield "log_density_per_mm2", _difference(first, second, note)


def compare(
    first: FitResult | PathLike,
    second: FitResult | PathLike,
    *,
    lut: Lut | PathLike | None = None,
    device: str = "auto",
) -> Comparison:
    """Takes results, fit.json files or their folders. It needs no photographs.

    The flakes' parameters are compared at any pixel sizes, and the Glint's density where those
    agree. `lut` and `device` have no effect: 0.1 needed them to fit again.
    """
    pair = one, other = fit_of(first), fit_of(second)
    differences = dict([*_of_flakes(pair), *_of_layers(pair), *_of_glint(pair)])
    if {one.status, other.status} in ({"ok", "no_sparkle"}, {"ok", "not_flakes"}):
        note = f"only the {'first' if one.status == 'ok' else 'second'} shows flakes"
        differences["sparkle"] = Difference(one.log_density, other.log_density, True, note)
    return Comparison(differences)
