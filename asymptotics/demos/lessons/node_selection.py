"""The adaptive group Lasso finds the number of hidden nodes (Ho and Dinh)."""

from dataclasses import dataclass, replace

import numpy as np
import sympy
from scipy import stats

import asymptotics as asy
from asymptotics import n
from asymptotics.demos import Demo, Slide, limit, probability_plot, values

TRUTH = asy.TanhNetwork.from_nodes([(2, -1, 0.5, 1.5), (-1, 1.5, -0.5, -1.2)])
MODEL = asy.TanhModel(TRUTH, noise=stats.norm(0, 0.5))
HIDDEN = 5
CHANCE, DISTANCE = 0.15, 0.25  # the resolutions that a few dozen fits can reach


@dataclass(frozen=True)
class Settings:
    zeta: sympy.Expr = n ** sympy.Rational(-3, 8) / 20  # the penalty of the first step
    lam: sympy.Expr = 1 / (50 * sympy.log(n))  # and of the second
    sizes: tuple[int, ...] = (100, 1000, 4000)
    reps: int = 25

    def broken(self) -> list[str]:
        met = {
            "ζ does not tend to 0": limit(self.zeta) == 0,
            "ζ falls too fast": limit(self.zeta * sympy.sqrt(n) / sympy.log(n)) == sympy.oo,
            "λ does not tend to 0": limit(self.lam) == 0,
            "λ falls as fast as a power of n": limit(sympy.log(self.lam) / sympy.log(n)) >= 0,
        }
        return [failure for failure, holds in met.items() if not holds]


def experiment(s: Settings, seed: int) -> Slide:
    zeta, lam = values(s.zeta, s.sizes), values(s.lam, s.sizes)

    def trial(size: int, rng: np.random.Generator) -> dict[str, float]:
        (X, y), start = MODEL.sample(size, rng), int(rng.integers(2**31))
        first = asy.fit_group_lasso(X, y, HIDDEN, zeta[size], box=5, seed=start)
        second = asy.fit_adaptive_group_lasso(X, y, first.network, lam[size], gamma=2, box=5)
        distance = asy.distance_to_minimal(second.network, TRUTH)
        return {"distance": distance if first.converged and second.converged else np.nan} | {
            step: fit.network.live if first.converged and fit.converged else np.nan
            for step, fit in {"group Lasso": first, "adaptive step": second}.items()
        }

    study = asy.sweep(trial, s.sizes, s.reps, seed=seed)
    events = {
        step: {m: np.where(np.isnan(k), k, k == TRUTH.live) for m, k in study.samples(step).items()}
        for step in ("group Lasso", "adaptive step")
    }
    evidence = asy.tends_to_one(events["adaptive step"], "the true number of nodes", within=CHANCE)
    error = asy.compare_to_law(study.samples("distance"), 0, within=DISTANCE)
    finding = {
        "supported": f"vanishes, to within {DISTANCE:.0%} of its size at the first n",
        "refuted": "does not vanish, even as slowly as 1/log n",
    }.get(error.verdict, "may or may not vanish")
    chance = f"The true number of nodes has chance {evidence.numbers['probability']}."
    chance = chance if error.verdict == "refuted" else evidence.summary
    evidence = replace(
        evidence,
        verdict=asy.Verdict.of_all(evidence.verdict, error.verdict),
        summary=f"The error in the weights {finding}. {chance}",
    )
    title = f"Keeping exactly {TRUTH.live} nodes of {HIDDEN}"
    plot = replace(probability_plot(events), title=title)
    return Slide(evidence, [plot], f"Fits that did not converge: {len(study.failures)}.")


demo = Demo(
    title="Selecting the number of nodes",
    statement=[
        r"Fit too many tanh nodes $w_i$ with the penalty $\zeta \sum_i \|w_i\|$, to get "
        r"$\hat{w}_i$. Fit again with $\lambda \sum_i \|w_i\| / \|\hat{w}_i\|^2$. This fit is "
        "consistent, and with probability tending to 1 it keeps as many nodes as the truth needs."
    ],
    assumptions=[
        "ζ → 0 and ζ·√n / log n → ∞.",
        "λ → 0, slowly: more slowly than any power of n is enough.",
    ],
    settings=Settings(),
    experiment=experiment,
    failures={"node-selection-fixed-penalty": {"lam": "1", "reps": "10"}},
    largest_n=10**6,
)
