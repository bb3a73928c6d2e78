"""Lemma 2.3: "the linear expansion of a network leaves a remainder o(‖f − f₀‖²)"."""

from functools import partial

import numpy as np
from sympy import Expr, Integral, Limit, Matrix, Rational, S, lambdify, latex, sqrt, symbols

import asymptotics as asy
from asymptotics.reporting import Figure, Formula, Line, Plot, Table

h, p, q = symbols("h p q", positive=True)
x, a, s, delta, phi, step, rest = symbols("x a s delta phi I rho", real=True)
HALF, POINT = S.Half, Rational(3, 4)


def path(grow: Expr) -> tuple[Expr, Expr, Expr]:
    """‖f − f₀‖², ‖remainder‖² and the remainder at POINT, for f = (1 + grow)·φ(x − ½ + h)."""
    between = (1 + grow) * (x - HALF + h)  # f between the two kinks, where f₀ and its tangent are 0
    beyond = between - (x - HALF)
    remainder = (beyond - grow * (x - HALF) - h).expand()
    near = Integral(between**2, (x, HALF - h, HALF))
    squares = [near + Integral(part**2, (x, HALF, 1)) for part in (beyond, remainder)]
    return squares[0], squares[1], remainder.subs(x, POINT)


def steps() -> list[asy.Step]:
    tangents = [(S.One, 0), (x - HALF, HALF), (S.One, HALF)]  # each with where it starts
    gram = [[Integral(f * g, (x, max(u, v), 1)) for f, u in tangents] for g, v in tangents]
    return [
        asy.Step(
            r"Let a unit's argument move from $z$ by $\delta$ and its weight from $a$ by $s$. Put "
            r"$\phi(z + \delta) = \phi + I\delta + \rho$, with $I$ the indicator of $z \ge 0$. "
            "The unit leaves this remainder.",
            (a + s) * (phi + step * delta + rest) - a * phi - (s * phi + a * step * delta),
            "=", s * step * delta + (a + s) * rest,
        ),
        asy.Step(
            r"Now $\rho = 0$ unless the argument crosses 0, from $-p$ to $q$ or from $p$ to $-q$. "
            r"Then $\rho = q$ and $|\delta| = p + q$, so $|\rho| \le |\delta|$, on a set of $x$ "
            r"whose probability tends to 0. The remainder is thus $o(\|\Phi - \Phi^0\|)$ in $L^2$.",
            q, "<=", p + q,
        ),
        asy.Step(
            r"The derivatives are linearly independent, so $\|\Phi - \Phi^0\|$ is of the order of "
            r"$\|f - f_0\|_2$. In the example, their Gram determinant is positive.",
            Rational(1, 1000), "<=", Matrix(gram).det(),
        ),
    ]  # fmt: skip


def check(run: asy.Run, power: int) -> asy.Evidence:
    """Is the remainder o(‖f − f₀‖^power), both in L² and at a fixed x?"""
    integrals = (*path(S.Zero), *path(h))
    moved, left, _, both, _, pointwise = values = [part.doit().factor() for part in integrals]
    ratios = {
        (r"$\phi(x - 1/2 + h)$", "in $L^2$"): (sqrt(left), moved),
        (r"$(1 + h)\,\phi(x - 1/2 + h)$", f"at $x = {POINT}$"): (pointwise, both),
    }
    posed = [Limit(size / square ** Rational(power, 2), h, 0) for size, square in ratios.values()]
    limits = [each.doit() for each in posed]
    rows = [
        [*case, *(f"${latex(part)}$" for part in (*parts, value))]
        for (case, parts), value in zip(ratios.items(), limits, strict=True)
    ]
    ratio = r"$\|f - f_0\|_2" + ("$" if power == 1 else f"^{power}$")
    header = ["$f$", "read", "remainder", r"$\|f - f_0\|_2^2$", "limit of the ratio"]
    table = Table(header, rows, rf"The ratio of the remainder to {ratio}, as $h \to 0$.")
    numbers = {"limit_in_l2": str(limits[0]), "limit_at_a_point": str(limits[1])}
    if not any(limits) and power > 1:
        return asy.Evidence(asy.Verdict.INCONCLUSIVE, "No witness, and no proof.", numbers, [table])
    if not any(limits):
        summary = "With no spare unit, the remainder is o(‖f − f₀‖) in L²."
        trusted = ["Dominated convergence, and that units with distinct kinks are independent."]
        return asy.prove(steps(), summary, trusted).adding(table, **numbers)
    shifts = np.geomspace(1e-5, 0.1, 20)
    distance, remainder = (lambdify(h, sqrt(square))(shifts) for square in (moved, left))
    lines = [
        Line(distance, remainder, "remainder"),
        Line(distance, distance**power, ratio, 1, "dashed"),
    ]
    plot = Plot(lines, r"$\|f - f_0\|_2$", "", "Moving the kink", "log", "log")
    size, order = sqrt(left).as_coeff_exponent(h)
    summary = (
        f"Moving a kink by h leaves a remainder of norm {float(size):.3f}"
        f"·h^({order}), which is not o(h²), and the lemma also fails at a fixed x."
    )
    pairs = [*zip(integrals, values, strict=True), *zip(posed, limits, strict=True)]
    found = [asy.Step("Work this out.", a, "=", b) for a, b in pairs if a.has(Integral, Limit)]
    above = [asy.Step("The ratio does not tend to 0.", each, ">", 0) for each in posed]
    return asy.disprove(found, summary, goal=above).adding(table, Figure([plot]), **numbers)


claim = asy.Claim(
    id="rynkiewicz/lemma-2.3",
    title="Lemma 2.3: the linear expansion of a network",
    statement=[
        r"Near the true value $\Phi^0$ of the identifiable parameters,",
        Formula(
            r"f_\Phi(x) - f_0(x) = (\Phi - \Phi^0)^T f'_{\Phi^0}(x) + o(\|f_\Phi - f_0\|_2^2),"
        ),
        r"where the derivative of $\phi(z) = \max(0, z)$ is the indicator of $z \ge 0$.",
    ],
    rests_on=["rynkiewicz/uniqueness"],
    design=(
        r"Take $X$ uniform on [0, 1], $f_0 = \phi(x - 1/2)$ and one unit. The remainder may be "
        "read in $L^2$, as the use of the lemma needs, or at each fixed $x$, so there is a path "
        "for each reading. Integrals and limits are exact."
    ),
    experiment=partial(check, power=2),
    control=asy.Control(
        r"With no spare unit, $\|w_i\| = 1$, and inputs with a density and a finite variance, "
        r"the remainder is $o(\|f_\Phi - f_0\|_2)$ in $L^2$.",
        partial(check, power=1),
    ),
    survives=(
        r"The repaired order is enough to find the limits of $(f - f_0)/\|f - f_0\|_2$, "
        "so Theorem 2.4 stands with no spare unit, and with one whose kink keeps from the edges "
        "and the true kinks. The repair does not reach a true unit that is split in two. If the "
        r"halves bend at $1/2 \pm h$, the linear term is 0 and the remainder is all of $f - f_0$: "
        "this is the hat that breaks B-2."
    ),
    remarks=(
        "If the square is a misprint, the lemma is the repair when there is no spare unit, and "
        "still fails for a split unit."
    ),
)
