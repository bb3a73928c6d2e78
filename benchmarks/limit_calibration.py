"""How often `compare_to_law` gives each verdict on true and false limit laws."""

import argparse
from collections import Counter

import numpy as np
from scipy import stats

import asymptotics as asy


def exponential_mean(n, rng, size):
    return (rng.gamma(n, size=size) - n) / np.sqrt(n)


def normal_maximum(n, rng, size):
    scale = np.sqrt(2 * np.log(n))
    centre = scale - np.log(4 * np.pi * np.log(n)) / (2 * scale)
    return scale * (stats.norm.isf(rng.beta(1, n, size)) - centre)


def boundary_ratio(n, rng, size):
    return np.maximum(exponential_mean(n, rng, size), 0) ** 2


def shifted(statistic, shift):
    return lambda n, rng, size: statistic(n, rng, size) + shift(n)


HALF_CHI2 = asy.mixture((0.5, 0), (0.5, stats.chi2(1)))
CASES = {
    "true: mean of exponentials": (exponential_mean, stats.norm()),
    "true: ½δ₀ + ½χ²₁ on a boundary": (boundary_ratio, HALF_CHI2),
    "true: the same, off by n^−1/4": (shifted(boundary_ratio, lambda n: n**-0.25), HALF_CHI2),
    "true: a bias of 30·n^−1/4": (shifted(exponential_mean, lambda n: 30 / n**0.25), stats.norm()),
    "true: a bias of 2/log n": (shifted(exponential_mean, lambda n: 2 / np.log(n)), stats.norm()),
    "true: maximum of normals (log n slow)": (normal_maximum, stats.gumbel_r()),
    "false: variance halved": (exponential_mean, stats.norm(scale=0.5**0.5)),
    "false: t(5) for the normal": (exponential_mean, stats.t(5)),
    "false: standard deviation 1.2": (exponential_mean, stats.norm(scale=1.2)),
    "false: variance 1.2": (exponential_mean, stats.norm(scale=1.2**0.5)),
    "false: mean off by 0.3": (exponential_mean, stats.norm(0.3)),
    "false: χ²₁ on a boundary": (boundary_ratio, stats.chi2(1)),
    "false: a bias of n^1/4/10": (shifted(exponential_mean, lambda n: n**0.25 / 10), stats.norm()),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=200)
    parser.add_argument("--reps", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng, verdicts = np.random.default_rng(options.seed), ("supported", "inconclusive", "refuted")
    print("| Limit law |", " | ".join(verdicts), "|\n|---|---|---|---|")
    for name, (statistic, law) in CASES.items():
        seen = Counter(
            asy.compare_to_law(
                {n: statistic(n, rng, options.reps) for n in (100, 1000, 10_000)}, law
            ).verdict
            for _ in range(options.studies)
        )
        print(f"| {name} |", " | ".join(str(seen[verdict]) for verdict in verdicts), "|")
