"""Size, power and coverage of the default test for a kink when the noise may be dependent.

`power` sets the default beside `--errors independent` on the very same samples.
"""

import argparse

import numpy as np
from scipy.signal import lfilter

import asymptotics as asy
from asymptotics.inference.kinks.analysis import examine
from asymptotics.inference.kinks.sample import Sample
from asymptotics.inference.kinks.significance import significance
from asymptotics.studies.seeds import derive, generator

BURN_IN = 200


def arma(rng, n, ar=(), ma=()):
    return lfilter([1, *ma], [1, *np.negative(ar)], rng.normal(size=n + BURN_IN))[BURN_IN:]


def series(n, ar=(), ma=(), own=0, x=lambda rng, n: np.linspace(0, 1, n)):
    """Shuffled rows, so that only x gives their order away. `own` is a nugget's deviation."""

    def draw(rng):
        order = rng.permutation(n)
        e = arma(rng, n, ar, ma) + own * rng.normal(size=n)
        return x(rng, n)[order], e[order], None

    return draw


def uneven(rng, n):
    return np.sort(rng.random(n))


def fading(n, reach):
    def draw(rng):
        x = uneven(rng, n)
        return (
            x,
            np.linalg.cholesky(np.exp(-abs(x - x[:, None]) / reach)) @ rng.normal(size=n),
            None,
        )

    return draw


def clustered(sizes, correlation, jitter=0, named=False):
    def draw(rng):
        groups = np.repeat(np.arange(len(sizes)), rng.permutation(sizes))
        shared, own = rng.normal(size=len(sizes))[groups], rng.normal(size=len(groups))
        x = (groups + jitter * rng.normal(size=len(groups))) / (len(sizes) - 1)
        e = np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own
        return x, e, groups if named else None

    return draw


def panel(units, times, ar, named=False):
    def draw(rng):
        e = np.concatenate([arma(rng, times, [ar]) for _ in range(units)])
        unit = np.repeat(np.arange(units), times)
        return np.tile(np.linspace(0, 1, times), units), e, unit if named else None

    return draw


def two_series(n, ar):
    return lambda rng: (arma(rng, n, [0.9]), arma(rng, n, [ar]), None)


def independent(n, design="random", spread=np.ones_like, law="standard_normal"):
    def draw(rng):
        x = getattr(rng, design)(size=n)
        e = rng.standard_t(5, n) * np.sqrt(0.6) if law == "t" else getattr(rng, law)(size=n)
        return x, spread(x) * (e - (law == "exponential")), None

    return draw


def season(lag, correlation):
    return [*[0] * (lag - 1), correlation]


CALIBRATED = {  # the designs on which the prior odds were set
    "10 clusters of 20, one x each, correlation 0.2": clustered([20] * 10, 0.2),
    "AR(0.3), n = 50": series(50, [0.3]),
    "AR(0.5), n = 30": series(30, [0.5]),
    "AR(0.5), n = 100": series(100, [0.5]),
    "Random walk, n = 30": series(30, [1]),
    "Lognormal x, σ ∝ x, n = 50": independent(50, "lognormal", abs),
    "The same and skewed, n = 100": independent(100, "lognormal", abs, "exponential"),
    "Independent, n = 50": independent(50),
}
OTHERS = {
    "AR(0.3), n = 30": series(30, [0.3]),
    "AR(0.15), n = 200": series(200, [0.15]),
    "AR(0.7), n = 60, uneven x": series(60, [0.7], x=uneven),
    "AR(0.9), n = 200": series(200, [0.9]),
    "AR(−0.5), n = 50": series(50, [-0.5]),
    "AR(0.3, 0.4), n = 100": series(100, [0.3, 0.4]),
    "MA(0.8), n = 50": series(50, ma=[0.8]),
    "Mean of 5 shocks, n = 100": series(100, ma=[1] * 4),
    "AR(0.9) beneath noise of twice its shocks, n = 150": series(150, [0.9], own=2),
    "Seasonal AR(0.6) at lag 12, n = 120": series(120, season(12, 0.6)),
    "AR(0.4) × seasonal AR(0.5) at lag 4, n = 80": series(80, [0.4, 0, 0, 0.5, -0.2]),
    "Random walk, n = 20": series(20, [1]),
    "Random walk, n = 100": series(100, [1]),
    "Correlation fading with distance, uneven x, n = 60": fading(60, 0.05),
    "x and noise both AR in file order (0.9, 0.7), n = 100": two_series(100, 0.7),
    "8 series of 25, AR(0.7), not named": panel(8, 25, 0.7),
    "5 clusters of 20, correlation 0.3": clustered([20] * 5, 0.3),
    "8 clusters of 10, correlation 0.3": clustered([10] * 8, 0.3),
    "10 clusters of 20, correlation 0.05": clustered([20] * 10, 0.05),
    "12 clusters of 2 to 57, correlation 0.3": clustered(range(2, 58, 5), 0.3),
    "30 clusters of 4, correlation 0.4": clustered([4] * 30, 0.4),
    "15 clusters of 10, x varies within, not named": clustered([10] * 15, 0.3, 0.3),
    "Named: 6 clusters of 20, correlation 0.3": clustered([20] * 6, 0.3, named=True),
    "Named: 10 clusters of 20, correlation 0.05": clustered([20] * 10, 0.05, named=True),
    "Named: 12 clusters of 2 to 57, x varies within": clustered(range(2, 58, 5), 0.3, 1, True),
    "Named: 20 series of 6, random walks": panel(20, 6, 0.99, named=True),
}
UNEQUAL = {"spread": lambda x: 0.2 + 1.6 * x}
POWER = [  # the noise, the kink's place, and the change of slope × √n
    *((f"Gaussian, n = {n}", independent(n), 0.5, 40) for n in (30, 50, 100, 500)),
    *((f"Gaussian, n = {n}", independent(n), 0.85, 120) for n in (50, 500)),
    ("Gaussian, even x, n = 30", series(30), 0.5, 40),
    ("Gaussian, even x, n = 50", series(50), 0.5, 40),
    ("t₅, n = 50", independent(50, law="t"), 0.5, 40),
    ("Unequal, n = 50", independent(50, **UNEQUAL), 0.3, 50),
    ("Unequal, n = 500", independent(500, **UNEQUAL), 0.3, 50),
    ("20 values of x, 5 rows each", clustered([5] * 20, 0), 0.5, 35),
    ("10 values of x, 20 rows each", clustered([20] * 10, 0), 0.5, 35),
    ("6 values of x, 20 rows each", clustered([20] * 6, 0), 0.5, 35),
    ("6 values of x, 20 rows each", clustered([20] * 6, 0), 0.5, 120),
]
DEPENDENT_POWER = [
    ("AR(0.5), n = 50", series(50, [0.5]), 0.5, 150),
    ("AR(0.5), n = 50", series(50, [0.5]), 0.5, 300),
    ("AR(0.5), n = 100", series(100, [0.5]), 0.5, 150),
    ("AR(0.5), n = 300", series(300, [0.5]), 0.5, 100),
    ("10 clusters of 20, correlation 0.2", clustered([20] * 10, 0.2), 0.5, 150),
    ("The same, named", clustered([20] * 10, 0.2, named=True), 0.5, 150),
]
COVERAGE = [
    ("Independent, n = 50", series(50), 0.5, 150),
    ("AR(0.5), n = 50", series(50, [0.5]), 0.5, 300),
    ("AR(0.8), n = 200", series(200, [0.8]), 0.5, 600),
    ("Random walk, n = 50", series(50, [1]), 0.5, 1500),
    ("12 clusters of 15, correlation 0.3", clustered([15] * 12, 0.3), 0.5, 400),
    ("Named: 20 series of 10, AR(0.9)", panel(20, 10, 0.9, named=True), 0.5, 300),
]


