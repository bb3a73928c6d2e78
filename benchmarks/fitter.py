"""The group Lasso fitter beside its peers, on one core: python benchmarks/fitter.py [CASE …].

Needs jax, optimistix and mlxtend. Prints Markdown. Times are CPU seconds, without compilation.
"""

import argparse
import os
import resource
import time
import timeit
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from typing import TypeVar

import numpy as np

from asymptotics.arrays import Array
from asymptotics.fitting.group_lasso import adaptive_weights, group_lasso_path
from asymptotics.fitting.objective import Point, Problem
from asymptotics.fitting.proximal import fit_proximal_gradient
from asymptotics.networks.tanh import TanhNetwork
from asymptotics.threads import one_thread

PENALTIES = (0.001, 0.005, 0.01, 0.025, 0.05, 0.075, 0.1)
T = TypeVar("T")


@dataclass(frozen=True)
class Case:
    """Section 4.1 of Ho & Dinh at some n and d, or Boston; `peers` selects by words of the name."""

    n: int
    d: int
    repeats: int
    peers: tuple[str, ...] = ("optimistix", "SciPy")
    hidden: int = 20
    penalties: Sequence[float] = PENALTIES


CASES = {
    "paper": Case(5000, 5, 100, ("optimistix", "SciPy", "recipe")),
    "small": Case(200, 5, 32),
    "large": Case(100_000, 5, 2, ("optimistix", "SciPy, loose")),
    "narrow": Case(5000, 1, 8),
    "wide": Case(5000, 50, 3),
    "boston": Case(506, 13, 4, hidden=50, penalties=(0.1, 0.3, 0.5, 0.7, 1.0)),
}
# n, d and the number of data sets on which fits are compared with descent from the truth
SHAPES = [(5000, 5, 100), (200, 5, 100), (5000, 1, 100), (1500, 8, 40), (5000, 50, 8)]


def simulate(n: int, d: int, *seed: int) -> tuple[Array, Array, TanhNetwork]:
    rng = np.random.default_rng([n, d, *seed])
    truth = TanhNetwork.from_nodes(rng.normal(size=(10, d + 2)), rng.normal())
    X = rng.normal(size=(n, d))
    return X, truth(X) + rng.normal(size=n), truth


def boston() -> tuple[Array, Array]:
    from mlxtend.data import boston_housing_data

    X, y = boston_housing_data()
    return (X - X.mean(axis=0)) / X.std(axis=0), y


def timed(function: Callable[..., T], *args: object, **options: object) -> tuple[float, T]:
    began = time.process_time()
    result = function(*args, **options)
    return time.process_time() - began, result


def methods() -> dict[str, Callable]:
    """name → (X, y, hidden, penalties, seed) → the function to time, which returns networks."""
    import peers

    return {
        "ours": lambda X, y, H, penalties, seed: (
            lambda: [fit.network for fit in group_lasso_path(X, y, H, penalties, seed=seed)]
        ),
        "optimistix, converged": peers.Optimistix(1e-3, 1e-6),
        "optimistix, loose, float32": peers.Optimistix(1e-2, 1e-4, np.float32),
        "SciPy, converged": peers.SciPy(1e-3, 1e-14),
        "SciPy, loose": peers.SciPy(1e-2, 1e-9),
        "recipe, plain torch": lambda X, y, H, penalties, seed: (
            lambda: [peers.autograd_recipe(X, y, H, penalty, seed) for penalty in penalties]
        ),
        "recipe, fit_proximal_gradient": lambda X, y, H, penalties, seed: (
            lambda: [fit_proximal_gradient(X, y, H, p, seed=seed).network for p in penalties]
        ),
    }


def measure(method: Callable, case: Case, X: Array, y: Array, seed: int) -> Array:
    """Rows: seconds for the path, the exact objective and its residual; a column a penalty."""
    seconds, networks = timed(method(X, y, case.hidden, case.penalties, seed))
    error, slots = Problem(X, y, np.inf, "cpu").exact, np.arange(case.hidden)
    points = [
        Point(error, network.nodes, slots, np.full(case.hidden, penalty), float(network.b2))
        for network, penalty in zip(networks, case.penalties, strict=True)
    ]
    return np.array([(seconds, point.value, point.residual) for point in points]).T


def race(name: str, seed: int) -> Iterator[list[str]]:
    case = CASES[name]
    samples = [
        boston() if name == "boston" else simulate(case.n, case.d, seed, repeat)[:2]
        for repeat in range(case.repeats)
    ]
    chosen = {k: method for k, method in methods().items() if k.startswith(("ours", *case.peers))}
    runs: dict[str, list[Array]] = {label: [] for label in chosen}
    for index, sample in enumerate(samples):  # in turns, so that a drift in speed meets them all
        for label, method in chosen.items():
            if not index or not label.startswith("recipe"):  # it takes a minute a path
                runs[label].append(measure(method, case, *sample, seed + index))
    for label, measured in runs.items():
        run, ours = np.array(measured), np.array(runs["ours"][: len(measured)])
        seconds, own, excess = run[:, 0, 0], ours[:, 0, 0], run[:, 1] - ours[:, 1]
        ratio = seconds.mean() / own.mean()
        yield [
            f"{name}: n = {case.n:,}, d = {case.d}",
            label,
            str(len(run)),
            f"{seconds.mean():.3f}",
            f"{ratio:.1f}" + plus_minus((seconds - ratio * own) / own.mean(), ".1f"),
            f"{excess.mean():+.1e}" + plus_minus(excess.mean(axis=1), ".0e"),
            f"{(excess > 1e-5).sum()} / {(excess < -1e-5).sum()} of {excess.size}",
            f"{np.median(run[:, 2]):.0e}",
        ]


