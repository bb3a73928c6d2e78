"""Verdicts on given draws: studies that mislead, and ordinary ones that should be decided.

    python benchmarks/given_draws.py --studies 500 --seed 0 [WORD ...]

Each row names the verdict that would be wrong. Only rows whose names hold a WORD are run.
"""

import argparse
from collections import Counter

import numpy as np
from scipy import stats

import asymptotics as asy

TWO_DECADES, THREE_DECADES = np.geomspace(100, 10_000, 5).round(), np.geomspace(100, 1e5, 8).round()


def rate(error, n, reps, theory, **options):
    def study(rng):
        errors = np.array([error(int(size), rng, reps) for size in n])
        return asy.fit_rate(n, errors, theory=theory, axis=0, candidates=(), **options).verdict

    return study


def noise(draw):
    return lambda n, rng, m: draw(rng, m) / n**0.5


def noise_and(factor):
    return lambda n, rng, m: factor(n) * abs(rng.normal(size=m)) / n**0.5


def shifted(bias):
    return lambda n, rng, m: abs(rng.normal(size=m) / n**0.5 + bias(n))


def sgd(c, n, rng, m):
    """The last iterate and the average, drawn from their exact normal laws."""
    steps = c * np.arange(1, n + 1) ** (-2 / 3)
    left = np.cumprod(1 - steps)
    later = np.cumsum(left[::-1])[::-1]
    last = rng.normal(left[-1], np.linalg.norm(steps * left[-1] / left), m)
    return last, rng.normal(later[0] / n, np.linalg.norm(steps * later / left) / n, m)


def slope_error(n, rng, m):
    x = rng.normal(size=(m, n))
    return abs((x * rng.standard_t(2, (m, n))).sum(1) / (x * x).sum(1))


def squared_last(n, rng, m):
    return sgd(0.1, n, rng, m)[0] ** 2


half_normal = noise(lambda rng, m: abs(rng.normal(size=m)))
NOISES = {
    "abs(normal)": half_normal,
    "exponential": noise(lambda rng, m: rng.exponential(size=m)),
    "χ²₁": noise(lambda rng, m: rng.chisquare(1, m)),
}
ROWS = {
    "rate: Z/√n + 20/n": ("refuted", rate(shifted(lambda n: 20 / n), TWO_DECADES, 30, "n^-1/2")),
    "rate: least squares, 20 regressors": (
        "refuted",
        rate(
            lambda n, rng, m: rng.chisquare(20, m) / rng.chisquare(n - 19, m),
            [50, 100, 200, 400],
            50,
            "1/n",
        ),
    ),
    "rate: an exponential's rate, n = 5 to 100": (
        "refuted",
        rate(
            lambda n, rng, m: (n / rng.gamma(n, size=m) - 1) ** 2, [5, 10, 20, 50, 100], 200, "1/n"
        ),
    ),
    "rate: a lognormal(0, 2) mean": (
        "refuted",
        rate(
            lambda n, rng, m: abs(rng.lognormal(0, 2, (m, n)).mean(1) - np.e**2),
            [10, 30, 100, 300, 1000, 3000],
            200,
            "n^-1/2",
        ),
    ),
    "rate: a transient that falls exponentially": (
        "refuted",
        rate(noise_and(lambda n: 1 + 30 * np.exp(-n / 300)), THREE_DECADES, 100, "n^-1/2"),
    ),
    "rate: a hump at middling n": (
        "refuted",
        rate(noise_and(lambda n: 1 + n / 50 * np.exp(-n / 1000)), THREE_DECADES, 100, "n^-1/2"),
    ),
    "rate: SGD's last iterate": ("refuted", rate(squared_last, TWO_DECADES, 100, "n^-2/3")),
    "rate: the same, as O(1/n)": ("supported", rate(squared_last, TWO_DECADES, 100, "O(1/n)")),
    "rate: RMSE under t(2) noise": (
        "supported",
        rate(slope_error, [20, 50, 100, 300, 1000], 200, "n^-1/2", statistic="rmse"),
    ),
    "rate: Z/√n + 0.01": ("supported", rate(shifted(lambda n: 0.01), TWO_DECADES, 100, "n^-1/2")),
}
for name, error in NOISES.items():
    ROWS[f"rate: {name}, 100 at 8 sizes"] = ("refuted", rate(error, THREE_DECADES, 100, "n^-1/2"))
    for wrong in ("n^-0.35", "n^-0.65"):
        ROWS[f"rate: {name} as {wrong}"] = ("supported", rate(error, THREE_DECADES, 100, wrong))
