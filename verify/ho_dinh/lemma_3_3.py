"""The risk and the empirical risk are Lipschitz in the weights."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy import stats
from sympy import Expr, Integral, Limit, Symbol, exp, oo, pi, sqrt, symbols

import asymptotics as asy
from asymptotics.reporting import Figure, Formula

x, u, a = symbols("x u a", positive=True)
b = Symbol("b", nonnegative=True)
WITHIN = 0.03  # of the exponent: at these n, growth like log n has a slope above 0.1


def constant(inputs: Any, n: int, rng: np.random.Generator) -> float:
    X = inputs.rvs(size=n, random_state=rng)
    return asy.steepest_gradient(X, np.tanh(X) + rng.normal(0, 0.5, n), box=2)


def check(run: asy.Run, inputs: Any, density: Expr) -> asy.Evidence:
    """Refute the bound for R exactly if E|X| = ∞; otherwise test that Rₙ's constant is bounded."""
    sizes = 30 * 4 ** np.arange(run.pick(quick=5, full=7))
    study = run.sweep("gradient", partial(constant, inputs), sizes, run.pick(quick=40, full=200))
    rate = asy.fit_rate(
        study, theory="O(1)", within=WITHIN, statistic="median", name="Lipschitz constant of Rₙ"
    )
    simulated, tail = rate.evidence(), Integral(2 * x * density, (x, 1, 1 / u))
    steps = [
        asy.Step(
            r"Move the node $(u, 0, 1)$ from $u = 0$. With $a = |\tanh X|$ and $b = |\tanh uX|$, "
            "the loss falls by at least $ab$ on average over the noise.",
            a * b, "<=", a**2 - (a - b) ** 2,
            given=[a >= b],
        ),
        asy.Step(
            r"For $1 \le |X| \le 1/u$, $ab \ge u |X| \tanh^2 1$. So the fall in $R$, divided by "
            r"$u$, is at least $\tanh^2 1$ times an integral that has no bound.",
            Limit(tail, u, 0), "=", oo,
        ),
    ]  # fmt: skip
    unbounded = asy.disprove(
        steps, "E|X| is infinite, and R has an infinite slope at u = 0.", goal=steps
    )
    if unbounded.verdict is asy.Verdict.REFUTED:
        return unbounded.adding(*(part for part in simulated.details if isinstance(part, Figure)))
    bounded = f"stays bounded, to within {WITHIN} in the exponent up to n = {sizes[-1]:,}"
    finding = bounded if simulated.verdict.holds else "may not stay bounded"
    summary = f"The Lipschitz constant of Rₙ {finding}: its log-log slope in n is {rate.estimate}."
    return replace(simulated, summary=summary)


claim = asy.Claim(
    id="ho-dinh/lemma-3.3",
    title="Lemma 3.3: the risks are Lipschitz",
    statement=[
        r"There are $C_5$ and $C_6(\delta)$ such that, throughout the box,",
        Formula(
            r"|R(\alpha) - R(\beta)| \le C_5\, d(\alpha, \beta), \quad "
            r"|R_n(\alpha) - R_n(\beta)| \le C_6\, d(\alpha, \beta),"
        ),
        r"the second with probability at least $1 - \delta$.",
    ],
    assumptions=[r"$E\|X\| < \infty$. The paper leaves this unsaid; the control drops it."],
    design=r"$f^* = \tanh x$, normal inputs, one node and $W = 2$. The Lipschitz constant of "
    r"$R_n$ is the largest $\|\nabla R_n\|$, taken over a grid on the box. It must stay bounded as "
    "$n$ grows, and its limit is that of $R$.",
    experiment=lambda run: check(run, stats.norm(), exp(-(x**2) / 2) / sqrt(2 * pi)),
    control=asy.Control(
        "The same with Cauchy inputs.",
        lambda run: check(run, stats.cauchy(), 1 / (pi * (1 + x**2))),
    ),
)
