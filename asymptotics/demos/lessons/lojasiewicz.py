"""The Łojasiewicz exponent is set by a curved valley that random points never find."""

from dataclasses import dataclass, replace

import numpy as np
import sympy

import asymptotics as asy
from asymptotics.demos import BLACK, Demo, Slide, formula
from asymptotics.reporting import Contours, Formula, Line, Plot

x, y = sympy.symbols("x y", real=True)
BROKEN = {
    "infinite": "f is not analytic at the origin, where it is flatter than any power",
    "not isolated": "the zero at the origin is not isolated",
    "negative": "f takes negative values",
}


@dataclass(frozen=True)
class Settings:
    f: str = "(y - x^2)^2 + x^6"


def experiment(s: Settings, seed: int) -> Slide:
    f = formula(s.f, x, y)
    if f.free_symbols != {x, y}:
        raise asy.InputError("f must depend on both x and y")
    found = asy.lojasiewicz_exponent(f, starts=6, seed=seed)
    broken = [BROKEN[found.finding]] if found.finding in BROKEN else []
    evidence = replace(found.evidence(), verdict=asy.Verdict.REFUTED) if broken else found
    grid = np.linspace(-0.7, 0.7, 140)
    with np.errstate(all="ignore"):
        heights = np.log10(np.clip(sympy.lambdify((x, y), f)(grid, grid[:, None]), 1e-6, 1e6))
    curve = np.array(found.curve.points).reshape(-1, 2)
    worst = Line(curve[:, 0], curve[:, 1], "worst curve", BLACK, "dashed")
    layers = Contours(grid, grid, heights, r"$\log_{10} f$"), worst
    plots = [
        Plot(layers, "$x$", "$y$", f"f = {s.f}"),
        found.envelope_plot("The lowest f at each d"),
    ]
    caption = f"Random points suggest the exponent {found.typical:.1f}. A search finds the valley."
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
