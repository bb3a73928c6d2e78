"""Size, power and coverage of the default test for a kink when the noise may be dependent.

`power` sets the default beside `--errors independent` on the very same samples.
"""

import argparse

import numpy as np
from scipy.linalg import null_space, toeplitz
from scipy.optimize import minimize
from scipy.signal import lfilter
from scipy.special import logsumexp
from scipy.stats import chi

import asymptotics as asy
from asymptotics.inference.kinks.dependence import weigh_dependence
from asymptotics.inference.kinks.lines import best_line
from asymptotics.inference.kinks.sample import Sample
from asymptotics.inference.kinks.shapes import competitors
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


def crossed(units, times, ar=0, shock=1, level=0, named=False):
    """Units with levels of their own, which all feel one autoregression in time."""

    def draw(rng):
        unit, time = np.divmod(np.arange(units * times), times)
        e = shock * arma(rng, times, [ar])[time] + level * rng.normal(size=units)[unit]
        return time / (times - 1), e + rng.normal(size=len(e)), unit if named else None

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
    "AR(0.9) beneath noise of its own size, n = 100": series(100, [0.9], own=2.3),
    "AR(0.95) beneath noise of 1.7 times its size, n = 150": series(150, [0.95], own=5.3),
    "Seasonal AR(0.6) at lag 12, n = 120": series(120, season(12, 0.6)),
    "AR(0.4) × seasonal AR(0.5) at lag 4, n = 80": series(80, [0.4, 0, 0, 0.5, -0.2]),
    "Random walk, n = 20": series(20, [1]),
    "Random walk, n = 100": series(100, [1]),
    "Correlation fading with distance, uneven x, n = 60": fading(60, 0.05),
    "x and noise both AR in file order (0.9, 0.7), n = 100": two_series(100, 0.7),
    "8 series of 25, AR(0.7), not named": panel(8, 25, 0.7),
    "Triplicates at 40 values of x that share an AR(0.8)": crossed(3, 40, 0.8, 0.6),
    "6 series of 30 that share an AR(0.7)": crossed(6, 30, 0.7),
    "5 series of 20 that share a random walk": crossed(5, 20, 1, 0.5),
    "10 sites at 20 times, noise shared by each, not named": crossed(10, 20, level=1),
    "6 clusters of 20, correlation 0.15": clustered([20] * 6, 0.15),
    "5 clusters of 20, correlation 0.3": clustered([20] * 5, 0.3),
    "8 clusters of 10, correlation 0.3": clustered([10] * 8, 0.3),
    "10 clusters of 20, correlation 0.05": clustered([20] * 10, 0.05),
    "12 clusters of 2 to 57, correlation 0.3": clustered(range(2, 58, 5), 0.3),
    "30 clusters of 4, correlation 0.4": clustered([4] * 30, 0.4),
    "15 clusters of 10, x varies within, not named": clustered([10] * 15, 0.3, 0.3),
    "Named: 6 clusters of 20, correlation 0.3": clustered([20] * 6, 0.3, named=True),
    "Named: 10 clusters of 20, correlation 0.05": clustered([20] * 10, 0.05, named=True),
    "Named: 12 clusters of 2 to 57, x varies within": clustered(range(2, 58, 5), 0.3, 1, True),
    "Named: 10 sites, and noise shared at each of 20 times": crossed(10, 20, level=1, named=True),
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


def p_values(data, errors=("robust", "independent"), draws=399, kinks=1):
    """Those of `kink_test`, a row for each of `errors`, without the cost of its intervals."""
    found = []
    for seed, (x, y, cluster) in enumerate(data):
        sample = Sample.of(x, y, kinks=kinks, cluster=cluster)
        fit, held = best_line(sample, kinks), best_line(sample, kinks - 1).knots
        noise = weigh_dependence(fit, competitors(sample, fit.knots, held))
        for kind in errors:
            allowed = noise if kind == "robust" else noise.ignored()
            found.append(significance(sample, held, kind, allowed, draws, seed).p_value)
    return np.reshape(found, (-1, len(errors))).T


def share(events):
    events = np.asarray(events, dtype=float)
    return f"{100 * events.mean():.1f} ± {100 * events.std() / np.sqrt(len(events)):.1f}"


def sizes(designs, seed, reps):
    yield "Noise", "Rejects", "Withholds"
    for name, draw in designs.items():
        (p,) = p_values(samples(name, seed, reps, draw), ["robust"])
        yield name, share(p <= 0.05), share(np.isnan(p)) if np.isnan(p).any() else ""


