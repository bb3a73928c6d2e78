"""The multistart against the exact fitter, and the size of the test for one more unit.

Usage: python benchmarks/relu_networks.py [SAMPLES]
"""

import sys
import time

import numpy as np

import asymptotics as asy

ONE = asy.ReluNetwork(np.array([[1, 0.5]]), np.array([0.2]), np.array([2.0]))
NOISES = {
    "normal": lambda X, rng: rng.normal(size=len(X)),
    "unequal variances, t5": lambda X, rng: rng.standard_t(5, len(X)) * (0.2 + abs(X[:, 0])),
    "skewed": lambda X, rng: rng.exponential(size=len(X)) - 1,
}


def shortfalls(n: int = 200, responses: int = 50) -> None:
    rng = np.random.default_rng(0)
    x, Y = rng.random(n), rng.normal(size=(responses, n))
    for name, units in {"one, restricted": asy.Kinks((0.1, 0.9)), "one": 1, "two": 2}.items():
        clock = time.process_time()
        rss = np.array([fit.rss for fit in asy.fit_relu_batch(x, Y, units)])
        seconds, lost = (time.process_time() - clock) / responses, rss - asy.relu_rss(x, Y, units)
        print(f"{name}: within 0.01 in {np.mean(lost < 0.01):.0%}, mean {lost.mean():.3f}", end="")
        print(f", {1000 * seconds:.0f} ms a fit")


def rejections(samples: int, n: int = 100) -> None:
    for name, noise in NOISES.items():
        rng, tests = np.random.default_rng(2), []
        for seed in range(samples):
            X = rng.normal(size=(n, 2))
            y = ONE(X) + 0.5 * noise(X, rng)
            tests.append(asy.extra_unit_test(X, y, 1, draws=19, starts=4, seed=seed))
        ours = asy.Estimate.proportion([test.p_value <= 0.05 for test in tests])
        naive = asy.Estimate.proportion([test.naive_p_value <= 0.05 for test in tests])
        print(f"{name}: the 5% test rejects {ours}, an F test {naive}", flush=True)


if __name__ == "__main__":
    asy.fit_relu_multistart([0, 1], [0, 1])  # load torch before any timing
    shortfalls()
    rejections(int(sys.argv[1]) if sys.argv[1:] else 300)
