"""Wilks's theorem, and its failure on a boundary."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special, stats

import asymptotics as asy
from asymptotics.demos import Demo, Slide, claimed, tail
from asymptotics.reporting import Formula, Line, Plot


@dataclass(frozen=True)
class Settings:
    boundary: bool = False  # whether the model allows only means of 1 or more
    sizes: tuple[int, ...] = (5, 50, 500, 5000)
    reps: int = 2500

    def broken(self) -> list[str]:
        return ["the true parameter lies on the boundary of the model"] if self.boundary else []


def exact_tail(t: Any, n: int, boundary: bool) -> Any:
    """P(2 log Λ > t). Lambert's W gives the two sample means at which the statistic is t."""
    low, high = (-special.lambertw(-np.exp(-1 - t / (2 * n)), branch).real for branch in (0, -1))
    return stats.gamma.sf(n * high, n) + (0 if boundary else stats.gamma.cdf(n * low, n))


def experiment(s: Settings, seed: int) -> Slide:
    def ratio(n: int, rng: np.random.Generator, size: int) -> Any:
        mean = rng.gamma(n, 1 / n, size)
        best = np.maximum(mean, 1) if s.boundary else mean
        return 2 * n * (mean - mean / best - np.log(best))

    law = stats.chi2(1)
    check = asy.check_limit(ratio, law, s.sizes, s.reps, batch=500, seed=seed, name="χ²₁")
    t, n = np.linspace(0.03, 2.3, 100) ** 2, s.sizes[1]
    layers = [
        tail(check.samples[n], t, f"simulated, n = {n:,}"),
        Line(t, exact_tail(t, n, s.boundary), f"exact, n = {n:,}", 1, "dotted"),
        claimed(law.sf, t, r"$\chi^2_1$"),
    ]
    caption = f"At n = {s.sizes[-1]:,} the nominal 5% test has size {check.true_size[-1]}."
    if s.boundary:
        layers.append(Line(t, law.sf(t) / 2, r"half 0, half $\chi^2_1$", 2, "dashdot"))
        caption += " Half of the estimates stick to the boundary, where the statistic is 0."
    title = f"Testing the mean 1 against {'larger means' if s.boundary else 'all others'}"
    plot = Plot(layers, "$t$", r"P($2 \log \Lambda > t$)", title)
    return Slide(check, [plot], caption)


demo = Demo(
    title="Wilks's theorem",
    statement=[
        r"Test whether exponential draws have mean 1, by the likelihood ratio $\Lambda$. If so,",
        Formula(r"2 \log \Lambda \to \chi^2_1."),
    ],
    assumptions=[
        "The model is smooth and identifiable.",
        "The true parameter lies in the interior of the model.",
    ],
    settings=Settings(),
    experiment=experiment,
    failures={"wilks-boundary": {"boundary": "true"}},
    smallest_n=1,
    largest_n=10**8,
)
