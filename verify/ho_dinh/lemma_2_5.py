"""The group Lasso penalty is Lipschitz."""

from sympy import Expr, Rational, sqrt, symbols

import asymptotics as asy
from asymptotics.reporting import Formula

H = symbols("H", positive=True)
p, q, Q = symbols("p q Q", nonnegative=True)
c, D = symbols("c D", real=True)
APART = p**2 + q**2 - 2 * p * q * c


def check(factor: Expr) -> asy.Evidence:
    """Is |L(α) − L(β)| at most factor·√H·d? The witnesses move each node from 0 to norm r."""
    witness = asy.counterexample(
        lambda H, r: (H * r, factor * sqrt(H) * sqrt(H * r**2)), H=[1, 2, 3], r=[1, 4]
    )
    so_far = [D**2 <= H * Q]
    steps = [
        asy.Step(
            "Two versions of a node have norms $p$, $q$, and their angle has cosine $c$. "
            "The norms differ by no more than the distance.",
            (p - q) ** 2, "<=", APART,
        ),
        asy.Step(
            "Let $H$ nodes have penalties $D$ apart, at a squared distance $Q$. Add one more.",
            (D + p - q) ** 2 / (H + 1), "<=", D**2 / H + (p - q) ** 2,
        ),
        asy.Step("Use the bound for $H$ nodes.", D**2 / H, "<=", Q, given=so_far),
        asy.Step("Add these three.", (D + p - q) ** 2 / (H + 1), "<=", Q + APART, given=so_far),
    ]  # fmt: skip
    goal = [
        asy.Step("One node.", (p - q) ** 2, "<=", factor**2 * APART),
        asy.Step(
            "From $H$ nodes to $H + 1$.",
            (D + p - q) ** 2, "<=", factor**2 * (H + 1) * (Q + APART),
            given=so_far,
        ),
    ]  # fmt: skip
    summary = "The penalty changes by at most √H times the distance, and no smaller constant works."
    trusted = ["Induction on $H$; the law of cosines."]
    return witness or asy.prove(steps, summary, trusted, goal=goal, given=[c <= 1])


claim = asy.Claim(
    id="ho-dinh/lemma-2.5",
    title="Lemma 2.5: the penalty is Lipschitz",
    statement=[
        r"With $L(\alpha) = \sum_i \|w_i\|$, for any two networks of $H$ nodes,",
        Formula(r"|L(\alpha) - L(\beta)| \le \sqrt{H}\, d(\alpha, \beta)."),
    ],
    design="A search of exact points for a counterexample, then a proof for symbolic $H$.",
    experiment=lambda run: check(Rational(1)),
    control=asy.Control(r"The same with $0.99\sqrt{H}$.", lambda run: check(Rational(99, 100))),
    remarks=r"Our text of the paper has $\sqrt{H d}$, which fails at $H = 1$ and $d = 4$. "
    r"The proofs use $\sqrt{H}\, d$, so the slip is likely the transcription's.",
)
