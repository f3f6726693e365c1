"""Fits simulated captures, and reports the errors and how often the intervals cover the truth."""

import argparse
import functools
import multiprocessing
import time
from collections import Counter
from typing import NamedTuple

import numpy as np
from capture_families import FAMILIES
from flake_families import FLAKE_FAMILIES

import glintkit as gk


class Outcome(NamedTuple):
    seed: int
    truth: str
    status: str
    model: str
    seconds: float
    errors: dict  # for each quantity, those of the value, low and high

    def __str__(self):
        errors = ", ".join(
            f"{name} {value:+.3f} ({low:+.3f} to {high:+.3f}){'' if low <= 0 <= high else ' MISS'}"
            for name, (value, low, high) in self.errors.items()
        )
        verdict = f"{self.status}, {self.model}, {self.seconds:.1f} s"
        return f"{self.seed}: {verdict}, {errors}; {self.truth}"


def _ends(found):
    return np.array([found.value, found.low, found.high] if found else [None] * 3, float)


def outcome(family, seed, lut="balanced", device="auto", size=512, model="auto"):
    """`size` is that of the flake families' photographs."""
    is_flakes = family in FLAKE_FAMILIES
    capture, truth = (
        FLAKE_FAMILIES[family](seed, size) if is_flakes else FAMILIES[family](seed, lut)
    )
    start = time.perf_counter()
    result = gk.fit(capture, model=model, lut=lut, device=device, progress=False)
    seconds = time.perf_counter() - start
    if is_flakes:
        errors = {
            "ln alpha": np.log(_ends(result.flakes.get("alpha")) / truth.alpha),
            "ln count": np.log(_ends(result.flakes_per_mm2) / truth.flakes_per_mm2),
        }
    else:
        errors = {
            "ln alpha": np.log(_ends(result.alpha) / truth.alpha[0]),
            "log density": _ends(result.log_density) - truth.log_density,
        }
        truth = f"alpha {truth.alpha[0]:.3f}, log density {truth.log_density:.2f}"
    return Outcome(seed, str(truth), result.status, result.model, seconds, errors)


def trial(family, seed, lut="balanced", device="auto", **options):
    """The status, and the errors of the value, low and high: in ln alpha, then in the density."""
    found = outcome(family, seed, lut, device, **options)
    return found.status, list(found.errors.values())


def summarize(errors):
    """For each parameter. An undetermined one is left out of the errors, and covers nothing."""
    value, low, high = np.transpose(errors, (2, 1, 0))
    return {
        "bias": np.nanmean(value, 1),
        "RMS": np.sqrt(np.nanmean(value**2, 1)),
        "worst": np.nanmax(np.abs(value), 1),
        "median reach": np.nanmedian(high - low, 1) / 2,
        "coverage": np.mean((low <= 0) & (high >= 0), 1),
    }


def needed_deviation(errors):
    """The least standard deviation that, added to each interval's own, makes 95% of them cover."""
    value, low, high = np.transpose(errors)
    reach = np.where(value > 0, value - low, high - value)
    return np.nanquantile(np.sqrt(np.maximum(value**2 - reach**2, 0)), 0.95) / 1.96


def report(family, outcomes, derive=False):
    statuses = dict(Counter(each.status for each in outcomes))
    models = dict(Counter(each.model for each in outcomes))
    seconds = np.median([each.seconds for each in outcomes])
    print(f"{family}, simulated: {statuses}, best model {models}, median {seconds:.2f} s a fit")
    summary = summarize([list(each.errors.values()) for each in outcomes])
    for i, name in enumerate(outcomes[0].errors):
        figures = ", ".join(f"{key} {pair[i]:.4f}" for key, pair in summary.items())
        if derive:
            extra = needed_deviation([each.errors[name] for each in outcomes])
            figures += f", needs {extra:.3f} more"
        print(f"  {name:12} {figures}", flush=True)


def main():
    families = [*FLAKE_FAMILIES, *FAMILIES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=families, help=", ".join(families))
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--size", type=int, default=512, help="of the flake families' images")
    parser.add_argument("--model", default="auto", choices=("auto", "flakes", "glint"))
    parser.add_argument("--lut", default="balanced")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--processes", type=int, default=1)
    parser.add_argument("--verbose", action="store_true", help="print a line for each seed")
    parser.add_argument(
        "--derive", action="store_true", help="print what to add to the table of corrections"
    )
    options = parser.parse_args()

    seeds = range(options.first_seed, options.first_seed + options.count)
    shared = {name: getattr(options, name) for name in ("lut", "device", "size", "model")}
    with multiprocessing.get_context("spawn").Pool(options.processes) as pool:
        for family in options.families:
            outcomes = []
            for found in pool.imap(functools.partial(outcome, family, **shared), seeds):
                outcomes.append(found)
                if options.verbose:
                    print(found, flush=True)
            report(family, outcomes, options.derive)


if __name__ == "__main__":
    main()
