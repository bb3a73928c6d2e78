"""Coverage of `fit_rate`'s interval, and its warnings: 30 replicates at 8 sizes, 10² to 10⁵."""

import argparse

import numpy as np

import asymptotics as asy

N = np.geomspace(100, 100_000, 8).round()
SHAPE = (len(N), 30)


def running_mean(rng):
    """√n·|mean of the first n draws| of one normal stream a replicate."""
    steps = rng.normal(size=SHAPE) * np.sqrt(np.diff(N, prepend=0))[:, None]
    return np.abs(steps.cumsum(axis=0)) / np.sqrt(N)[:, None]


NOISES = {
    "light-tailed: abs(normal)": lambda rng: np.abs(rng.normal(size=SHAPE)),
    "skewed: exponential": lambda rng: rng.exponential(size=SHAPE),
    "shared seeds: a running mean": running_mean,
    "very skewed: lognormal(0, 1)": lambda rng: rng.lognormal(size=SHAPE),
    "very skewed: χ²₁": lambda rng: rng.chisquare(1, size=SHAPE),
}


def study(noise, rng):
    errors = noise(rng) / np.sqrt(N)[:, None]
    rate = asy.fit_rate(N, errors, candidates=())
    low, high = rate.interval
    return low <= -0.5 <= high, bool(rate.warnings)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    print("| Errors | Interval covers | Any warning |\n|---|---|---|")
    for name, noise in NOISES.items():
        shares = np.mean([study(noise, rng) for _ in range(options.studies)], axis=0)
        errors = np.sqrt(shares * (1 - shares) / options.studies)
        cells = [f"{100 * p:.1f} ± {100 * e:.1f}" for p, e in zip(shares, errors, strict=True)]
        print(f"| {name} |", " | ".join(cells), "|")