def plus_minus(values: Array, form: str) -> str:
    """The standard error of their mean, if they vary."""
    return f" ± {values.std(ddof=1) / len(values) ** 0.5:{form}}" if np.ptp(values) else ""


def quality(n: int, d: int, repeats: int, seed: int) -> list[str]:
    """Our fits against descent from the truth, and the cost of the adaptive step as well."""
    low, converged, seconds = [], [], []
    for repeat in range(repeats):
        X, y, truth = simulate(n, d, seed, repeat)
        first, fits = timed(group_lasso_path, X, y, 20, PENALTIES, seed=seed + repeat)
        oracles = group_lasso_path(X, y, 20, PENALTIES, start=truth, search=False)
        low += [a.objective <= b.objective + 1e-6 for a, b in zip(fits, oracles, strict=True)]
        initial = fits[0].network
        options = {"weights": adaptive_weights(initial), "start": initial}
        second, adaptive = timed(group_lasso_path, X, y, 20, PENALTIES, **options)
        converged += [fit.converged for fit in fits + adaptive]
        seconds.append((first, first + second))
    means = (f"{mean:.3f}" for mean in np.mean(seconds, axis=0))
    counts = (f"{sum(flags)} of {len(flags)}" for flags in (low, converged))
    return [f"{n:,}", str(d), *counts, *means]


def warm_up(seed: int) -> None:
    """Load the libraries, and load or compile our steps."""
    group_lasso_path(*simulate(300, 3, seed)[:2], 20, PENALTIES)


def stacking(seed: int) -> Iterator[list[str]]:
    """The most that batching could gain: a pass with the nodes of 8 networks in one tensor."""
    for n in (200, 5000):
        error, costs = Problem(*simulate(n, 5, seed)[:2], np.inf, "cpu").rough, []
        for networks in (1, 8):
            nodes = np.random.default_rng(seed).normal(size=(20 * networks, 7))
            evaluate = error.workspace(len(nodes)).hold(nodes, None).evaluate
            costs.append(min(timeit.repeat(evaluate, number=100)) * 1e4 / networks)
        yield [f"{n:,}", *(f"{cost:.0f}" for cost in costs)]


def path_at_size(n: int, seed: int) -> list[str]:
    X, y, _ = simulate(10**6, 5, seed)  # the same truth at every size
    with one_thread():
        warm_up(seed)
        seconds, fits = timed(group_lasso_path, X[:n], y[:n], 20, PENALTIES, seed=seed)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    converged = f"{sum(fit.converged for fit in fits)} of {len(fits)}"
    return [f"{n:,}", f"{seconds:.2f}", f"{seconds / n * 1e6:.1f}", f"{peak:.2f}", converged]


def scaling(seed: int) -> Iterator[list[str]]:
    for n in (10**4, 10**5, 10**6):
        # A fork server's children do not inherit this process's peak memory.
        with ProcessPoolExecutor(1, mp_context=get_context("forkserver")) as fresh:
            yield fresh.submit(path_at_size, n, seed).result()


def table(header: str, rows: Iterator[list[str]]) -> None:
    print(f"\n| {header} |\n" + "|---" * (header.count("|") + 1) + "|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def main() -> None:
    known = [*CASES, "quality", "stacking", "scaling"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(known)}; by default all")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    chosen, seed = arguments.cases or known, arguments.seed
    if unknown := set(chosen) - set(known):
        parser.error(f"unknown case: {', '.join(sorted(unknown))}")
    if hasattr(os, "sched_setaffinity"):  # XLA sizes its thread pool by the cores it may use
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with one_thread():
        warm_up(seed)
        if races := [name for name in chosen if name in CASES]:
            table(
                "Case | Method | Paths | Seconds a path | × ours | Mean objective − ours "
                "| Fits higher / lower than ours | Median residual",
                (row for name in races for row in race(name, seed)),
            )
        if "quality" in chosen:
            table(
                "n | d | As low as a start at the truth | Converged | Seconds, 7 fits "
                "| Seconds, both steps, 14 fits",
                (quality(*shape, seed) for shape in SHAPES),
            )
        if "stacking" in chosen:
            table("n | Microseconds a pass, 20 nodes | As one of 8 in a tensor", stacking(seed))
    if "scaling" in chosen:
        table("n | Seconds a path | Microseconds a row | Peak GB | Converged", scaling(seed))


if __name__ == "__main__":
    main()
