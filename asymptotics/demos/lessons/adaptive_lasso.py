"""The adaptive Lasso selects the true variables where the Lasso cannot."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import sympy

import asymptotics as asy
from asymptotics.demos import Demo, Slide, limit, probability_plot, values
from asymptotics.reporting import Formula

BETA = np.array([2.0, 3.0, 0.0])


@dataclass(frozen=True)
class Settings:
    gamma: float = 1.0  # 0 is the plain Lasso
    correlation: float = 0.6  # of x₃ with each of x₁ and x₂, which are orthogonal
    penalty: sympy.Expr = asy.n ** sympy.Rational(-1, 4)
    sizes: tuple[int, ...] = (10, 30, 100, 300, 1000, 10**4, 10**5, 10**6, 10**7)
    reps: int = 400

    def broken(self) -> list[str]:
        if not (abs(self.correlation) < 0.707 and 0 <= self.gamma <= 10):
            raise asy.InputError("the correlation must be within ±0.707, and gamma from 0 to 10")
        scaled = self.penalty * asy.n ** ((1 + sympy.Rational(str(self.gamma))) / 2)
        representable = self.gamma == 0 and abs(self.correlation) >= 0.5
        met = {
            "γ = 0 and the irrepresentable condition fails": not representable,
            "λ does not tend to 0": limit(self.penalty) == 0,
            "λ·n^((1 + γ)/2) does not tend to infinity": limit(scaled) == sympy.oo,
        }
        return [failure for failure, holds in met.items() if not holds]


def selects(least_squares: Any, gram: Any, penalty: float, gamma: float) -> Any:
    """Has the estimate the signs (+, +, 0)? The optimality conditions say, for each row."""
    limits, pull = penalty / abs(least_squares) ** gamma, least_squares @ gram
    kept = pull[:, :2] - limits[:, :2]
    return (kept > 0).all(axis=1) & (abs(pull[:, 2] - kept @ gram[:2, 2]) <= limits[:, 2])


def experiment(s: Settings, seed: int) -> Slide:
    r, penalty = s.correlation, values(s.penalty, s.sizes)
    gram = np.array([[1, 0, r], [0, 1, r], [r, r, 1]])
    powers = {"Lasso": 0.0, "adaptive Lasso": s.gamma or 1.0}

    def trial(n: int, rng: np.random.Generator, size: int) -> Any:
        """Both estimates depend on the data only through least squares, which is normal."""
        draws = rng.multivariate_normal(BETA, np.linalg.inv(gram) / n, size)
        return {name: selects(draws, gram, penalty[n], gamma) for name, gamma in powers.items()}

    study = asy.sweep(trial, s.sizes, s.reps, batch=s.reps, seed=seed)
    events = {name: study.samples(name) for name in powers}
    method = "adaptive Lasso" if s.gamma else "Lasso"
    evidence = asy.tends_to_one(events[method], f"the {method} selects the true model")
    title = f"Selecting the true variables (γ = {s.gamma:g}, correlation {r:g})"
    plot = replace(probability_plot(events), title=title)
    return Slide(evidence, [plot], f"The idle x₃ has correlation {r:g} with each true variable.")


demo = Demo(
    title="Lasso and adaptive Lasso selection",
    statement=[
        r"Let $Y = 2x_1 + 3x_2 + 0x_3 + \varepsilon$, and let $\tilde{b}$ be least squares. With "
        "probability tending to 1, the true signs and zeros are those of the minimiser of",
        Formula(r"\frac{1}{2n} \|Y - Xb\|^2 + \lambda \sum_j \frac{|b_j|}{|\tilde{b}_j|^\gamma}."),
    ],
    assumptions=[
        "γ > 0. The Lasso, γ = 0, needs the irrepresentable condition: here |correlation| < ½.",
        r"λ → 0 and $\lambda n^{(1 + \gamma)/2}$ → ∞.",
    ],
    settings=Settings(),
    experiment=experiment,
    failures={"lasso": {"gamma": "0"}},
    largest_n=10**12,
)
