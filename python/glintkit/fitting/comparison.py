"""Whether two fitted samples differ by more than their uncertainty."""

import math
from dataclasses import astuple, dataclass, replace

from glintkit.capture.capture import Capture
from glintkit.fitting.findings import Estimate
from glintkit.fitting.fit import fit
from glintkit.fitting.results import FitResult, fit_of
from glintkit.io.paths import PathLike
from glintkit.lut.lut import Lut, are_same_lut
from glintkit.presenting.notebook import NotebookTable

_ALWAYS = ("alpha", "anisotropy", "flakes_per_mm2", "flake_tilt_deg", "flake_tail")
_COLORS = ("flake_red", "flake_blue", "base_red", "base_blue")  # green follows from these
_BRIGHTNESS = ("flake_brightness", "diffuse")
_SAME_PIXEL = 0.04  # in octaves, which moves density by about 0.03
_IN_PIXELS = ("blur_px", "highlight_", "shot_noise", "read_noise")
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
            [self.headline, *(f"{name:20} {each}" for name, each in self.parameters.items())]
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


def _density_per_mm2(result: FitResult) -> Estimate:
    return _shifted(result.log_density, -2 * math.log(result.photographs[0]["uv_size_mm"]))


def _refitted_like(
    fine: FitResult, coarse: FitResult, lut: Lut | PathLike | None, device: str
) -> FitResult:
    like, capture = coarse.photographs[0], fine.capture
    if "log_density" in capture.settings.fixed | capture.settings.bounds:
        raise ValueError("its density was given at its own pixel size")
    table = fine.fitted_lut(lut)
    kept = {
        name: {
            key: value
            for key, value in getattr(capture.settings, name).items()
            if not key.startswith(_IN_PIXELS)
        }
        for name in ("fixed", "bounds")
    }
    photographs = tuple(
        each.resampled(like["pixel_size_mm"], like["uv_size_mm"]) for each in capture.photographs
    )
    smaller = Capture(photographs, capture.settings.model_copy(update=kept))
    return fit(smaller, lut=table, device=device, progress=False)


def _density(
    first: FitResult, second: FitResult, lut: Lut | PathLike | None, device: str
) -> Difference:
    unknown = Difference(first.log_density, second.log_density, None)
    pair = [first, second]
    if not all(each.photographs[0]["uv_size_mm"] for each in pair):
        return replace(unknown, note="both fits need a scale, such as --width-mm")
    pixels = [each.photographs[0]["pixel_size_mm"] for each in pair]
    note = f"at pixels of {max(pixels):.3g} mm"
    # The pattern's levels are octaves of the UV unit, so units an octave apart are alike.
    units = math.log2(first.photographs[0]["uv_size_mm"] / second.photographs[0]["uv_size_mm"])
    if max(abs(math.log2(pixels[0] / pixels[1])), abs(math.remainder(units, 1))) > _SAME_PIXEL:
        fine = pixels.index(min(pixels))
        try:
            pair[fine] = _refitted_like(pair[fine], pair[1 - fine], lut, device)
        except (ValueError, OSError) as error:
            return replace(unknown, note=f"the finer must be fitted again {note}, but {error}")
        note += f", with the {('first', 'second')[fine]} resampled and fitted again"
    return _difference(_density_per_mm2(pair[0]), _density_per_mm2(pair[1]), note)


def compare(
    first: FitResult | PathLike,
    second: FitResult | PathLike,
    *,
    lut: Lut | PathLike | None = None,
    device: str = "auto",
) -> Comparison:
    """Takes results, fit.json files or their folders.

    Density is compared per square millimetre, at the larger of the two pixel sizes. Where those
    differ the finer capture is fitted again, with `lut` if its own was not a preset.
    """
    one, other = fit_of(first), fit_of(second)
    if not are_same_lut(one.lut_record, other.lut_record):
        raise ValueError(
            f"the fits used different LUTs ({one.lut_record['name']} and "
            f"{other.lut_record['name']}), which moves alpha by up to 6%; use one for both"
        )
    is_absolute = one.brightness == other.brightness == "absolute"
    firsts, seconds = (each.parameters | each.colors for each in (one, other))
    differences = {
        name: _difference(firsts[name], seconds[name])
        for name in _ALWAYS + _BRIGHTNESS * is_absolute + _COLORS
        if name in firsts and name in seconds
    }
    if "direction_deg" in firsts and "direction_deg" in seconds:
        own, theirs = firsts["direction_deg"], seconds["direction_deg"]
        half_turns = round(((own.value or 0) - (theirs.value or 0)) / 180)
        differences["direction_deg"] = _difference(own, _shifted(theirs, 180 * half_turns))
    if all(each.parameters["anisotropy"].value == 1 for each in (one, other)):
        del differences["anisotropy"]
    differences["log_density_per_mm2"] = _density(one, other, lut, device)
    if {one.status, other.status} == {"ok", "no_sparkle"}:
        note = f"only the {'first' if one.status == 'ok' else 'second'} shows any"
        differences["sparkle"] = Difference(one.log_density, other.log_density, True, note)
    return Comparison(differences)
