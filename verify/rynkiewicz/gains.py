"""The simulation behind Theorem 2.4: least-squares gains against a limit law."""

from collections.abc import Callable, Iterable
from typing import Any, cast

import numpy as np

import asymptotics as asy
from asymptotics.reporting import Table

Checks = dict[str, asy.LimitCheck]


def gains(run: asy.Run, model: asy.ReluModel, n: int, reps: int) -> np.ndarray:
    return run.sweep(f"gain {model.name}", model.gains, [n], reps, batch=50).samples()[n]


def compare(
    run: asy.Run,
    law: Callable[[asy.Run, asy.ReluModel], Any],
    models: Iterable[asy.ReluModel],
    plan: dict[int, int] | None = None,
) -> Checks:
    """If the whole is undecided, the undecided models are taken once to twice the last n.

    The resolution is the finest that the replicates at the last n can reach alone, so the smaller
    n, where the law has not arrived, are not pooled with it. The two rounds share the error rates.
    A `plan`, as {n: replicates}, replaces the usual sizes.
    """
    exact = run.pick(quick={10: 400, 70: 400, 500: 1800}, full={10: 3000, 100: 3000, 1000: 7000})
    searched = run.pick(quick={30: 400, 300: 1800}, full={30: 2000, 150: 2000, 750: 7000})
    within = run.pick(quick=0.2, full=0.1)

    def check(model: asy.ReluModel, longer: bool = False) -> asy.LimitCheck:
        reps = plan or (exact if model.dimension == 1 else searched)
        reps = reps | ({2 * max(reps): reps[max(reps)]} if longer else {})
        samples = {n: run.shared(gains, model, n, count) for n, count in reps.items()}
        return asy.compare_to_law(samples, law(run, model), within=within, share=1 / 2)

    checks = {model: check(model) for model in models}
    if asy.Verdict.of_all(*(each.verdict for each in checks.values())) == "inconclusive":
        checks |= {m: check(m, longer=True) for m, each in checks.items() if not each.verdict.holds}
    return {model.name: each for model, each in checks.items()}


def tails(models: Iterable[asy.ReluModel], checks: Checks) -> Table:
    """For models with one spare unit, which were compared with their `gain_law`."""
    rows = []
    for model in models:
        check = checks[model.name]
        process = asy.extra_unit_law(model.truth, model.inputs, model.spare[0])
        for u in (6, 9, 12, 15):
            fits = asy.Estimate.proportion(check.samples[check.sizes[-1]] > u)
            limit, bound = cast(asy.GainLaw, check.law).tail(u), process.davies_bound(u)
            rows.append((model.name, str(u), str(fits), str(limit), f"{bound:.4f}"))
    header = ["setting", "u", "exact fits", "limit law", "Davies's bound"]
    return Table(header, rows, "The chance that the gain exceeds u, at the last n.")
