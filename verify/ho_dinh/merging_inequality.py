"""Merging K copies of a node lowers the group Lasso penalty by a definite amount."""

from dataclasses import replace

import numpy as np
from sympy import Expr, Lambda, Rational, lambdify, latex, sqrt, symbols

import asymptotics as asy
from asymptotics.reporting import Contours, Figure, Formula, Line, Plot

K, C = symbols("K C", positive=True)
x, s, a, b, c, d = symbols("x s a b c d", real=True)
A, B = sqrt(K**2 * x**2 + s**2), sqrt(x**2 + s**2)
BOX = [x**2 <= C**2, s**2 <= K**2 * C**2]

PAPER = (K - 1) / (2 * sqrt(2) + sqrt(5))
SHARP = sqrt(2) * K - sqrt(K**2 + 1)


def saving(count: int, size: Expr, weight: Expr) -> Expr:
    """The left side, when every y is `weight` and x is `size`."""
    return count * sqrt(size**2 + weight**2) - sqrt(size**2 + (count * weight) ** 2)


def steps(constant: Expr) -> list[asy.Step]:
    return [
        asy.Step(
            r"Cauchy–Schwarz gives the triangle inequality for the vectors $(x, y_k)$. So with "
            r"$s = \sum_k y_k$ the left side is at least $A - B$, where "
            rf"$A = {latex(A)}$ and $B = {latex(B)}$.",
            (a * c + b * d) ** 2, "<=", (a**2 + b**2) * (c**2 + d**2),
        ),
        asy.Step("Multiply $A - B$ by $A + B$.", (A - B) * (A + B), "=", (K**2 - 1) * x**2),
        asy.Step(
            r"Bound $A^2$ by $|x| \le C$, $|s| \le KC$.", A**2, "<=", 2 * K**2 * C**2, given=BOX
        ),
        asy.Step("Bound $B^2$ likewise.", B**2, "<=", (K**2 + 1) * C**2, given=BOX),
        asy.Step(
            "Divide: $A - B$ is at least $x^2/C$ times this constant.",
            (K**2 - 1) / (sqrt(2) * K + sqrt(K**2 + 1)), "=", SHARP,
        ),
        asy.Step("It is sharp: $x = y_k = C$ attains it.", saving(K, C, C) / C, "=", SHARP),
        asy.Step(r"The claimed constant is no larger.", constant, "<=", SHARP, given=[K >= 1]),
    ]  # fmt: skip


def check(constant: Expr) -> asy.Evidence:
    """Is the saving at least constant·x²/C? Look for a witness, and failing that for a proof."""
    grid, at_count = [Rational(k, 2) for k in (2, 1, 0, -2)], Lambda(K, constant)
    witness = asy.counterexample(
        lambda K, C, x, y: (at_count(K) * x**2 / C, saving(K, x, y)),
        K=range(1, 5), C=[1], x=grid, y=grid,
    )  # fmt: skip
    ratio = float((SHARP / constant).subs(K, 2))
    return witness or asy.prove(
        steps(constant),
        f"It holds for every K, with room to spare: the sharp constant, √2·K − √(K² + 1), "
        f"is {ratio:.1f} times the paper's at K = 2.",
        trusted=["Induction from two vectors to $K$, and that square roots preserve order."],
    )


def slack() -> Figure:
    counts, y = np.arange(1, 11), np.linspace(-1, 1, 41)
    constants = [
        Line(counts, lambdify(K, SHARP)(counts), r"sharp: $\sqrt{2}K - \sqrt{K^2 + 1}$"),
        Line(counts, lambdify(K, PAPER)(counts), "the paper's", 1, "dashed"),
    ]
    left = np.hypot(1, y) + np.hypot(1, y[:, None]) - np.hypot(1, y + y[:, None])
    ratio = Contours(y, y, left / float(PAPER.subs(K, 2)), "left side / right side")
    return Figure(
        [Plot(constants, "nodes merged, $K$", "constant"), Plot([ratio], "$y_1$", "$y_2$")],
        "The constants, and the slack at $K = 2$ and $x = C = 1$, least at $y_1 = y_2 = \\pm 1$.",
    )


def experiment(run: asy.Run) -> asy.Evidence:
    evidence = check(PAPER).adding(sharp_constant=str(SHARP))
    return replace(evidence, details=[slack(), *evidence.details])


claim = asy.Claim(
    id="ho-dinh/merging-inequality",
    title="Lemma 2.6: the merging-node inequality",
    statement=[
        r"For every $K \ge 1$ and all $|x|, |y_1|, \ldots, |y_K| \le C$,",
        Formula(
            r"\sum_{k=1}^{K} \sqrt{x^2 + y_k^2} - \sqrt{x^2 + \left(\sum_{k=1}^{K} y_k\right)^2}"
            r" \ge \frac{(K - 1) x^2}{(2\sqrt{2} + \sqrt{5}) C}."
        ),
    ],
    assumptions=["$C > 0$."],
    design="A search of exact points for a counterexample, then a proof in sympy for symbolic $K$.",
    experiment=experiment,
    control=asy.Control(
        "The same inequality with a constant 1% above the sharp one.",
        lambda run: check(Rational(101, 100) * SHARP),
    ),
)