ROWS["rate: abs(normal), 30 at 8 sizes"] = (
    "refuted",
    rate(half_normal, THREE_DECADES, 30, "n^-1/2"),
)


def law(draw, limit, reps, n=(100, 1000, 10_000)):
    return lambda rng: asy.compare_to_law({k: draw(k, rng, reps) for k in n}, limit).verdict


def certain(chance, n, reps):
    return lambda rng: asy.tends_to_one({k: rng.random(reps) < chance(k) for k in n}, "it").verdict


def growing(mean):
    return lambda rng: (
        asy.fit_growth(
            {int(k): rng.normal(mean(k), 1, 1000) for k in np.geomspace(10, 1e5, 5)}
        ).verdict
    )


def normal(variance, mean=lambda n: 0):
    return lambda n, rng, m: rng.normal(mean(n), variance**0.5, m)


def power(n):
    return stats.norm.sf(1.96 - 0.02 * n**0.5) + stats.norm.cdf(-1.96 - 0.02 * n**0.5)


def exact(limit):
    draw = getattr(limit, "rvs", None) or (
        lambda m, random_state: limit.sample(m, rng=random_state)
    )
    return law(lambda n, rng, m: draw(m, random_state=rng), limit, 2000)


NORMAL, HALF = stats.norm(), asy.mixture((0.5, 0), (0.5, stats.chi2(1)))
JOINT = [[1, 4], [4, 20]]
ROWS |= {
    "chance: a z-test's power at effect 0.02": (
        "refuted",
        certain(power, (10, 30, 100, 300, 1000), 200),
    ),
    "chance: 0.95 at every n": ("supported", certain(lambda n: 0.95, (100, 1000, 10_000), 100)),
    "chance: 0.95 at one n": ("supported", certain(lambda n: 0.95, (1000,), 100)),
    "chance: 1 − 10/n": ("refuted", certain(lambda n: 1 - 10 / n, (100, 1000, 10_000), 100)),
    "chance: 0.7 at every n": ("supported", certain(lambda n: 0.7, (100, 1000, 10_000), 200)),
    "growth: a mean of 1 − 2/√n": ("supported", growing(lambda n: 1 - 2 / n**0.5)),
    "growth: a mean of log log n": ("refuted", growing(lambda n: np.log(np.log(n)))),
    "law: SGD's average": (
        "refuted",
        law(lambda n, rng, m: n**0.5 * sgd(0.03, n, rng, m)[1], NORMAL, 2000),
    ),
    "law: coverage 0.92 for 0.95": (
        "supported",
        law(lambda n, rng, m: rng.random(m) < 0.92, stats.bernoulli(0.95), 2000),
    ),
    "law: variance 1.1": ("supported", law(normal(1.1), NORMAL, 2000)),
    "law: variance 1.2, 500 replicates": ("supported", law(normal(1.2), NORMAL, 500)),
    "law: variance 1/2": ("supported", law(normal(0.5), NORMAL, 2000)),
    "law: mean 0.3": ("supported", law(normal(1, lambda n: 0.3), NORMAL, 2000)),
    "law: a bias of n^1/4/10": ("supported", law(normal(1, lambda n: n**0.25 / 10), NORMAL, 2000)),
    "law: t(5) for the normal": (
        "supported",
        law(lambda n, rng, m: rng.standard_t(5, m), NORMAL, 2000),
    ),
    "law: N(0, 0.01²) for the point 0": ("supported", law(normal(1e-4), 0, 2000)),
    "law: N(0, 1/n) for the point 0": (
        "refuted",
        law(lambda n, rng, m: rng.normal(0, n**-0.5, m), 0, 2000),
    ),
    "law: p-values of size 0.10": (
        "supported",
        law(lambda n, rng, m: rng.random(m) ** 1.3, stats.uniform(), 2000),
    ),
    "law: χ²₁ on a boundary": (
        "supported",
        law(lambda n, rng, m: rng.normal(size=m).clip(0) ** 2, stats.chi2(1), 2000),
    ),
    "law: ½δ₀ + ½χ²₁ on a boundary": (
        "refuted",
        law(lambda n, rng, m: ((rng.gamma(n, size=m) - n) / n**0.5).clip(0) ** 2, HALF, 2000),
    ),
    "law: a mean of exponentials": (
        "refuted",
        law(lambda n, rng, m: (rng.gamma(n, size=m) - n) / n**0.5, NORMAL, 2000),
    ),
    "law: a rare event's frequency": (
        "refuted",
        law(
            lambda n, rng, m: (rng.binomial(n, 1e-4, m) - n * 1e-4) / (n * 1e-4) ** 0.5,
            NORMAL,
            2000,
            (10, 100, 1000),
        ),
    ),
    "law: a bias of 30/n^1/4": ("refuted", law(normal(1, lambda n: 30 / n**0.25), NORMAL, 2000)),
    "law: a bias of 2/log n": ("refuted", law(normal(1, lambda n: 2 / np.log(n)), NORMAL, 2000)),
    "law: the maximum of normals": (
        "refuted",
        law(
            lambda n, rng, m: (
                (2 * np.log(n)) ** 0.5 * stats.norm.isf(rng.beta(1, n, m))
                - 2 * np.log(n)
                + np.log(4 * np.pi * np.log(n)) / 2
            ),
            stats.gumbel_r(),
            2000,
        ),
    ),
    "law: exact, Binomial(10, 0.3)": ("refuted", exact(stats.Binomial(n=10, p=0.3))),
    "law: exact, yulesimon(3)": ("refuted", exact(stats.yulesimon(3))),
    "law: exact, hypergeom(30, 12, 8)": ("refuted", exact(stats.hypergeom(30, 12, 8))),
    "law: exact, zipf(2.5)": ("refuted", exact(stats.zipf(2.5))),
    "law: exact, norminvgauss(1, 0.5)": ("refuted", exact(stats.norminvgauss(1, 0.5))),
    "law: two coordinates": (
        "refuted",
        law(
            lambda n, rng, m: rng.multivariate_normal([0, 0], JOINT, m),
            stats.multivariate_normal([0, 0], JOINT),
            4000,
        ),
    ),
    "law: a covariance of 4 for 3.6": (
        "supported",
        law(
            lambda n, rng, m: rng.multivariate_normal([0, 0], JOINT, m),
            stats.multivariate_normal([0, 0], [[1, 3.6], [3.6, 20]]),
            4000,
        ),
    ),
}


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("words", nargs="*", default=[""])
    parser.add_argument("--studies", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print(
        "| Study | Wrong verdict | Wrong, % | Inconclusive, % | Right, % |\n|---|---|---|---|---|"
    )
    for k, (name, (wrong, study)) in enumerate(ROWS.items()):
        if any(word in name for word in options.words):
            rng, count = np.random.default_rng([options.seed, k]), options.studies
            found = Counter(study(rng) for _ in range(count))
            shares = np.array([found[wrong], found["inconclusive"]]) / count
            shares = [*shares, max(1 - shares.sum(), 0)]
            cells = [f"{100 * p:.1f} ± {100 * (p * (1 - p) / count) ** 0.5:.1f}" for p in shares]
            print(f"| {name} | {wrong} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