def samples(name, seed, reps, draw, kink=0.5, change=0):
    rng = generator(derive(seed, f"{name}/{kink}/{change}"))
    for _ in range(reps):
        x, e, cluster = draw(rng)
        yield x, 1 + x + change / np.sqrt(len(x)) * np.maximum(x - kink, 0) + e, cluster


def p_values(data, draws=399):
    """The p-value of `kink_test`, without the cost of its intervals. NaN is withheld.

    The second row has that of `errors="independent"`.
    """
    found = []
    for seed, (x, y, cluster) in enumerate(data):
        sample = Sample.of(x, y, cluster=cluster)
        test, rng = examine(sample, 1, "robust", draws, seed), generator(derive(seed, "p-value"))
        plain = significance(sample, (), "independent", test.dependence.ignored(), draws, rng)
        found.append((test.significance.p_value, plain.p_value))
    return np.transpose(found)


def share(events):
    events = np.asarray(events, dtype=float)
    return f"{100 * events.mean():.1f} ± {100 * events.std() / np.sqrt(len(events)):.1f}"


def sizes(designs, seed, reps):
    yield "Noise", "Rejects", "Withholds"
    for name, draw in designs.items():
        p, _ = p_values(samples(name, seed, reps, draw))
        yield name, share(p <= 0.05), share(np.isnan(p)) if np.isnan(p).any() else ""


def size(seed, reps=1000):
    return sizes(CALIBRATED, seed, reps)


def others(seed, reps=200):
    return sizes(OTHERS, seed, reps)


def power(seed, reps=400):
    yield "Independent noise", "Kink", "Change", "Default", "Less that of `independent`"
    for name, draw, *bend in POWER:
        ours, plain = p_values(samples(name, seed, reps, draw, *bend)) <= 0.05
        yield name, *bend, share(ours), share(1.0 * ours - plain)


def found(seed, reps=100):
    yield "Noise", "Kink", "Change", "Default"
    for name, draw, *bend in DEPENDENT_POWER:
        yield name, *bend, share(p_values(samples(name, seed, reps, draw, *bend))[0] <= 0.05)


def coverage(seed, reps=100):
    yield "Noise", "Change", "Kink", "Slope before", "Slope after"
    for name, draw, kink, change in COVERAGE:
        covered = []
        for x, y, cluster in samples(name, seed, reps, draw, kink, change):
            test = asy.kink_test(x, y, cluster=cluster, draws=199)
            low, high = np.transpose([test.interval, *test.slope_intervals])
            true = kink, 1, 1 + change / np.sqrt(len(x))
            covered.append((low <= true) & (true <= high))
        yield name, change, *map(share, np.transpose(covered))


def print_table(description, *tables):
    named = {table.__name__: table for table in tables}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("table", choices=named)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--reps", type=int)
    options = parser.parse_args()
    rows = named[options.table](options.seed, *([options.reps] if options.reps else []))
    header = next(rows)
    print("|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)


if __name__ == "__main__":
    print_table(__doc__, size, others, power, found, coverage)
