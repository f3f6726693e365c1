"""Fits simulated captures, and reports the errors and how often the intervals cover the truth."""

import argparse
import functools
import multiprocessing
from collections import Counter

import numpy as np
from capture_families import FAMILIES

import glintkit as gk


def trial(family, seed, lut="balanced", device="auto"):
    """The status, and for ln alpha and log density the errors of the value, low and high."""
    capture, glint = FAMILIES[family](seed, lut)
    result = gk.fit(capture, lut=glint.lut, device=device, progress=False)
    alpha, density = (
        np.array([found.value, found.low, found.high], float)
        for found in (result.alpha, result.log_density)
    )
    return result.status, [np.log(alpha / glint.alpha[0]), density - glint.log_density]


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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=FAMILIES, help=", ".join(FAMILIES))
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--lut", default="balanced")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--processes", type=int, default=1)
    options = parser.parse_args()

    seeds = range(options.first_seed, options.first_seed + options.count)
    with multiprocessing.get_context("spawn").Pool(options.processes) as pool:
        for family in options.families:
            work = functools.partial(trial, family, lut=options.lut, device=options.device)
            statuses, errors = zip(*pool.map(work, seeds, 1), strict=True)
            print(f"{family}, simulated: {dict(Counter(statuses))}")
            summary = summarize(errors)
            for i, name in enumerate(("ln alpha", "log density")):
                figures = ", ".join(f"{key} {pair[i]:.4f}" for key, pair in summary.items())
                print(f"  {name:12} {figures}", flush=True)


if __name__ == "__main__":
    main()
