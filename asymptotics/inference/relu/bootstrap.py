"""Does a ReLU network need one more unit? A wild bootstrap test of k units against k + 1."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from asymptotics.arrays import Array, checked_xy
from asymptotics.errors import InputError, whole
from asymptotics.fitting.multistart.fit import MultistartFit, fit_relu_batch, fit_relu_multistart
from asymptotics.networks.relu import ReluNetwork, shown
from asymptotics.reporting import Block, Figure, Line, Plot, Table, Text
from asymptotics.studies import seeds
from asymptotics.verdicts import p_values
from asymptotics.verdicts.estimate import Estimate
from asymptotics.verdicts.evidence import Result

THOROUGH = 8  # times as many starts for the null fit of the data, on which every draw rests
MAX_VALUES = 5 * 10**7  # of y, in all the draws


@dataclass(frozen=True, eq=False, repr=False)
class ExtraUnitTest(Result):
    """`statistic` is n·log(RSS of `null` / RSS of `alternative`), and `draws` are its bootstrap."""

    heading = "Is one more ReLU unit needed?"

    null: MultistartFit
    alternative: MultistartFit
    statistic: float
    draws: Array
    naive_p_value: float
    unconverged: int

    @property
    def p_value(self) -> float:
        return p_values.p_value(self.draws >= self.statistic)

    @property
    def p_estimate(self) -> Estimate:
        """The p-value, with the interval for what endless draws would give."""
        return p_values.p_estimate(self.draws >= self.statistic)

    @property
    def summary(self) -> str:
        k = self.null.network.hidden
        return (
            f"For {k} ReLU unit(s) against {k + 1}, p = {self.p_estimate}, from "
            f"{len(self.draws):,} wild bootstrap draws that repeat the search."
        )

    @property
    def warnings(self) -> list[str]:
        return [f"{self.unconverged} of the fits did not converge."] if self.unconverged else []

    def facts(self) -> dict[str, Any]:
        fits = {"null": self.null.facts(), "alternative": self.alternative.facts()}
        p = {"p_value": self.p_value, "p_estimate": asdict(self.p_estimate)}
        return vars(self) | fits | p | {"draws": self.draws.tolist()}

    def describe(self) -> list[Block]:
        rows = [[str(fit.network.hidden), shown(fit.rss)] for fit in (self.null, self.alternative)]
        text = (
            f"Null hypothesis: a network of {rows[0][0]} ReLU unit(s) is the mean of y. "
            f"{self.summary} An F test, which ignores it, would give {self.naive_p_value:.2g}. Any "
            "departure from the null, such as smooth curvature, can lower the p-value."
        )
        caption = f"The best fits found. {self.unconverged} of the fits did not converge."
        tail = Line(np.sort(self.draws), np.arange(len(self.draws), 0, -1) / len(self.draws))
        seen = Line([self.statistic] * 2, [0, 1], "the data", 1, "dashed")
        plot = Plot([tail, seen], "statistic", "share of draws as large")
        return [Text(text), Table(["units", "RSS"], rows, caption), Figure([plot])]


def extra_unit_test(
    X: ArrayLike, y: ArrayLike, hidden: int, *, draws: int = 199, starts: int = 8, seed: int = 0
) -> ExtraUnitTest:
    """Test `hidden` units against one more by n·log(RSS ratio), with a wild bootstrap.

    Each draw adds the null fit's residuals, with random signs, to its fitted values. Data and draws
    then go through one and the same search, so a search that misses the minimum costs only power.

    Parameters
    ----------
    X, y
        Of shapes (n, d) and (n,).
    draws, starts, seed
        The number of bootstrap draws, the starts of each search, and the seed of both.

    Examples
    --------
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 40))
    >>> asy.extra_unit_test(x, x.clip(0) + noise / 10, hidden=0, draws=19).p_value
    0.05
    """
    starts = whole("starts", starts, 1)
    hidden, draws = whole("hidden", hidden, 0), whole("draws", draws, 19)
    X, y = _checked(X, y, hidden, draws)
    rng = seeds.generator(seeds.derive(seed, "extra unit"))
    order = np.lexsort([y, *X.T])  # so that the order of the rows changes nothing
    X, y = X[order], y[order]
    null = _null_fit(X, y, hidden, starts, rng)
    if null.rss <= 1e-12 * len(y) * y.var():
        raise InputError(f"{hidden} unit(s) fit y perfectly, so there is no noise to test against")
    fitted = null.network(X)
    basis = np.linalg.qr(null.network.tangents(X)).Q
    # One large residual can make the statistic, and refitting shrinks it by 1 − its leverage.
    noise = (y - fitted) / np.maximum(1 - (basis**2).sum(axis=1), 0.01)
    Y = np.vstack([y, fitted + noise * rng.choice([-1, 1], (draws, len(y)))])
    smaller = fit_relu_batch(X, Y, hidden, starts=1, seed=rng, warm=[null.network] * len(Y))
    warm = [fit.network for fit in smaller]
    larger = fit_relu_batch(X, Y, hidden + 1, starts=starts, seed=rng, warm=warm)
    before, after = (np.array([fit.rss for fit in fits]) for fits in (smaller, larger))
    statistics = len(y) * np.log(before / np.maximum(after, 1e-16 * before))
    extra, left = X.shape[1] + 1, len(y) - 1 - (hidden + 1) * (X.shape[1] + 1)
    naive = stats.f.sf(np.expm1(statistics[0] / len(y)) * left / extra, extra, left)
    stopped = sum(not fit.converged for fit in (*smaller, *larger))
    return ExtraUnitTest(smaller[0], larger[0], statistics[0], statistics[1:], naive, stopped)


def _null_fit(
    X: Array, y: Array, hidden: int, starts: int, rng: np.random.Generator
) -> MultistartFit:
    """Search hard, and from a larger network too: a poor fit would look like a missing unit."""
    fit = fit_relu_multistart(X, y, hidden, starts=THOROUGH * starts, seed=rng)
    if not hidden:
        return fit
    f = fit_relu_batch(X, [y], hidden + 1, starts=starts, seed=rng, warm=[fit.network])[0].network
    kept = [np.arange(f.hidden) != unit for unit in range(f.hidden)]
    warm = [ReluNetwork(f.w[rest], f.b[rest], f.a[rest]) for rest in kept]
    pruned = fit_relu_batch(X, [y] * len(warm), hidden, starts=1, seed=rng, warm=warm)
    return min([fit, *pruned], key=lambda fit: fit.rss)


def _checked(X: ArrayLike, y: ArrayLike, hidden: int, draws: int) -> tuple[Array, Array]:
    X, y = checked_xy(X, y)
    weights = 1 + (hidden + 1) * (X.shape[1] + 1)
    if len(y) < 3 * weights or len(np.unique(X, axis=0)) < weights:
        raise InputError(f"the test needs {3 * weights} rows, with {weights} distinct rows of X")
    spread = np.ptp(X, axis=0)
    if np.linalg.matrix_rank((X - X[0]) / np.where(spread, spread, 1), rtol=1e-10) < X.shape[1]:
        raise InputError("the inputs are collinear, with each other or with the constant")
    if not np.ptp(y):
        raise InputError("y is constant, so there is no noise to test against")
    if draws * len(y) > MAX_VALUES:
        raise InputError(f"draws × n may be at most {MAX_VALUES:,}: ask for fewer draws")
    return X, y
