"""Kernel density estimation: bias against variance gives the rate n^(−2/5)."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import sympy
from scipy import stats

import asymptotics as asy
from asymptotics.demos import Demo, Slide, claimed, errors, limit, named, values
from asymptotics.reporting import Formula, Line, Plot

BEST = asy.n ** sympy.Rational(-1, 5)


@dataclass(frozen=True)
class Settings:
    law: Any = field(default_factory=stats.norm)
    x: float = 0.0
    bandwidth: sympy.Expr = BEST
    sizes: tuple[int, ...] = (10**4, 10**5, 10**6, 10**7, 10**8, 10**9, 10**10)
    reps: int = 300

    def broken(self) -> list[str]:
        if not hasattr(self.law.dist, "pdf") or not 0 < self.law.pdf(self.x) < np.inf:
            raise asy.InputError("the law must have a positive, finite density at x")
        f, steps = self.law.pdf, np.array([1e-3, 1e-4])
        h = steps * min(1 / f(self.x), np.ptp(self.law.interval(0.5)))
        coarse, fine = abs((f(self.x + h) + f(self.x - h)) / f(self.x) - 2) / steps**2
        ratio = limit(self.bandwidth / BEST)
        met = {
            "the density has no second derivative at x": fine <= 2 * coarse + 1e-4,
            "the bandwidth is not of order n^(−1/5)": ratio.is_finite and ratio != 0,
        }
        return [failure for failure, holds in met.items() if not holds]


def experiment(s: Settings, seed: int) -> Slide:
    h, truth = values(s.bandwidth, s.sizes), s.law.pdf(s.x)
    p = {n: s.law.cdf(s.x + h[n]) - s.law.cdf(s.x - h[n]) for n in s.sizes}

    def error(n: int, rng: np.random.Generator, size: int) -> Any:
        """The number of draws within h of x is binomial, so no sample need be drawn."""
        return {"error": abs(rng.binomial(n, p[n], size) / (2 * n * h[n]) - truth)}

    def exact(n: Any) -> float:
        bias, deviation = p[n] / (2 * h[n]) - truth, np.sqrt(p[n] * (1 - p[n]) / n) / (2 * h[n])
        return np.hypot(bias, deviation)

    study = asy.sweep(error, s.sizes, s.reps, batch=s.reps, seed=seed)
    rate = asy.fit_rate(study, theory="n^-2/5", statistic="rmse", seed=seed)
    grid = np.linspace(s.law.ppf(0.01), s.law.ppf(0.99), 201)
    rng, layers = np.random.default_rng(seed), []
    for colour, (n, width) in enumerate(values(s.bandwidth, [100, 10_000]).items()):
        near = abs(s.law.rvs((n, 1), random_state=rng) - grid) <= width
        layers.append(Line(grid, near.mean(axis=0) / (2 * width), f"n = {n:,}", colour))
    title = f"Estimating the density of {named(s.law)}"
    estimates = Plot([*layers, claimed(s.law.pdf, grid, "$f$")], "$x$", "density", title)
    top = 10 * max(map(exact, s.sizes))  # leaves room for the legend
    plots = [
        estimates,
        replace(errors(rate, f"The error at x = {s.x:g}", exact), y_limits=(None, top)),
    ]
    return Slide(rate, plots, "The squared bias is of order h⁴, and the variance of order 1/(nh).")


demo = Demo(
    title="Kernel density estimation",
    statement=[
        r"Let $\hat{f}(x)$ be the share of the draws within $h$ of $x$, divided by $2h$. Then",
        Formula(r"\sqrt{E\,(\hat{f}(x) - f(x))^2} \asymp n^{-2/5}."),
    ],
    assumptions=[
        "The density f is positive and twice differentiable at x.",
        "The bandwidth h is of order $n^{-1/5}$.",
    ],
    settings=Settings(),
    experiment=experiment,
    failures={"kde-kink": {"law": "laplace"}},
    largest_n=10**12,
)
