"""The witness that several claims share: hinges that shrink onto the edge of uniform inputs."""

import numpy as np
from sympy import Expr, Rational, Symbol, lambdify, sqrt

from asymptotics.reporting import Line, Plot

MARGIN = 0.1  # the repair keeps the kink this far from the edges
x = Symbol("x", real=True)


def unit(width: Expr) -> Expr:
    """The hinge (x − 1 + width)₊ scaled to norm 1 on [0, 1], where it is not 0."""
    return sqrt(3 / width**3) * (x - 1 + width)


def hinges_plot(title: str, hats: bool = False) -> Plot:
    """Ever narrower hinges of norm 1, or hats about ½ that are a hinge and its mirror image."""
    grid = np.linspace(0, 1, 1025)
    at, scale = (1 - abs(grid - 0.5), 0.5**0.5) if hats else (grid, 1)
    widths = [Rational(1, 4**k) for k in (1, 2, 3)]
    lines = [
        Line(grid, scale * lambdify(x, unit(h))(at).clip(0), f"h = {h}", colour)
        for colour, h in enumerate(widths)
    ]
    return Plot(lines, "x", "$d_h(x)$", title)
