"""The Łojasiewicz exponent is set by a curved valley that random points never find."""

from dataclasses import dataclass

import numpy as np
import sympy

import asymptotics as asy
from asymptotics.demos import Demo, Slide
from asymptotics.demos.formulas import formula
from asymptotics.demos.pictures import BLACK
from asymptotics.inference.exponents import Finding
from asymptotics.reporting import Contours, Formula, Line, Plot

x, y = sympy.symbols("x y", real=True)
BROKEN = {
    Finding.INFINITE: "f is not analytic at the origin, where it is flatter than any power",
    Finding.NOT_ISOLATED: "the zero at the origin is not isolated",
    Finding.NEGATIVE: "f takes negative values",
}


@dataclass(frozen=True)
class Settings:
    f: str = "(y - x^2)^2 + x^6"


def experiment(s: Settings, seed: int) -> Slide:
    f = formula(s.f, x, y)
    if f.free_symbols != {x, y}:
        raise asy.InputError("f must depend on both x and y")
    found = asy.lojasiewicz_exponent(f, starts=6, seed=seed)
    undecided = asy.Verdict.REFUTED if found.finding in BROKEN else asy.Verdict.INCONCLUSIVE
    verdict = asy.Verdict.SUPPORTED if found.finding is Finding.FINITE else undecided
    evidence = asy.Evidence(verdict, found.summary, {"exponent": found.estimate}, found.describe())
    grid = np.linspace(-0.7, 0.7, 140)
    with np.errstate(all="ignore"):
        heights = np.log10(np.clip(sympy.lambdify((x, y), f)(grid, grid[:, None]), 1e-6, 1e6))
    floor = np.array(found.curve.points).reshape(-1, 2)
    worst = Line(floor[:, 0], floor[:, 1], "worst curve", BLACK, "dashed")
    layers = Contours(grid, grid, heights, r"$\log_{10} f$"), worst
    plots = [
        Plot(layers, "$x$", "$y$", f"f = {s.f}"),
        found.envelope_plot("The lowest f at each d"),
    ]
    caption = f"Random points suggest the exponent {found.typical:.1f}. A search finds the valley."
    broken = [BROKEN[found.finding]] if found.finding in BROKEN else []
    return Slide(evidence, plots, caption, broken=broken)


demo = Demo(
    title="The Łojasiewicz valley",
    statement=[
        r"For some $C > 0$ and finite $\nu$, at every small distance $d$ from the origin,",
        Formula(r"f(x, y) \ge C d^\nu."),
    ],
    assumptions=["f is analytic.", "f is zero at the origin, and positive elsewhere near it."],
    settings=Settings(),
    experiment=experiment,
    failures={"lojasiewicz-flat": {"f": "y^2 + exp(-1/x^2)"}},
)
