"""The central limit theorem, with the Berry–Esseen bound."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy import stats

import asymptotics as asy
from asymptotics.demos import (
    Demo,
    Slide,
    centre,
    claimed,
    has_variance,
    histogram,
    named,
    third_absolute_moment,
)
from asymptotics.reporting import Formula, Line, Plot


@dataclass(frozen=True)
class Settings:
    law: Any = field(default_factory=stats.expon)
    sizes: tuple[int, ...] = (2, 8, 32, 128, 512)
    reps: int = 2500

    def broken(self) -> list[str]:
        return [] if has_variance(self.law) else ["the law has no finite variance"]


def experiment(s: Settings, seed: int) -> Slide:
    mu, broken = centre(s.law), s.broken()

    def root(n: int, rng: np.random.Generator, size: int) -> Any:
        return np.sqrt(n) * (s.law.rvs((size, n), random_state=rng).mean(axis=1) - mu)

    roots = asy.sweep(root, s.sizes, s.reps, batch=500, seed=seed).samples()
    # With no variance, try the σ that fits the quartiles at the first n.
    first = roots[s.sizes[0]]
    sigma = (stats.iqr(first, scale="normal") or first.std()) if broken else s.law.std()
    if not sigma > 0:
        raise asy.InputError("the law has no spread to standardise by")
    check = asy.compare_to_law({n: t / sigma for n, t in roots.items()}, stats.norm(), name="Φ")
    evidence = check.evidence()
    distances = replace(check.distance_plot(), title="The distance to Φ")
    lines, sizes, z = [], np.array(s.sizes), np.linspace(-5, 5, 401)
    if np.isfinite(rho := third_absolute_moment(s.law)):
        bound = 0.4748 * rho / np.sqrt(sizes)
        lines.append(Line(sizes, bound, "Berry–Esseen bound", 2, "dashed"))
        if any(gap.distance - gap.floor() > b for gap, b in zip(check.gaps, bound, strict=True)):
            summary = "The distance to Φ exceeds the Berry–Esseen bound."
            evidence = replace(evidence, verdict=asy.Verdict.REFUTED, summary=summary)
    if s.law.dist.name in ("expon", "gamma", "chi2"):  # their sums are gamma, or Pearson III
        laws = stats.pearson3.cdf(z[:, None], s.law.stats("s") / np.sqrt(sizes))
        exact = abs(laws.T - stats.norm.cdf(z)).max(axis=1)
        lines.append(Line(sizes, exact, "exact distance", 1, "dotted"))
    if lines:  # on log scales a rate of 1/√n is straight
        layers = [*distances.layers, *lines]
        distances = replace(distances, layers=layers, y_scale="log", y_limits=(2e-3, 30))
    ends = enumerate([s.sizes[0], s.sizes[-1]])
    shapes = [histogram(check.samples[n], z[::12], f"n = {n:,}", i) for i, n in ends]
    normal = claimed(stats.norm.pdf, z, "N(0, 1)")
    label, title = r"$\sqrt{n}\,(\bar{X}_n - \mu)/\sigma$", f"Means of draws from {named(s.law)}"
    plots = [Plot([*shapes, normal], label, "density", title), distances]
    fitted = " There is no σ, so we use the one that fits the first n." if broken else ""
    return Slide(evidence, plots, f"The standardised mean of n draws.{fitted}")


demo = Demo(
    title="The central limit theorem",
    statement=[
        r"For some μ and σ, the law $F_n$ of $\sqrt{n}(\bar{X}_n - \mu)/\sigma$ tends "
        r"to the standard normal law Φ. If $\rho = E|X - \mu|^3$ is finite, then (Berry–Esseen)",
        Formula(r"\sup_x |F_n(x) - \Phi(x)| \le \frac{0.4748\,\rho}{\sigma^3 \sqrt{n}}."),
    ],
    assumptions=["The draws are independent, from one law.", "That law has a finite variance."],
    settings=Settings(),
    experiment=experiment,
    failures={"clt-heavy-tails": {"law": "t(1.5)"}},
    smallest_n=1,
    largest_n=50_000,
)
