"""Merging K copies of a node lowers the group Lasso penalty by a definite amount."""

from dataclasses import replace

import numpy as np
from sympy import Expr, Lambda, Rational, lambdify, latex, sqrt, symbols

import asymptotics as asy
from asymptotics.reporting import Contours, Figure, Formula, Line, Plot

K, C = symbols("K C", positive=True)
x, s, a, b, c, d = symbols("x s a b c d", real=True)
A, B = sqrt(K**2 * x**2 + s**2), sqrt(x**2 + s**2)
BOX = [x**2 <= C**2, s**2 <= K**2 * C**2, K >= 1]
MOST = sqrt(2) * K * C + sqrt(K**2 + 1) * C
TRIANGLE = sqrt((a + c) ** 2 + (b + d) ** 2), "<=", sqrt(a**2 + b**2) + sqrt(c**2 + d**2)

PAPER = (K - 1) / (2 * sqrt(2) + sqrt(5))
SHARP = sqrt(2) * K - sqrt(K**2 + 1)


def saving(count: int, size: Expr, weight: Expr) -> Expr:
    """The left side, when every y is `weight` and x is `size`."""
    return count * sqrt(size**2 + weight**2) - sqrt(size**2 + (count * weight) ** 2)


def steps(constant: Expr) -> list[asy.Step]:
    return [
        asy.Step("Cauchy–Schwarz.", a * c + b * d, "<=", sqrt(a**2 + b**2) * sqrt(c**2 + d**2)),
        asy.Step(
            r"So the triangle inequality holds for the vectors $(x, y_k)$. With $s = \sum_k y_k$ "
            rf"the left side is at least $A - B$, where $A = {latex(A)}$ and $B = {latex(B)}$.",
            *TRIANGLE,
        ),
        asy.Step("$A$ is the larger.", B, "<=", A, given=[K >= 1]),
        asy.Step(r"Bound $A$ by $|x| \le C$, $|s| \le KC$.", A, "<=", sqrt(2) * K * C, given=BOX),
        asy.Step("Bound $B$ likewise.", B, "<=", sqrt(K**2 + 1) * C, given=BOX),
        asy.Step(
            "Multiply these bounds by $A - B$, and note that $A^2 - B^2 = (K^2 - 1) x^2$.",
            (K**2 - 1) * x**2 / MOST, "<=", A - B,
            given=BOX,
        ),
        asy.Step("Simplify the constant.", (K**2 - 1) * x**2 / MOST, "=", SHARP * x**2 / C),
        asy.Step("It is sharp: $x = y_k = C$ attains it.", saving(K, C, C) / C, "=", SHARP),
        asy.Step("The claimed constant is no larger.", constant, "<=", SHARP, given=[K >= 1]),
        asy.Step("Nor its multiple.", constant * x**2 / C, "<=", SHARP * x**2 / C, given=[K >= 1]),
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
        trusted=["Induction from two vectors to $K$."],
        goal=[
            asy.Step("Two vectors.", *TRIANGLE),
            asy.Step("The bound that they leave.", constant * x**2 / C, "<=", A - B, given=BOX),
        ],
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
