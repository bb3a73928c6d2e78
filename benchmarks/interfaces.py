"""Wall time and peak memory of each command, and of each function whose input has a size.

Each is run at a usual size and ten times it, in a fresh process.
A command's time includes its imports; a function's does not.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

SETUP = """
import time, numpy as np, asymptotics as asy
from scipy import stats
rng = np.random.default_rng(7)
def data(n, d):
    X = rng.normal(size=(n, d))
    return X, np.tanh(X[:, 0] - X[:, -1] / 2) + np.tanh(2 * X[:, -1] + 1) + rng.normal(0, 0.4, n)
def mean(n, rng):
    return rng.gamma(n) / n**0.5 - n**0.5
def network(nodes, d):
    return asy.TanhNetwork.from_nodes(rng.normal(size=(nodes, d + 2)))
def groups(count):
    n = np.tile(10 * 2.0 ** (np.arange(800) % 8), count)
    return dict(n=n, method=np.arange(len(n)) // 800, error=rng.exponential(n**-0.5))
k, f = {size}, asy.{name}
X, y = data(k, 4)
draws = dict(zip([100, 1000, 10_000], X.T))
start = time.perf_counter()
f({arguments})
print(time.perf_counter() - start)
"""
NULL = "asy.ReluNetwork.from_kinks(), stats.norm()"
FUNCTIONS = [  # name, arguments, usual size, unit
    ("fit_rate", "10 * 2.0 ** (np.arange(k) % 8), abs(y)", 4000, "rows"),
    ("fit_rates", "groups(k), 'method'", 4, "groups"),
    ("sweep", "mean, [10, 100], k", 10_000, "replicates"),
    ("check_limit", "mean, stats.norm(), [100, 1000, 10_000], k", 2000, "replicates"),
    ("compare_to_law", "draws, stats.norm()", 2000, "draws"),
    ("tends_to_one", "{n: t < n**0.3 for n, t in draws.items()}, 'it'", 2000, "draws"),
    ("fit_growth", "draws", 2000, "draws"),
    ("fit_group_lasso", "X, y, 20, 0.01", 5000, "rows"),
    ("fit_adaptive_group_lasso", "X, y, network(10, 4), 0.01", 5000, "rows"),
    ("group_lasso_path", "X, y, 20, [0.002, 0.01, 0.05]", 5000, "rows"),
    ("AdaptiveGroupLassoRegressor().fit", "X, y", 5000, "rows"),
    ("select_hidden_nodes", "X, y", 2000, "rows"),
    ("distance_to_minimal", "network(2 * k, 4), network(k, 4)", 10, "nodes"),
    ("excess_risk", "network(k, 1), network(k, 1), asy.Quadrature.normal()", 10, "nodes"),
    ("reduce_network", "asy.disguise_network(network(k, 4), 2 * k, rng)", 10, "nodes"),
    ("node_independence", "network(10, 4), X", 5000, "rows"),
    ("largest_deviation", "network(1, 1), np.tanh(X[:, 0]), X[:, 1], 1, 2, 2, rng", 1000, "rows"),
    ("steepest_gradient", "X[:, 0], y, 2", 1000, "rows"),
    ("risk_exponent", "network(1, 1), 1, starts=k", 16, "starts"),
    ("fit_relu", "X[:, 0], y, 1", 10_000, "rows"),
    ("relu_rss", "X[:, 0], y, 2", 200, "rows"),
    ("relu_gain", "np.linspace(0, 1, 1000), 0, rng.normal(size=(k, 1000))", 2000, "replicates"),
    ("fit_relu_multistart", "X, y, 2", 500, "rows"),
    ("fit_relu_batch", "X[:, :2], rng.normal(size=(20, k))", 100, "rows"),
    ("extra_unit_test", "X[:, :2], y, 1", 200, "rows"),
    ("gain_law", f"{NULL}, 1, asy.Kinks((-1, 1)), draws=k", 20_000, "draws"),
    ("extra_unit_law", f"{NULL}, asy.Kinks((-1, 1)), k", 60, "points"),
    ("fit_kink", "X[:, 0], y", 10_000, "rows"),
    ("kink_test", "X[:, 0], y", 1000, "rows"),
]


def measured(*arguments):
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{arguments} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1e6, output


def command(*arguments):
    return "{:.2f} s, {:.2f} GB".format(*measured("-m", "asymptotics", *arguments)[:2])


def function(name, arguments, size):
    _, memory, output = measured("-c", SETUP.format(name=name, arguments=arguments, size=size))
    return f"{float(output):.2f} s, {memory:.2f} GB"


def table(folder, rows):
    X = np.random.default_rng(rows).normal(size=(rows, 5))
    y = np.tanh(X[:, 0] + X[:, 1]) + np.maximum(X[:, 2], 0) + X[:, 4] / 3
    pd.DataFrame(X[:, :4], columns=list("abcd")).assign(y=y).to_csv(folder / "t.csv", index=False)
    return folder / "t.csv"


def cyclic(count):
    names = [f"x{k}" for k in range(count)]
    products = " + ".join(f"{a} {b}" for a, b in zip(names, np.roll(names, 1), strict=True))
    claim = f"{products} <= {' + '.join(f'{name}^2' for name in names)}"
    return [claim, *(word for name in names for word in ("--var", f"{name}=-5..5"))]


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    print("| What | Usual size | Time and memory | At ten times the size |\n|---|---|---|---|")
    row("`asymptotics --help`", "", command("--help"), "")
    row("`asymptotics check`", "2 variables", *(command("check", *cyclic(k)) for k in (2, 20)))
    valleys = (f"(y - x^2 - x^3)^2 + x^{power}" for power in (8, 80))
    row("`asymptotics exponent`", "ν = 8", *(command("exponent", valley) for valley in valleys))
    with tempfile.TemporaryDirectory() as scratch:
        for name, options in [("kink", ["--x", "c"]), ("select", [])]:
            times = [
                command(name, table(Path(scratch), k), "--y", "y", *options) for k in (2000, 20_000)
            ]
            row(f"`asymptotics {name}`", "2,000 rows", *times)
        demos = (["clt", "--set", f"reps={k}", "--out", scratch] for k in (2000, 20_000))
        row("`asymptotics demo`", "2,000 replicates", *(command("demo", *one) for one in demos))
    for name, arguments, size, unit in FUNCTIONS:
        row(
            f"`{name}`",
            f"{size:,} {unit}",
            *(function(name, arguments, k) for k in (size, 10 * size)),
        )
