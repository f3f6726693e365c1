"""Fits simulated captures, and reports the errors and how often the intervals cover the truth."""

import argparse
from collections import Counter

import numpy as np
from simulated_captures import random_capture

import glintkit as gk


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--lut", default="balanced")
    parser.add_argument("--device", default="auto")
    options = parser.parse_args()

    errors, covered, statuses = [], [], Counter()
    for seed in range(options.first_seed, options.first_seed + options.count):
        capture, glint = random_capture(seed, options.lut)
        result = gk.fit(capture, lut=glint.lut, device=options.device, progress=False)
        statuses[result.status] += 1
        pairs = ((result.alpha, glint.alpha[0]), (result.log_density, glint.log_density))
        covered.append([found.low <= truth <= (found.high or np.inf) for found, truth in pairs])
        density = result.log_density.value or np.nan
        errors.append(
            [100 * (result.alpha.value / glint.alpha[0] - 1), density - glint.log_density]
        )
        if not (abs(errors[-1][0]) < 3 and abs(errors[-1][1]) < 0.3):
            print(f"seed {seed}: {result.status}, ", *(f"{a} for {b:.4g}; " for a, b in pairs))

    print(f"{options.count} simulated captures: {dict(statuses)}")
    for name, error, hits in zip(
        ("alpha (%)", "log density"), np.transpose(errors), np.transpose(covered), strict=True
    ):
        print(
            f"{name:12} bias {error.mean():+.3f}, RMS {np.sqrt(np.mean(error**2)):.3f}, "
            f"worst {np.abs(error).max():.3f}, coverage {hits.mean():.1%}"
        )


if __name__ == "__main__":
    main()
