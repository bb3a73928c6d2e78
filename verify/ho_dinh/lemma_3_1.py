"""The empirical risk is uniformly close to the risk."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

import asymptotics as asy
from asymptotics.reporting import Formula, Text

TRUTH, NOISE = asy.TanhNetwork.from_nodes([(1, 0, 1)]), stats.norm(0, 0.5)


@dataclass(frozen=True)
class Box:
    hidden: int = 2
    box: float = 2.0
    noise: Any = NOISE

    def __post_init__(self) -> None:
        if self.hidden < 1 or not 0 < self.box <= 100:
            raise asy.InputError("hidden must be 1 or more, and box in (0, 100]")

    def deviation(self, n: int, rng: np.random.Generator) -> float:
        x, noise = rng.uniform(-1, 1, n), self.noise.rvs(size=n, random_state=rng)
        return asy.largest_deviation(TRUTH, x, noise, self.noise.var(), self.hidden, self.box, rng)

    def broken(self) -> list[str]:
        return asy.TanhModel(TRUTH, self.noise).broken(self.hidden, self.box)


def deviations(run: asy.Run, box: Box, factor: int) -> asy.Study:
    sizes, reps = 50 * 4 ** np.arange(run.pick(quick=6, full=7)), run.pick(quick=40, full=200)
    return run.sweep("deviation", box.deviation, sizes, factor * reps)


def check(run: asy.Run, theory: str) -> asy.Evidence:
    for factor in (1, 4):
        study = run.shared(deviations, run.settings, factor)
        rate = asy.fit_rate(study, theory=theory, name="sup |Rₙ − R|", candidates=())
        if rate.verdict != "inconclusive":
            break
    return rate.evidence().adding(
        Text(f"The exact order $n^{{-1/2}}$ is {rate.compare('n^-1/2').verdict}.")
    )


claim = asy.Claim(
    id="ho-dinh/lemma-3.1",
    title="Lemma 3.1: the generalisation bound",
    statement=[
        r"For any $\delta > 0$ there is a $C_3$ such that, with probability at least $1 - \delta$,",
        Formula(
            r"\sup_{\|\alpha\|_\infty \le W} |R_n(\alpha) - R(\alpha)|"
            r" \le C_3 \frac{\log n}{\sqrt{n}}."
        ),
    ],
    assumptions=["The noise is normal, and the true network lies in the box."],
    settings=Box(),
    design=lambda box: (
        rf"$f^* = \tanh x$, $X$ uniform on $[-1, 1]$, $H = {box.hidden}$ and "
        f"$W = {box.box:g}$. For each sample the supremum is maximised from many starts, "
        "which gives a lower bound on it; $R$ is by quadrature. If that decides nothing, the "
        "study is taken once to four times the replicates."
    ),
    experiment=lambda run: check(run, "O(log(n)/sqrt(n))"),
    control=asy.Control("The supremum is $O(n^{-3/4})$.", lambda run: check(run, "O(n^-3/4)")),
)
