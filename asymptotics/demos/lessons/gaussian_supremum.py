"""A spare ReLU unit over-fits by a Gaussian supremum (Rynkiewicz), or else like log log n."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy import stats

import asymptotics as asy
from asymptotics.demos import Demo, Slide, claimed, tail
from asymptotics.reporting import Formula, Line, Plot


@dataclass(frozen=True)
class Settings:
    margin: float = 0.1  # between the kink and the edges of the inputs
    sizes: tuple[int, ...] = (20, 100, 500, 2500)
    reps: int = 4000

    def broken(self) -> list[str]:
        if not (self.margin == 0 or 0.01 <= self.margin < 0.5):
            raise asy.InputError("the margin must be 0, or from 0.01 to below 0.5")
        return [] if self.margin else ["the kink can reach the edge of the inputs"]


def gain(n: int, rng: np.random.Generator, size: int, kinks: asy.Kinks) -> Any:
    """How much the best unit lowers the sum of squares of pure noise."""
    return asy.relu_gain((np.arange(n) + 0.5) / n, 0, rng.normal(size=(size, n)), kinks)


def experiment(s: Settings, seed: int) -> Slide:
    margin, n = s.margin or 0.1, s.sizes[-1]
    inside, name = asy.Kinks((margin, 1 - margin)), f"kink in [{margin:g}, {1 - margin:g}]"
    sweep = partial(asy.sweep, n=s.sizes, reps=s.reps, batch=250, seed=seed)
    kept, free = (
        asy.fit_growth(sweep(partial(gain, kinks=k)).samples()) for k in (inside, asy.Kinks())
    )
    law = asy.extra_unit_law(asy.ReluNetwork.from_kinks(), stats.uniform(), inside, points=40)
    limit = law.sample(40_000, np.random.default_rng(seed))
    if s.margin:
        evidence = asy.compare_to_law(kept.samples, limit, name="the limit").evidence()
    else:  # no law to compare with: does the mean grow, while the kept one does not?
        diverges = free.grows and kept.is_flat(free.slope.value)
        evidence = asy.Evidence(
            asy.Verdict.REFUTED if diverges else asy.Verdict.INCONCLUSIVE,
            f"The mean gain has slope {free.slope} against log log n, "
            f"but {kept.slope} with the {name}.",
        )
    u = np.linspace(0, 14, 141)
    shown, kinks = (kept, name) if s.margin else (free, "any kink")
    ends = {s.sizes[0]: 5 if s.margin else 4, n: 0 if s.margin else 1}  # with their colours
    tails = [
        *(tail(shown.samples[m], u, f"n = {m:,}", colour) for m, colour in ends.items()),
        claimed(lambda u: (limit[:, None] > u).mean(axis=0), u, r"$\chi^2_1 + \sup G^2$"),
        Line(u, stats.chi2.sf(u, 3), r"$\chi^2_3$, by counting", None, "dotted"),
    ]
    means = [kept.points(name), free.points("any kink", 1)]
    other = 1 if s.margin else 0  # is there only to compare with, and so in grey
    means[other] = replace(means[other], colour=None)
    ticks = [(float(kept.scale(m)), f"{m:,}") for m in s.sizes[:: len(s.sizes) // 4 + 1]]
    plots = [
        Plot(tails, "$u$", "P(gain > $u$)", f"The gain, with {kinks}"),
        Plot(means, "$n$, on a log log scale", "mean gain", "Does it settle?", x_ticks=ticks),
    ]
    caption = f"Exact least squares, for n from {s.sizes[0]:,} to {n:,}."
    return Slide(evidence, plots, caption, {"free_slope": free.slope, "kept_slope": kept.slope})


demo = Demo(
    title="Over-fitting and a Gaussian supremum",
    statement=[
        "Fit a constant and one ReLU unit to standard normal noise. The gain, or fall in the sum "
        "of squares, has a finite limit, where $G$ is a Gaussian process indexed by the kink $t$:",
        Formula(r"\mathrm{SSE}(0) - \mathrm{SSE}(\hat{f}) \to \chi^2_1 + \sup_t G(t)^2."),
    ],
    assumptions=["The inputs are evenly spaced on [0, 1].", "The kink stays away from the edges."],
    settings=Settings(),
    experiment=experiment,
    failures={"gaussian-supremum-free-kink": {"margin": "0"}},
    smallest_n=3,
    largest_n=50_000,
)
