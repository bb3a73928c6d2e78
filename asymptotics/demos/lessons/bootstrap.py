"""The bootstrap works for a mean, and fails for the uniform maximum."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy
from scipy import stats

import asymptotics as asy
from asymptotics.demos import Demo, Slide, claimed, limit, tail, values
from asymptotics.reporting import Plot, Points

LIMITS = {"mean": stats.norm(), "maximum": stats.expon()}  # of the real error, for uniform draws


@dataclass(frozen=True)
class Settings:
    statistic: str = "mean"
    m: sympy.Expr = asy.n  # the size of a resample
    sizes: tuple[int, ...] = (50, 200, 800, 3200)
    reps: int = 2500

    def broken(self) -> list[str]:
        if self.statistic not in LIMITS:
            raise asy.InputError("the statistic must be mean or maximum")
        if limit(self.m) != sympy.oo:
            return ["the size m of a resample does not grow"]
        rough = self.statistic == "maximum" and limit(self.m / asy.n) != 0
        return ["the maximum is not a smooth function of a mean"] if rough else []


def experiment(s: Settings, seed: int) -> Slide:
    m = {n: int(np.ceil(value)) for n, value in values(s.m, s.sizes).items()}
    if any(m[n] > n for n in m):
        raise asy.InputError("m must be at most n")

    def root(n: int, rng: np.random.Generator, size: int) -> Any:
        """The scaled error of one resample of each of `size` samples."""
        sample = rng.random((size, n))
        again = np.take_along_axis(sample, rng.integers(n, size=(size, m[n])), axis=1)
        if s.statistic == "mean":
            return np.sqrt(12 * m[n]) * (again.mean(axis=1) - sample.mean(axis=1))
        return m[n] * (sample.max(axis=1) - again.max(axis=1))

    law, n, name = LIMITS[s.statistic], s.sizes[-1], "the real error's limit"
    check = asy.check_limit(root, law, s.sizes, s.reps, batch=250, seed=seed, name=name)
    t = np.linspace(-3, 3, 400) if s.statistic == "mean" else np.linspace(-0.5, 4, 400)
    layers: list[Any] = [
        tail(check.samples[n], t, f"bootstrap, n = {n:,}"),
        claimed(law.sf, t, name),
    ]
    caption = "Each replicate resamples a new sample, so this is the average bootstrap law."
    if s.statistic == "maximum":
        missed = (1 - 1 / n) ** m[n]
        layers.append(Points([0], [missed], f"exact: $(1 - 1/n)^m$ = {missed:.3f}", 1))
        caption += f" A resample contains the maximum with chance {1 - missed:.3f}."
    plot = Plot(layers, "$t$", "P(scaled error > $t$)", f"Bootstrapping the {s.statistic}")
    return Slide(check, [plot], caption)


demo = Demo(
    title="The bootstrap",
    statement=[
        "Resample $m$ of $n$ uniform draws, with replacement. The error of the resample's "
        "statistic about the sample's has the same limit law as the real error, once scaled."
    ],
    assumptions=[
        "The statistic is a smooth function of a mean, or else m/n → 0.",
        "m tends to infinity.",
    ],
    settings=Settings(),
    experiment=experiment,
    failures={"bootstrap-maximum": {"statistic": "maximum"}},
    largest_n=50_000,
)
