"""The delta method, and its failure at a zero derivative."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import sympy
from scipy import stats

import asymptotics as asy
from asymptotics.demos import Demo, Slide, claimed, formula, histogram, leading_term, parse
from asymptotics.reporting import Formula, Line, Plot

x = sympy.Symbol("x", real=True)


@dataclass(frozen=True)
class Settings:
    g: str = "x^2"
    mean: float = 1.0
    sizes: tuple[int, ...] = (10, 100, 1000, 10_000)
    reps: int = 2500

    def broken(self) -> list[str]:
        term = leading_term(formula(self.g, x), x, self.mean)
        if not term.differentiable:
            return ["g is not differentiable at μ"]
        return ["the derivative g′(μ) is zero"] if term.order > 1 else []


def experiment(s: Settings, seed: int) -> Slide:
    parsed, term = parse(s.g), leading_term(formula(s.g, x), x, s.mean)

    def g(values: Any) -> Any:
        return parsed.evaluate({"x": values})

    k, c, step = term.order, term.coefficient, s.sizes[-1] ** -0.5  # g changes by about c·hᵏ
    with np.errstate(all="ignore"):
        rounding = 1e3 * abs(np.spacing([s.mean, g(np.float64(s.mean))]))
    if not (step > rounding[0] and np.inf > abs(c) * step**k > rounding[1]):
        raise asy.InputError(
            "rounding would swamp the changes in g: try another mean, or smaller n"
        )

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
    if not s.broken():  # the exact density, from evenly spaced quantiles of the mean
        even = scaled(stats.norm.ppf(np.linspace(0, 1, 50_001)[1:-1]), s.sizes[0])
        exact = np.histogram(even, z[::2])[0] / len(even) / (z[2] - z[0])
        layers.append(Line(z[1::2], exact, f"exact, n = {s.sizes[0]:,}", 0, "dotted"))
    if k == 2 and term.even:
        layers.append(Line(z[82:], stats.chi2.pdf(z[82:], 1), r"$\chi^2_1$", 2, "dashdot"))
    scale = {1.0: r"\sqrt{n}", 2.0: "n"}.get(k, f"n^{{{k / 2:g}}}")
    label = rf"${scale}\,(g(\bar{{X}}_n) - g(\mu))$" + (f" / {c:.3g}" if c != 1 else "")
    caption = f"The change in g near μ has order {k:g}, and the error is scaled to match."
    evidence, title = check.evidence(), f"g(x) = {s.g}, at μ = {s.mean:g}"
    if any(np.isnan(sample).any() for sample in check.samples.values()):
        why = "In those that failed, the sample mean fell where g is not defined."
        evidence = replace(evidence, summary=f"{evidence.summary} {why}")
    return Slide(evidence, [Plot(layers, label, "density", title)], caption)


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
    smallest_n=1,
    largest_n=10**7,
)
