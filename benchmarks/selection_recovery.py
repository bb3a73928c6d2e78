"""How often each criterion finds the true number of nodes, at n = 2000 and 20 hidden nodes.

    python benchmarks/selection_recovery.py [--bic 100 --aic 40 --cv 20] [--seed 2028] [--jobs 1]

The numbers are the problems a row gets. The criteria see the same problems.
"""

import argparse
import time
import warnings

import numpy as np

import asymptotics as asy


def well_separated(rng):
    """1 to 5 nodes on 2 to 8 inputs, no two directions within 45°, and each node strong."""
    d = int(rng.choice([2, 3, 5, 8]))
    count = int(rng.integers(1, min(d + 1, 5) + 1))
    while True:
        u = rng.normal(size=(count, d))
        u /= np.linalg.norm(u, axis=1, keepdims=True)
        if np.abs(u @ u.T - np.eye(count)).max() <= 0.5**0.5:
            break
    u *= rng.uniform(1.5, 2.5, (count, 1))
    v = rng.choice([-1, 1], count) * rng.uniform(1, 2, count)
    return asy.TanhNetwork(u, rng.uniform(-1, 1, count), v, np.float64(rng.normal()))


def trial(n, rng, criterion, problem):
    truth = well_separated(rng)
    X = rng.normal(size=(n, truth.inputs))
    noise = rng.standard_t(3, n) if problem == "t₃ noise" else rng.normal(size=n)
    signal = problem == "well separated"
    y = signal * truth(X) + 0.5 * noise
    start = time.process_time()
    with warnings.catch_warnings(action="ignore"):
        model = asy.select_hidden_nodes(X, y, criterion=criterion, repeats=0).estimator
    paths = {"group": model.initial_path_, "adaptive": model.path_, "select": model.final_}
    return {
        **{name: path.network.live == signal * truth.hidden for name, path in paths.items()},
        "unconverged": not model.final_.fit.converged,
        "seconds": time.process_time() - start,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"bic": 100, "aic": 40, "cv": 20, "seed": 2028, "jobs": 1}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = vars(parser.parse_args())
    print("| Problem | Criterion | Group Lasso | Adaptive | `select` | Its 95% interval ", end="")
    print("| Unconverged | CPU seconds |\n" + "|---" * 8 + "|")
    for problem in ("well separated", "normal noise", "t₃ noise"):
        for criterion in ("bic", "aic", "cv"):
            if not options[criterion] or (problem == "t₃ noise" and criterion != "bic"):
                continue
            frame = asy.sweep(
                lambda n, rng, c=criterion, p=problem: trial(n, rng, c, p),
                [2000],
                options[criterion],
                seed=options["seed"],
                jobs=options["jobs"],
            ).frame.fillna({"group": 0, "adaptive": 0, "select": 0, "unconverged": 1})
            hits = [f"{frame[k].sum():.0f}/{len(frame)}" for k in ("group", "adaptive", "select")]
            low, high = asy.Estimate.proportion(frame["select"]).interval
            cost = f"{frame['unconverged'].sum():.0f}", f"{frame['seconds'].mean():.1f}"
            row = problem, criterion.upper(), *hits, f"{low:.0%} to {high:.0%}", *cost
            print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
