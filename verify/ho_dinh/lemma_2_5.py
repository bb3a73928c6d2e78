"""The group Lasso penalty is Lipschitz."""

from sympy import Expr, Rational, sqrt, symbols

import asymptotics as asy
from asymptotics.reporting import Formula

H, p, q, r = symbols("H p q r", positive=True)
c, S = symbols("c S", real=True)


def check(factor: Expr) -> asy.Evidence:
    """Is |L(α) − L(β)| at most factor·√H·d? The witnesses move each node from 0 to norm r."""
    witness = asy.counterexample(
        lambda H, r: (H * r, factor * sqrt(H) * sqrt(H * r**2)), H=[1, 2, 3], r=[1, 4]
    )
    steps = [
        asy.Step(
            "Two versions of a node have norms $p$, $q$, and their angle has cosine $c$. "
            "The norms differ by no more than the distance.",
            (p - q) ** 2, "<=", p**2 + q**2 - 2 * p * q * c,
            given=[c <= 1],
        ),
        asy.Step(
            r"Let $H$ such distances have sum $S$ and sum of squares $Q \ge S^2/H$. "
            "One more distance $r$ keeps that true.",
            (S + r) ** 2 / (H + 1), "<=", S**2 / H + r**2,
        ),
        asy.Step(r"So $S \le \sqrt{H Q}$, and $Q \le d^2$.", sqrt(H), "<=", factor * sqrt(H)),
    ]  # fmt: skip
    summary = "The penalty changes by at most √H times the distance, and no smaller constant works."
    return witness or asy.prove(steps, summary, trusted=["Induction on $H$; the law of cosines."])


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
