"""The delta method, and its failure at a zero derivative."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy
from scipy import stats

import asymptotics as asy
from asymptotics.demos import Demo, Slide
from asymptotics.demos.formulas import formula
from asymptotics.demos.pictures import claimed, histogram
from asymptotics.reporting import Formula, Line, Plot

x = sympy.Symbol("x", real=True)


@dataclass(frozen=True)
class Settings:
    g: str = "x^2"
    mean: float = 1.0
    sizes: tuple[int, ...] = (10, 100, 1000, 10_000)
    reps: int = 2500

    def leading_term(self) -> tuple[int, float]:
        """(k, c) with g(μ + h) − g(μ) ≈ c·hᵏ."""
        for k in range(1, 5):
            c = (formula(self.g, x).diff(x, k) / sympy.factorial(k)).subs(x, self.mean).evalf()
            if not (c.is_Number and c.is_finite):
                break
            if abs(c) > 1e-12:
                return k, float(c)
        raise asy.InputError(
            "g must be smooth at the mean, with a non-zero derivative of order ≤ 4"
        )

    def broken(self) -> list[str]:
        return ["the derivative g′(μ) is zero"] if self.leading_term()[0] > 1 else []


def experiment(s: Settings, seed: int) -> Slide:
    g, (k, c) = sympy.lambdify(x, formula(s.g, x)), s.leading_term()

    def scaled(z: Any, n: int) -> Any:
        """The error at X̄ = μ + z/√n. The first non-zero derivative sets the scale."""
        with np.errstate(all="ignore"):
            return (g(s.mean + z / np.sqrt(n)) - g(s.mean)) * n ** (k / 2) / c

    def root(n: int, rng: np.random.Generator, size: int) -> Any:
        return scaled(rng.normal(size=size), n)

    check = asy.check_limit(root, stats.norm(), s.sizes, s.reps, batch=500, seed=seed, name="Φ")
    z, ends = np.linspace(-4, 4, 161), enumerate([s.sizes[0], s.sizes[-1]])
    layers = [histogram(check.samples[n], z[::5], f"n = {n:,}", i) for i, n in ends]
    layers.append(claimed(stats.norm.pdf, z, "N(0, 1)"))
    if k == 1:  # the exact density, from evenly spaced quantiles of the mean
        even = scaled(stats.norm.ppf(np.linspace(0, 1, 50_001)[1:-1]), s.sizes[0])
        exact = np.histogram(even, z[::2])[0] / len(even) / (z[2] - z[0])
        layers.append(Line(z[1::2], exact, f"exact, n = {s.sizes[0]:,}", 0, "dotted"))
    if k == 2:
        layers.append(Line(z[82:], stats.chi2.pdf(z[82:], 1), r"$\chi^2_1$", 2, "dashdot"))
    scale = {1: r"\sqrt{n}", 2: "n"}.get(k, f"n^{{{k / 2:g}}}")
    label = rf"${scale}\,(g(\bar{{X}}_n) - g(\mu))$" + (f" / {c:.3g}" if c != 1 else "")
    caption = f"The first non-zero derivative has order {k}, and the error is scaled to match."
    return Slide(check, [Plot(layers, label, "density", "Is g of the mean normal?")], caption)


demo = Demo(
    title="The delta method",
    statement=[
        r"A smooth function of a mean is asymptotically normal. For $X_i \sim N(\mu, 1)$,",
        Formula(r"\sqrt{n}\,\frac{g(\bar{X}_n) - g(\mu)}{g'(\mu)} \to N(0, 1)."),
    ],
    assumptions=["g is differentiable at μ.", "The derivative g′(μ) is not zero."],
    settings=Settings(),
    experiment=experiment,
    failures={"delta-method-zero-derivative": {"mean": "0"}},
    largest_n=10**7,
)
