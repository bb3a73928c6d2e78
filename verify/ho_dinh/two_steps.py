"""The simulation behind Theorems 3.4 to 3.7: group Lasso, then the adaptive step."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy import stats
from scipy.optimize import linear_sum_assignment
from sympy import Expr, Rational, S, Symbol, log, oo, sqrt

import asymptotics as asy
from asymptotics.inference.orders import Condition, n
from asymptotics.inference.terms import Term

NU = 1 + Symbol("p", positive=True)  # any Łojasiewicz exponent above 1
TRUTH = asy.TanhNetwork.from_nodes(
    [(2, -1, 0.5, 1.5), (-1, 1.5, -0.5, -1.2), (0.8, 1.6, 1, 1)], 0.3
)
INPUTS, NOISE = stats.norm(0, 1), stats.norm(0, 0.5)
ASSUMPTIONS = [
    r"$Y = f_{\alpha^*}(X) + \epsilon$ with normal noise, and $f_{\alpha^*}$ is a minimal network.",
    r"$H^* \le H$, and $\alpha^*$ lies in the box $\|\alpha\|_\infty \le W$.",
    "Each estimator is the global minimiser of its objective over the box.",
]
SCHEDULE = (
    r"$\zeta_n \to 0$, $\zeta_n \sqrt{n} / \log n \to \infty$, $\lambda_n \to 0$ and "
    r"$\lambda_n^{1/\gamma} / B_n \to \infty$, where $B_n$ is the bound of Theorem 3.4."
)


@dataclass(frozen=True)
class Design:
    """The true network, the network that is fitted, and the penalties as formulas in n."""

    truth: asy.TanhNetwork = TRUTH
    noise: Any = NOISE
    inputs: Any = INPUTS
    hidden: int = 6
    box: float = 5.0
    zeta: Expr = n ** Rational(-3, 8) / 20
    lam: Expr = 1 / (50 * log(n))
    gamma: float = 2.0

    def bound(self, nu: Expr) -> tuple[Expr, ...]:
        """The terms of Theorem 3.4's bound, without their constants."""
        noise = log(n) / sqrt(n)
        return noise / self.zeta, noise ** (1 / S(nu)), self.zeta ** (1 / S(nu - 1))

    def conditions(self) -> list[Condition]:
        root = self.lam ** (1 / Rational(str(self.gamma)))
        return [
            Condition(r"\zeta_n \to 0", (self.zeta,), 0),
            Condition(r"\zeta_n \sqrt{n} / \log n \to \infty", (self.zeta * sqrt(n) / log(n),), oo),
            Condition(r"\lambda_n \to 0", (self.lam,), 0),
            Condition(
                r"\lambda_n^{1/\gamma} / B_n \to \infty \text{ for every } \nu > 1",
                tuple(root / term for term in self.bound(NU)),
                oo,
            ),
        ]

    def broken(self) -> list[str]:
        model = asy.TanhModel(self.truth, self.noise, self.inputs).broken(self.hidden, self.box)
        names = ("ζₙ → 0", "ζₙ√n/log n → ∞", "λₙ → 0", "λₙ^(1/γ)/Bₙ → ∞ for every ν")
        pairs = zip(names, self.conditions(), strict=False)
        return model + [f"{name} fails" for name, condition in pairs if not condition.holds]

    def describe(self) -> str:
        return (
            f"The truth has $H^* = {self.truth.live}$ nodes and {self.truth.inputs} inputs; the "
            f"noise has standard deviation {self.noise.std():g}. We fit $H = {self.hidden}$ nodes "
            rf"in the box $W = {self.box:g}$ with $\zeta_n = {inline(self.zeta)}$, "
            rf"$\lambda_n = {inline(self.lam)}$ and $\gamma = {self.gamma:g}$. "
            "The search never sees the truth. Theorems 3.4 to 3.7 and the conjecture share "
            "these fits."
        )


class GroupDesign(Design):
    """For claims about the first step, which ask nothing of λ."""

    def conditions(self) -> list[Condition]:
        return super().conditions()[:2]


def inline(sequence: Expr) -> str:
    return Term.from_sympy(sequence).latex()


DESIGN, GROUP_DESIGN = Design(), GroupDesign()
OTHERS = {  # the full profile tries these too
    "1 uniform input, H* = 1, H = 4": Design(
        asy.TanhNetwork.from_nodes([(2, 0.5, 1)]), inputs=stats.uniform(-2, 4), hidden=4
    ),
    "4 normal inputs, H* = 4, H = 8": Design(
        asy.TanhNetwork.from_nodes(
            np.c_[1.5 * np.eye(4) + 0.2, [0.5, 0, -0.5, 1], [1, -1, 1.5, -1.5]]
        ),
        hidden=8,
    ),
}
FIXED = replace(DESIGN, zeta=S(1) / 10, lam=S(1))
VANISHING = replace(DESIGN, zeta=1 / (20 * n), lam=n**-2)
PRACTICAL = 1 / (10 * sqrt(n))  # a λ too small for the theorems, as people use in practice


def trial(design: Design, size: int, rng: np.random.Generator) -> dict[str, float]:
    """Fit both steps to one sample. A start at the truth serves only to audit the search."""
    X, y = asy.TanhModel(design.truth, design.noise, design.inputs).sample(size, rng)
    zeta, lam, small = (float(f.subs(n, size)) for f in (design.zeta, design.lam, PRACTICAL))
    seed, truth = int(rng.integers(2**31)), design.truth.padded(design.hidden)
    group = partial(asy.fit_group_lasso, X, y, design.hidden, zeta, box=design.box, seed=seed)
    first = group()
    adaptive = partial(
        asy.fit_adaptive_group_lasso,
        X,
        y,
        first.network,
        gamma=design.gamma,
        box=design.box,
        seed=seed,
    )
    _, slots = linear_sum_assignment(np.abs(first.network.nodes @ truth.nodes.T), maximize=True)
    aligned = asy.TanhNetwork.from_nodes(truth.nodes[slots], truth.b2)
    fits = {
        "group": (first, group(start=truth, search=False)),
        "adaptive": (adaptive(lam), adaptive(lam, start=aligned, search=False)),
        "practical": (adaptive(small), adaptive(small, start=aligned, search=False)),
    }
    return {
        f"{step} {name}": value
        for step, (fit, oracle) in fits.items()
        for name, value in {
            "distance": asy.distance_to_minimal(fit.network, design.truth),
            "at most": fit.network.live <= design.truth.live,
            "exact": fit.network.live == design.truth.live and asy.is_minimal(fit.network),
            "converged": fit.converged,
            "matched": fit.objective <= oracle.objective + 1e-6,
        }.items()
    }


def study(run: asy.Run, design: Design) -> asy.Study:
    """The fits for a design, made once for all the claims."""
    return run.shared(simulate, Design(**vars(design)))


def simulate(run: asy.Run, design: Design) -> asy.Study:
    """The controls fail so plainly that they need fewer fits."""
    sizes = run.pick(quick=250 * 3 ** np.arange(7), full=250 * 3 ** np.arange(8))
    reps = run.pick(quick=21, full=60 if design == DESIGN else 30)
    if design in (FIXED, VANISHING):
        sizes, reps = sizes[sizes < (2e5 if design == FIXED else 3e3)], max(reps // 3, 8)
    return run.sweep("two steps", partial(trial, design), sizes, reps)
