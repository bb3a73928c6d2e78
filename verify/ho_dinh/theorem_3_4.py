"""The rate of convergence of the group Lasso."""

from sympy import Add

import asymptotics as asy
from asymptotics.inference.orders import decay_exponent, n
from asymptotics.reporting import Formula
from verify.ho_dinh.two_step_checks import check_rate
from verify.ho_dinh.two_steps import ASSUMPTIONS, DESIGN, FIXED

# The bound only weakens as ν grows or logs are added, so this power implies it for every ν ≥ 2.
STRONGEST = n ** -decay_exponent(Add(*DESIGN.bound(2)))


def experiment(run: asy.Run) -> asy.Evidence:
    beside = {
        r"bound, $\nu = 18$": n ** -decay_exponent(Add(*DESIGN.bound(18))),
        r"sharper: $\zeta_n$": DESIGN.zeta,
    }
    return check_rate(run, DESIGN, "group", STRONGEST, beside)


claim = asy.Claim(
    id="ho-dinh/theorem-3.4",
    title="Theorem 3.4: the rate of the group Lasso",
    statement=[
        r"For any $\delta > 0$ and large $n$, with probability at least $1 - \delta$, the distance "
        r"$d(\hat{\alpha}_n^{GL}, \bar{H}^*)$ to the truth is at most a constant times",
        Formula(
            r"B_n = \frac{\log n}{\zeta_n \sqrt{n}}"
            r" + \left(\frac{\log n}{\sqrt{n}} + \zeta_n^{\nu/(\nu - 1)}\right)^{1/\nu}."
        ),
    ],
    assumptions=[*ASSUMPTIONS, r"$\zeta_n \to 0$ and $\zeta_n \sqrt{n} / \log n \to \infty$."],
    rests_on=["ho-dinh/lemma-2.5", "ho-dinh/lemma-2.6", "ho-dinh/lemma-3.1", "ho-dinh/lemma-3.2"],
    design=[
        DESIGN.describe(),
        r"The exponent $\nu$ is unknown, so we test a stronger statement: the bound at $\nu = 2$, "
        r"without its logs. With three redundant nodes $\nu$ is in fact 18 or more.",
    ],
    experiment=experiment,
    control=asy.Control(
        rf"The same rate with $\zeta_n$ fixed at {FIXED.zeta}.",
        lambda run: check_rate(run, FIXED, "group", STRONGEST, {}),
    ),
)
