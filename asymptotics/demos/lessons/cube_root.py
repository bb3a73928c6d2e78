"""The best threshold of a classifier converges at the rate n^(−1/3)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

import asymptotics as asy
from asymptotics.demos import Demo, Slide, claimed, errors
from asymptotics.reporting import Formula, Line, Plot


@dataclass(frozen=True)
class Settings:
    power: float = 1.0  # E(Y | x) = 0.8·sign(x)·|x|^power
    sizes: tuple[int, ...] = (20, 100, 500, 2500, 15_000, 100_000)
    reps: int = 150

    def broken(self) -> list[str]:
        if self.power < 0:
            raise asy.InputError("the power must be 0 or more")
        kind = "jumps" if self.power == 0 else "is vertical" if self.power < 1 else "is flat"
        return [] if self.power == 1 else [f"E(Y | x) {kind} at the threshold"]


def experiment(s: Settings, seed: int) -> Slide:
    def scores(n: int, rng: np.random.Generator, size: int) -> tuple[Any, Any]:
        """Sorted inputs, and the score of a threshold at each less that of the threshold 0."""
        x = np.sort(rng.uniform(-1, 1, (size, n)))
        y = np.sign(0.8 * np.sign(x) * abs(x) ** s.power - rng.uniform(-1, 1, x.shape))
        return x, ((y * (x <= 0)).sum(axis=1, keepdims=True) - y.cumsum(axis=1)) / n

    def error(n: int, rng: np.random.Generator, size: int) -> Any:
        x, score = scores(n, rng, size)
        return {"error": abs(x[np.arange(size), score.argmax(axis=1)])}

    study = asy.sweep(error, s.sizes, s.reps, batch=50, seed=seed)
    rate = asy.fit_rate(study, theory="n^-1/3", seed=seed)
    x, score = scores(300, np.random.default_rng(seed), 2)
    layers = [Line(x[i], score[i], f"sample {i + 1}", i) for i in range(2)]
    layers.append(claimed(lambda t: -0.4 * abs(t) ** (s.power + 1) / (s.power + 1), x[0], "mean"))
    rough = Plot(layers, "threshold $t$", "$M_n(t) - M_n(0)$", "The score is rough (n = 300)")
    caption = "A drift of order t² meets noise of order √(t/n) where t is about n^(−1/3)."
    title = rf"The error, if $E(Y \mid x) = \pm 0.8\,|x|^{{{s.power:g}}}$"
    return Slide(rate, [rough, errors(rate, title)], caption)


demo = Demo(
    title="A cube-root estimator",
    statement=[
        r"Predict $Y = \pm 1$ by whether $X > t$, and choose the $t$ that maximises the score "
        r"$M_n(t)$, the mean of $Y \cdot 1\{X > t\}$. If the best threshold is 0, then",
        Formula(r"E\,|\hat{t}_n| \asymp n^{-1/3}."),
    ],
    assumptions=[
        "X is uniform on [−1, 1].",
        "E(Y | x) crosses zero at x = 0, with a positive and finite slope.",
    ],
    settings=Settings(),
    experiment=experiment,
    failures={"cube-root-jump": {"power": "0"}},
)
