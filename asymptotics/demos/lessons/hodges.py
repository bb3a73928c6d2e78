"""Hodges's estimator beats the mean at one point, and pays for it nearby."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import sympy
from scipy import stats

import asymptotics as asy
from asymptotics.demos import Demo, Slide, claimed, limit, values, whole
from asymptotics.reporting import Line, Plot, Points


@dataclass(frozen=True)
class Settings:
    theta: sympy.Expr = sympy.S.Zero
    threshold: sympy.Expr = asy.n ** sympy.Rational(-1, 4)
    n: int = 100  # of the figure
    sizes: tuple[int, ...] = (100, 1000, 10**4, 10**5)
    reps: int = 2000

    def broken(self) -> list[str]:
        wide = limit(self.threshold * sympy.sqrt(asy.n)) == sympy.oo
        met = {
            "θ moves with n": not self.theta.free_symbols,
            "the threshold does not tend to 0": limit(self.threshold) == 0,
            "√n times the threshold does not tend to infinity": wide,
        }
        return [failure for failure, holds in met.items() if not holds]


def risk(theta: Any, n: int, threshold: float) -> Any:
    """n·MSE exactly. The estimate is 0 when Z = √n(X̄ − θ) lies between a and b."""
    a, b = np.sqrt(n) * (-threshold - theta), np.sqrt(n) * (threshold - theta)
    zero = stats.norm.cdf(b) - stats.norm.cdf(a)
    return 1 + (n * theta**2 - 1) * zero + b * stats.norm.pdf(b) - a * stats.norm.pdf(a)


def experiment(s: Settings, seed: int) -> Slide:
    whole("n", s.n, 1, 10**9)
    theta, cut = values(s.theta, s.sizes, positive=False), values(s.threshold, [*s.sizes, s.n])

    def root(n: int, rng: np.random.Generator, size: int, at: float | None = None) -> Any:
        truth = theta[n] if at is None else at
        mean = rng.normal(truth, n**-0.5, size)
        return np.sqrt(n) * (mean * (abs(mean) > cut[n]) - truth)

    law, name = (0, "the point 0") if s.theta == 0 else (stats.norm(), "N(0, 1)")
    check = asy.check_limit(root, law, s.sizes, s.reps, batch=500, seed=seed, name=name)
    grid = np.linspace(-1, 1, 1001) * (cut[s.n] + 5 / np.sqrt(s.n))
    exact, spots, rng = risk(grid, s.n, cut[s.n]), grid[::50], np.random.default_rng(seed)
    means = [asy.Estimate.mean(root(s.n, rng, s.reps, at) ** 2) for at in spots]
    layers: list[Any] = [
        Line(grid, exact, "Hodges, exact", 1),
        replace(asy.Estimate.points(spots, means, "simulated"), joined=False),
        claimed(np.ones_like, grid, "the mean"),
    ]
    title, top = f"The price of superefficiency (n = {s.n:,})", 1.55 * exact.max()
    plots = [Plot(layers, r"$\theta$", "n · MSE", title, y_limits=(0, top))]
    if s.theta != 0:
        along = Points(s.sizes, [risk(theta[n], n, cut[n]) for n in s.sizes], "", 1, joined=True)
        title = f"Exactly, at θ = {s.theta}".replace("**", "^")
        plots.append(Plot([along], "$n$", "n · MSE", title, "log", y_limits=(0, None)))
    caption = f"Exactly, n·MSE is {exact[500]:.2g} at zero and {exact.max():.3g} at worst."
    return Slide(check, plots, caption, {"risk_at_zero": exact[500], "worst_risk": exact.max()})


demo = Demo(
    title="Hodges's estimator",
    statement=[
        r"For $X_i \sim N(\theta, 1)$, let $\hat{\theta}$ be the mean, or 0 if the mean is within "
        r"a threshold of 0. Then $\sqrt{n}(\hat{\theta} - \theta)$ tends to 0 if $\theta = 0$, and "
        "otherwise to $N(0, 1)$: never worse than the mean, and better at one point."
    ],
    assumptions=[
        "θ is fixed as n grows: the convergence is not uniform.",
        "The threshold tends to 0, and √n times it tends to infinity.",
    ],
    settings=Settings(),
    experiment=experiment,
    failures={"hodges-moving-parameter": {"theta": "n^-1/4"}},
    smallest_n=1,
    largest_n=10**12,
)
