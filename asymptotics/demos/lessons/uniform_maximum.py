"""The maximum of uniform draws finds the endpoint at the rate 1/n."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import stats

import asymptotics as asy
from asymptotics.demos import Demo, Slide, errors, named
from asymptotics.reporting import Formula


@dataclass(frozen=True)
class Settings:
    law: Any = field(default_factory=stats.uniform)
    sizes: tuple[int, ...] = (100, 1000, 10**4, 10**5, 10**6, 10**7, 10**8)
    reps: int = 300

    def endpoint(self) -> float:
        if not hasattr(self.law.dist, "pdf") or np.isinf(self.law.support()[1]):
            raise asy.InputError("the law must have a density and an upper endpoint, as beta(2, 1)")
        return self.law.support()[1]

    def broken(self) -> list[str]:
        spread = self.endpoint() - self.law.median()
        near, nearer = self.law.pdf(self.endpoint() - spread * np.array([1e-5, 1e-8]))
        steady = nearer > 0 and np.isclose(near / nearer, 1, rtol=0.01)
        kind = "infinite" if nearer > near else "zero"
        return [] if steady else [f"the density is {kind} at the endpoint"]


def experiment(s: Settings, seed: int) -> Slide:
    def error(n: int, rng: np.random.Generator, size: int) -> Any:
        """The chance of exceeding the maximum is Beta(1, n), so no sample need be drawn."""
        return {"error": s.endpoint() - s.law.isf(rng.beta(1, n, size))}

    def exact(n: float) -> float:
        """The mean error, by the midpoint rule. For the uniform law it is 1/(n + 1)."""
        levels = (np.arange(1000) + 0.5) / 1000
        return np.mean(s.endpoint() - s.law.ppf(levels ** (1 / n)))

    study = asy.sweep(error, s.sizes, s.reps, batch=s.reps, seed=seed)
    rate = asy.fit_rate(study, theory="1/n", seed=seed)
    plot = errors(rate, f"The maximum of draws from {named(s.law)}", exact)
    return Slide(rate, [plot], "For comparison, the error of a sample mean has slope −1/2.")


demo = Demo(
    title="The uniform maximum",
    statement=[
        r"The largest of $n$ draws finds the upper endpoint $\theta$ at the rate $1/n$:",
        Formula(r"E\,(\theta - \max_i X_i) \asymp 1/n."),
    ],
    assumptions=["The density is positive and finite at θ, as that of the uniform law is."],
    settings=Settings(),
    experiment=experiment,
    failures={"uniform-maximum-thin-edge": {"law": "beta(1, 2)"}},
    smallest_n=1,
    largest_n=10**8,
)
