"""Test a claim that the probability of an event tends to one."""

from collections.abc import Mapping

import numpy as np
from scipy.stats import binom, fisher_exact

from asymptotics.arrays import Array
from asymptotics.inference.evidence import Estimate, Evidence, Verdict
from asymptotics.reporting import Block, Figure, Plot, Points, Table
from asymptotics.reporting.plots import Layer

NEAR_ONE = 0.85  # support must show that the probability is above this
ALPHA = 0.001


def tends_to_one(events: Mapping[int, Array], name: str) -> Evidence:
    """Judge P(event) → 1 from its indicators at each n, where a failed replicate is NaN.

    The upper half of the sizes decides. Failures count against either verdict.
    """
    sizes = sorted(events)
    upper = sizes[len(sizes) // 2 :]
    late, last = np.concatenate([events[n] for n in upper]), np.asarray(events[sizes[-1]])
    chance, earlier = Estimate.proportion(late == 1), [np.asarray(events[n]) for n in sizes[:-1]]
    rising = any(_above(last, other) < 0.05 for other in earlier)
    falling = any(_above(other, last) < ALPHA for other in earlier)
    # Misses that are clearly there at the last n must at least be getting rarer.
    short = binom.cdf(np.sum(last == 1), len(last), 0.97) < ALPHA
    stuck = falling or (short and not (earlier and _above(last, earlier[-1]) < 0.05))
    where = f"P({name}) is {chance} over n = {upper[0]:,} to {upper[-1]:,}"
    if chance.low >= NEAR_ONE and not stuck:
        verdict, finding = Verdict.SUPPORTED, ""
    elif not rising and sizes[-1] >= 8 * sizes[0] and _far(late) and _far(last):
        verdict, finding = Verdict.REFUTED, ", and shows no sign of rising"
    else:
        verdict, finding = Verdict.INCONCLUSIVE, ": larger n or more replicates would decide"
    rows = [
        (f"{n:,}", str(len(x)), str(np.isnan(x).sum()), str(Estimate.proportion(x == 1)))
        for n, x in ((n, np.asarray(events[n], dtype=float)) for n in sizes)
    ]
    table = Table(["n", "replicates", "failed", f"P({name})"], rows, "Clopper–Pearson intervals.")
    details: list[Block] = [Figure([probability_plot({f"P({name})": events})]), table]
    return Evidence(verdict, f"{where}{finding}.", {"probability": chance}, details)


def _above(first: Array, second: Array) -> float:
    """The p-value against the first chance being no higher than the second."""
    return fisher_exact(
        [[np.sum(x != 0), np.sum(x == 0)] for x in (first, second)], "greater"
    ).pvalue


def _far(events: Array) -> bool:
    return bool(binom.cdf(np.sum(events != 0), len(events), NEAR_ONE) < ALPHA)


def probability_plot(events: Mapping[str, Mapping[int, Array]]) -> Plot:
    layers: list[Layer] = []
    for colour, (label, by_size) in enumerate(events.items()):
        chances = [Estimate.proportion(np.asarray(x) == 1) for x in by_size.values()]
        value, low, high = np.array([(c.value, c.low, c.high) for c in chances]).T
        apart = np.array(list(by_size)) * 1.06**colour
        layers.append(Points(apart, value, label, colour, low, high, joined=True))
    return Plot(layers, "sample size $n$", "probability", x_scale="log", y_limits=(-0.03, 1.03))
