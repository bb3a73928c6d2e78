"""Test a claim that the probability of an event tends to one."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.stats import binom, fisher_exact

from asymptotics.arrays import Array
from asymptotics.errors import InputError
from asymptotics.reporting import Figure, Plot, Table
from asymptotics.reporting.plots import Layer
from asymptotics.verdicts.estimate import Estimate
from asymptotics.verdicts.evidence import Evidence
from asymptotics.verdicts.verdict import Verdict

NEAR_ONE = 0.85  # support must show that the probability is above this
ALPHA = 0.001
Events = Mapping[int, Array]


def tends_to_one(events: Events, name: str, series: Mapping[str, Events] | None = None) -> Evidence:
    """Decide P(event) → 1. The upper half of the sizes decides, and failures count against it.

    Parameters
    ----------
    events, name
        {n: indicators}, with NaN for a replicate that failed; and the event in words.
    series
        Labelled events to draw, in place of these.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> tends_to_one({n: rng.random(200) > 1 / n for n in (10, 100, 1000)}, "a hit").verdict
    'supported'
    """
    if not isinstance(events, Mapping) or not events:
        raise InputError("give the event's indicators at one n or more, as {n: indicators}")
    by_size = {n: np.asarray(events[n], dtype=float).ravel() for n in sorted(events)}
    for n, x in by_size.items():
        if not len(x) or not np.isin(x[~np.isnan(x)], (0, 1)).all():
            raise InputError(f"at n = {n}, give indicators: each 0, 1, or NaN for a failure")
    upper = list(by_size)[len(by_size) // 2 :]
    late = np.concatenate([by_size[n] for n in upper])
    chance = Estimate.proportion(late == 1)
    verdict, finding = _judge(by_size, late, chance)
    summary = f"P({name}) is {chance} over n = {upper[0]:,} to {upper[-1]:,}{finding}."
    rows = [
        (f"{n:,}", str(len(x)), str(np.isnan(x).sum()), str(Estimate.proportion(x == 1)))
        for n, x in by_size.items()
    ]
    table = Table(["n", "replicates", "failed", f"P({name})"], rows, "Clopper–Pearson intervals.")
    plot = replace(probability_plot(series or {"": by_size}), y_label=f"P({name})")
    return Evidence(verdict, summary, {"probability": chance}, [Figure([plot]), table])


def _judge(by_size: Events, late: Array, chance: Estimate) -> tuple[Verdict, str]:
    *earlier, last = by_size.values()
    rising = any(_above(last, other) < 0.05 for other in earlier)
    falling = any(_above(other, last) < ALPHA for other in earlier)
    # Misses that are clearly there at the last n must at least be getting rarer.
    short = binom.cdf(np.sum(last == 1), len(last), 0.97) < ALPHA
    stuck = falling or (short and not (earlier and _above(last, earlier[-1]) < 0.05))
    if chance.low >= NEAR_ONE and not stuck:
        return Verdict.SUPPORTED, ""
    if not rising and max(by_size) >= 8 * min(by_size) and _far(late) and _far(last):
        return Verdict.REFUTED, ", and shows no sign of rising"
    return Verdict.INCONCLUSIVE, ": larger n or more replicates would decide"


def _above(first: Array, second: Array) -> float:
    """The p-value against the first chance being no higher than the second."""
    return fisher_exact(
        [[np.sum(x != 0), np.sum(x == 0)] for x in (first, second)], "greater"
    ).pvalue


def _far(events: Array) -> bool:
    return bool(binom.cdf(np.sum(events != 0), len(events), NEAR_ONE) < ALPHA)


def probability_plot(events: Mapping[str, Events]) -> Plot:
    """Each labelled event's probability against n."""
    layers: list[Layer] = []
    for colour, (label, by_size) in enumerate(events.items()):
        chances = [Estimate.proportion(np.asarray(x) == 1) for x in by_size.values()]
        apart = np.array(list(by_size)) * 1.06**colour
        layers.append(Estimate.points(apart, chances, label, colour))
    return Plot(layers, "sample size $n$", "probability", x_scale="log", y_limits=(-0.03, 1.03))
