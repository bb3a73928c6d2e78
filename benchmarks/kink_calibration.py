"""Size and power of the 5% test for a kink, beside R's davies.test, and its other error rates.

`size` and `power` need Rscript and the package segmented, which get the very same samples.
"""

import subprocess
import tempfile

import numpy as np
from kink_dependence import p_values, print_table, share

import asymptotics as asy
from asymptotics.studies.seeds import derive, generator

DAVIES = """
suppressMessages(library(segmented))
given <- commandArgs(TRUE)
n <- as.integer(given[2])
numbers <- readBin(given[1], "double", file.size(given[1]) / 8)
test <- function(d) {x <- d[, 1]; y <- d[, 2]; davies.test(lm(y ~ x), ~x)$p.value}
cat(apply(array(numbers, c(n, 2, length(numbers) / (2 * n))), 3, test))
"""
NOISES = {
    "Gaussian": lambda x, rng: rng.normal(size=len(x)),
    "t₅": lambda x, rng: rng.standard_t(5, len(x)) * np.sqrt(3 / 5),
    "unequal": lambda x, rng: rng.normal(size=len(x)) * (0.2 + 1.6 * x),
    "skewed": lambda x, rng: rng.exponential(size=len(x)) - 1,
    "σ ∝ x": lambda x, rng: rng.normal(size=len(x)) * x,
}


def bend(kink, size):
    """A change of slope of size/√n, so that the power is alike at every n."""
    return lambda x: size / np.sqrt(len(x)) * np.maximum(x - kink, 0)


def bends(kinks, size):
    return lambda x: sum(bend(kink, size)(x) for kink in kinks)


def samples(name, seed, reps, n, noise, truth=np.zeros_like, design="random"):
    rng = generator(derive(seed, f"{name}/{n}/{noise}"))
    inputs = [getattr(rng, design)(size=n) for _ in range(reps)]
    return np.array([(x, 1 + x + truth(x) + NOISES[noise](x, rng)) for x in inputs])


def davies(data):
    with tempfile.NamedTemporaryFile() as file:
        data.tofile(file.name)
        command = ["Rscript", "-e", " ; ".join(DAVIES.strip().splitlines())]
        done = subprocess.run([*command, file.name, str(data.shape[2])], capture_output=True)
    p = np.array(done.stdout.split(), dtype=float)
    if len(p) != len(data) or np.isnan(p).any():
        raise SystemExit(f"davies.test failed: {done.stderr.decode()}")
    return p


def rejections(*tests):
    return [share([p <= 0.05 for p in test]) for test in tests]


def two_tests(data, draws, kinks=1):
    return p_values(((x, y, None) for x, y in data), ("robust", "gaussian"), draws, kinks)


def three_tests(data):
    return rejections(*two_tests(data, 1999), davies(data))


def size(seed, reps=2000):
    yield "n", "Noise", "Default", "`gaussian`", "`davies.test`"
    for n in (50, 500):
        for noise in ("Gaussian", "t₅", "unequal"):
            yield n, noise, *three_tests(samples("size", seed, reps, n, noise))


def power(seed, reps=500):
    yield "n", "Noise", "Kink", "Default", "`gaussian`", "`davies.test`"
    cases = [("Gaussian", 0.5, 40), ("Gaussian", 0.85, 120), ("t₅", 0.5, 40), ("unequal", 0.3, 50)]
    for n in (50, 500):
        for noise, kink, change in cases:
            data = samples(f"power/{kink}", seed, reps, n, noise, bend(kink, change))
            yield n, noise, kink, *three_tests(data)


def harder(seed, reps=1000):
    yield "Case", "n", "Noise", "Default", "`gaussian`"
    two = lambda x: bend(0.3, 150)(x) - bend(0.7, 150)(x)  # noqa: E731
    cases = [
        ("One against none", 1, "skewed", np.zeros_like, "random"),
        ("One against none, lognormal x", 1, "σ ∝ x", np.zeros_like, "lognormal"),
        ("Two against one", 2, "Gaussian", bend(0.5, 100), "random"),
        ("Two against one", 2, "unequal", bend(0.5, 100), "random"),
        ("Two against one, two are there (power)", 2, "Gaussian", two, "random"),
    ]
    for name, kinks, noise, truth, design in cases:
        for n in (50, 500):
            data = samples(name, seed, reps, n, noise, truth, design)
            yield name, n, noise, *rejections(*two_tests(data, 199, kinks))


def coverage(seed, reps=300):
    yield "Kinks", "n", "Noise", "Change of slope × √n", "Default"
    cases = [((0.5,), 50, "Gaussian", 50), ((0.5,), 50, "unequal", 100)]
    cases += [((0.5,), 2000, "unequal", 100), ((0.3, 0.7), 50, "Gaussian", 200)]
    for kinks, n, noise, change in cases:
        data = samples("coverage", seed, reps // len(kinks) ** 2, n, noise, bends(kinks, change))
        tests = (
            asy.kink_test(x, y, kinks=len(kinks), draws=199, seed=i)
            for i, (x, y) in enumerate(data)
        )
        covered = [test.interval[0] <= kinks[0] <= test.interval[1] for test in tests]
        yield len(kinks), n, noise, change, share(covered)


def slopes(seed, reps=400):
    header = "Kinks", "n", "Noise", "Change of slope × √n", "Errors"
    yield *header, "Interval covers", "Unbounded", "Estimate ± 1.96 errors covers"
    cases = [((0.5,), 50, "Gaussian", 50, errors) for errors in ("robust", "gaussian")]
    cases += [((0.5,), 50, "unequal", 200, errors) for errors in ("robust", "gaussian")]
    cases += [((0.5,), 20, "Gaussian", 200, "gaussian"), ((0.8,), 100, "skewed", 400, "robust")]
    cases += [((0.5,), 300, "unequal", change, "robust") for change in (50, 300)]
    cases += [((0.3, 0.7), 100, "Gaussian", 400, "robust")]
    for kinks, n, noise, change, errors in cases:
        count, true = reps // len(kinks) ** 2, 1 + change / np.sqrt(n) * np.arange(len(kinks) + 1)
        data = samples(f"slopes/{change}", seed, count, n, noise, bends(kinks, change))
        found = []
        for i, (x, y) in enumerate(data):
            test = asy.kink_test(x, y, kinks=len(kinks), errors=errors, draws=199, seed=i)
            low, high = np.transpose(test.slope_intervals)
            near = abs(test.slopes - true) <= 1.96 * np.array(test.slope_errors)
            found.append([(low <= true) & (true <= high), np.isinf(low), near])
        cells = ("; ".join(map(share, events)) for events in np.moveaxis(found, 0, -1))
        yield ", ".join(map(str, kinks)), n, noise, change, f"`{errors}`", *cells


def shapes(seed, reps=300):
    yield "Truth", "n", "Kink favoured", "Smooth", "Jump", "None"
    truths = {"30·(x − 0.5)₊": lambda x: 30 * np.maximum(x - 0.5, 0)}
    truths |= {"15·x²": lambda x: 15 * x**2, "A jump of 3 at 0.3": lambda x: 3 * (x > 0.3)}
    for name, truth in truths.items():
        for n in (50, 500):
            data = samples(name, seed, reps, n, "Gaussian", truth)
            found = np.array([asy.kink_test(x, y, draws=99).favoured for x, y in data])
            yield name, n, *(share(found == s) for s in ("kink", "smooth", "jump", "neither"))


if __name__ == "__main__":
    print_table(__doc__, size, power, harder, coverage, slopes, shapes)