def size(seed, reps=1000):
    return sizes(CALIBRATED, seed, reps)


def others(seed, reps=150):
    return sizes(OTHERS, seed, reps)


def power(seed, reps=600):
    yield "Independent noise", "Kink", "Change", "Default", "Less that of `independent`"
    for name, draw, *bend in POWER:
        ours, plain = p_values(samples(name, seed, reps, draw, *bend)) <= 0.05
        yield name, *bend, share(ours), share(1.0 * ours - plain)


def found(seed, reps=100):
    yield "Noise", "Kink", "Change", "Default"
    for name, draw, *bend in DEPENDENT_POWER:
        yield name, *bend, share(p_values(samples(name, seed, reps, draw, *bend))[0] <= 0.05)


def best_power(x, change, nulls, rng, reps):
    """The terms of an upper bound on power, by Neyman and Pearson's lemma and Lagrange's duality.

    It holds for any test that ignores y's scale and straight line, and has at most the given size
    under each covariance of `nulls`. The noise is normal and independent. The kink has either sign
    and any place from 0.2 to 0.8, and is as large in the residuals as this `change` is at 0.5.
    """
    free, m = null_space([np.ones(len(x)), x]), len(x) - 2
    bends = np.maximum(x - np.linspace(0.2, 0.8, 13)[:, None], 0) @ free
    lengths = np.linalg.norm(bends, axis=1, keepdims=True)
    signal, bends = change / np.sqrt(len(x)) * lengths[6], np.vstack([bends, -bends])
    bends /= np.tile(lengths, (2, 1))
    u = signal * rng.choice(bends, reps) + rng.normal(size=(reps, m))
    u /= np.linalg.norm(u, axis=1, keepdims=True)
    cosines, (radii, step) = np.linspace(-1, 1, 401), np.linspace(0.01, 40, 4000, retstep=True)
    logs = logsumexp(signal * np.outer(cosines, radii) + chi(m).logpdf(radii), axis=1, b=step)
    bent = np.exp(np.interp(u @ bends.T, cosines, logs) - signal**2 / 2).mean(axis=1)
    inverses = [np.linalg.inv(free.T @ covariance @ free) for covariance, _ in nulls]
    logs = [np.linalg.slogdet(a)[1] - m * np.log(np.vecdot(u @ a, u)) for a in inverses]
    ratios, sizes = np.exp(np.divide(logs, 2)) / bent, [size for _, size in nulls]

    def terms(roots):
        return np.maximum(1 - roots**2 @ ratios, 0) + roots**2 @ sizes

    return terms(minimize(lambda r: terms(r).mean(), np.ones(len(nulls)), method="Powell").x)


def bound(seed, reps=10_000):
    yield "Design", "Size also held under", "Best power", "Best if it need not be"
    rng, lags = generator(seed), np.arange(150)
    series = [toeplitz(0.5 ** lags[:30]), np.minimum.outer(lags[:30], lags[:30])]
    drift = [np.eye(150) + 0.36 * toeplitz(0.95**lags)]
    cases = [(30, 1, 40, 0.1, "AR(0.5) and a random walk", series)]
    cases += [(150, 1, 40, 0.08, "AR(0.95) beneath noise of 1.7 times its size", drift)]
    for count in (10, 6):
        same, own = np.kron(np.eye(count), np.ones((20, 20))), np.eye(20 * count)
        shared = [c * same + (1 - c) * own for c in (0.05, 0.1, 0.2, 0.5)]
        cases += [(count, 20, 35, 0.08, "shared noise of correlation 0.05 to 0.5", shared)]
    for count, rows, change, size, name, covariances in cases:
        x = np.linspace(0, 1, count).repeat(rows)
        nulls = [(np.eye(len(x)), 0.05), *((covariance, size) for covariance in covariances)]
        powers = (share(best_power(x, change, held, rng, reps)) for held in (nulls, nulls[:1]))
        yield f"{count} values of x" + f", {rows} rows each" * (rows > 1), name, *powers


def coverage(seed, reps=60):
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
    parser.add_argument("--seed", type=int, default=2028)
    parser.add_argument("--reps", type=int)
    options = parser.parse_args()
    rows = named[options.table](options.seed, *([options.reps] if options.reps else []))
    header = next(rows)
    print("|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)


if __name__ == "__main__":
    print_table(__doc__, size, others, power, found, bound, coverage)
