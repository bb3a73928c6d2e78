"""Assumption B-1: along any path out of f₀ the risk is σ² + u², smooth network or not."""

from functools import partial

from sympy import Expr, Rational, S, expand, integrate, symbols

import asymptotics as asy
from asymptotics.reporting import Formula
from asymptotics_papers.rynkiewicz.hinges import unit, x

u, sigma = symbols("u sigma", positive=True)
d, e = symbols("d epsilon", real=True)


def excess(mean: Expr, width: Expr, u: Expr) -> Expr:
    """R(u) − R(0) for X uniform on [0, 1], E(ε|X) = mean and a hinge of norm u and this width."""
    change = u * unit(width)
    return integrate(expand(change**2 - 2 * mean * change), (x, 1 - width, 1))


def steps(mean: Expr) -> list[asy.Step]:
    square = (e - u * d) ** 2
    given_x = square.expand().subs(e**2, sigma**2).subs(e, mean)
    risk = given_x.subs(d**2, 1)
    return [
        asy.Step(
            r"Write $f_u - f_0 = u\,d$, where $d$ has norm 1 and may change with $u$.",
            square, "=", e**2 - 2 * u * d * e + u**2 * d**2,
        ),
        asy.Step(
            r"Take the mean given $X$, which sends $\varepsilon$ to 0 and $\varepsilon^2$ to "
            r"$\sigma^2$. Then average over $X$, which sends $d^2$ to 1.",
            risk, "=", sigma**2 + u**2,
        ),
        asy.Step("So the second derivative in $u$ is positive.", risk.diff(u, 2), "=", 2),
    ]  # fmt: skip


def check(run: asy.Run, mean: Expr) -> asy.Evidence:
    """Is the risk σ² + u² when the noise has this mean given X?"""
    witness = asy.counterexample(
        lambda width, u: (abs(excess(mean, S(width), S(u)) - u**2), 0),
        width=[1, S.Half, Rational(1, 100)],
        u=[1, Rational(1, 10)],
    )
    return witness or asy.prove(
        steps(mean),
        "Along any path the risk is exactly σ² + u², so B-1 needs no smoothness of the network.",
        trusted=["Expectation is linear, and may be taken given $X$ first."],
    )


claim = asy.Claim(
    id="rynkiewicz/assumption-b1",
    title="Assumption B-1 holds for ReLU networks",
    statement=[
        r"Index a path out of $f_0$ by $u = \|f_u - f_0\|_2$. The risk has a second-order Taylor "
        "expansion at $u = 0$, with a positive second derivative. In fact",
        Formula(r"E\,(Y - f_u(X))^2 = \sigma^2 + u^2."),
    ],
    assumptions=[
        r"$Y = f_0(X) + \varepsilon$, with noise of mean 0 and variance $\sigma^2$ given $X$."
    ],
    design=(
        "Exact integration along hinges of several widths, for $X$ uniform on [0, 1], in search "
        "of a departure from the formula. Then a proof in sympy for any path and any input law."
    ),
    experiment=partial(check, mean=S.Zero),
    control=asy.Control(
        r"The same formula for noise that has mean 0 only overall: $E(\varepsilon|X) = X - 1/2$.",
        partial(check, mean=x - S.Half),
    ),
)
