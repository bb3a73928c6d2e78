"""The kinds of dependence that are looked for, and the prior odds of each against independence."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from asymptotics.arrays import Array, Index
from asymptotics.inference.kinks.correlations import Chain, Correlation
from asymptotics.inference.kinks.sample import Sample

# The odds are calibrated: smaller ones raise the size under dependence, and larger ones cost power
# on independent noise. benchmarks/kink_dependence.py measures both.
SERIAL = 0.5
LONG_SERIES = 66  # values: fewer get less in proportion, since a false alarm costs them more
BURIED = 0.4  # a drift beneath noise, beside an autoregression alone
BURIED_SERIES = 120  # values that it takes to tell such a drift from a kink
FAINTEST = 8  # the sum of its squared shocks, in variances of the noise: less cannot be seen
WALK = 0.35  # beside the autoregressions near it: a random walk is what best imitates a kink
SHORT_SERIES = 30  # values with those odds: the fewer, the more often a walk looks independent
SHARED = 0.5  # by the rows of a cluster or of one x
REPLICATED = 1.5  # rows at each x, on average, that tell shared noise from their own
RARE = 0.03
LARGEST_EFFECT = 10  # logarithm of the design effect of shared noise, which is uniform up to it
LONGEST_SEASON = 60  # values of x
EVEN = 0.1  # standard deviation of gaps of mean 1: months are even enough
CLEAR = 3  # standard errors of an autocorrelation


@dataclass(frozen=True, eq=False)
class Family:
    """`parameters` turns a uniform point of the unit cube into a draw from the prior.

    `cells` says into how many parts each side of the cube is first cut.
    """

    name: str
    odds: float
    chain: Chain
    parameters: Callable[..., tuple[float, float | None]]
    cells: tuple[int, ...]

    def at(self, point: tuple[float, ...]) -> Correlation:
        return Correlation(self.chain, *self.parameters(*point))


def along_x(sample: Sample, given: Correlation | None = None) -> Iterator[Family]:
    """Dependence between rows with the same or nearby x, in what a `given` correlation leaves."""
    count, name = len(sample.distinct), sample.x_name
    along = Chain(_groups(sample), np.ones(count), sample.roots, given)
    if count < len(sample.x):
        yield _shared(f"noise shared by rows with the same {name}", along)
    yield from _serial(serial := f"serial correlation along {name}", along, 1)
    yield Family(f"negative {serial}", RARE, along, lambda u: (-_arcsine(u), None), (4,))
    gaps = np.diff(sample.distinct) * (count - 1) / np.ptp(sample.x)
    if gaps.std() > EVEN:
        chain = Chain(along.groups, np.append(1, gaps), sample.roots, given)
        yield from _serial(f"correlation that fades with distance in {name}", chain, 1 / 3)


def across_x(sample: Sample, e: Array) -> Iterator[Family]:
    """Dependence in named clusters, in seasons and down the rows. `e` are the residuals."""
    n, groups = len(sample.x), _groups(sample)
    if sample.clusters is not None and (count := sample.cluster_count or 0) < n:
        chain = Chain(sample.clusters, np.ones(count), sample.roots)
        yield _shared("noise shared within clusters", chain)
    yield from _seasonal(sample, groups, e)
    if _row_order_matters(sample, groups):
        chain = Chain(sample.rows, np.ones(n), sample.roots)
        share = 1 if len(sample.distinct) == n else RARE
        yield from _serial("serial correlation in the order of the rows", chain, share)


def _groups(sample: Sample) -> Index:
    return np.append(0, np.cumsum(np.diff(sample.x) > 0))


def _serial_odds(chain: Chain) -> float:
    return SERIAL * min(len(chain.gaps) / LONG_SERIES, 1)


def _serial(name: str, chain: Chain, share: float) -> Iterator[Family]:
    """An autoregression of order 1, a random walk, and either beneath noise of each row's own."""
    n, count = len(chain.groups), len(chain.gaps)
    odds, walk = share * _serial_odds(chain), 1 - 0.1 / count

    def shared(v: float, rho: float) -> tuple[float, float]:
        return rho, _ratio(v, chain) / (1 - rho**2)

    def beneath_noise(u: float, v: float) -> tuple[float, float]:
        rho = math.exp(-(count**-u))  # its memory is log-uniform, up to the whole series
        return rho, FAINTEST / (1 - v) ** (math.log(n) / 2) / (n * (1 - rho**2))

    if n < REPLICATED * count:
        yield Family(name, odds, chain, _autoregression, (8,))
        short = share * WALK * min(SHORT_SERIES / count, 2) ** 2
        yield Family(name, short, chain, lambda: (walk, None), ())
    else:  # the series is in the noise that the rows at one x share
        yield Family(name, odds, chain, lambda v, u: shared(v, _arcsine(u)), (10, 5))
        yield Family(name, odds, chain, lambda v: shared(v, walk), (20,))
    buried = BURIED * min(count / BURIED_SERIES, 1) ** 2
    yield Family(name, buried * odds, chain, beneath_noise, (4, 4))


def _seasonal(sample: Sample, groups: Index, e: Array) -> Iterator[Family]:
    """At the lag where the residuals agree most, once their agreement at lag 1 is taken out."""
    count = len(sample.distinct)
    if lags := range(2, min(count // 3, LONGEST_SEASON) + 1):
        sums = Chain(groups, np.ones(count), sample.roots).sums(e[None])[0]
        left = sums[1:] - _autocorrelation(sums, 1) * sums[:-1]
        lag = max(lags, key=lambda lag: _autocorrelation(left, lag))
        order = np.argsort(np.arange(count) % lag, kind="stable")
        chain = Chain(np.argsort(order)[groups], np.where(order < lag, np.inf, 1), sample.roots)
        name = f"seasonal correlation, {lag} values of {sample.x_name} apart"
        # The lags share the odds. Short seasons are the commonest, and bend a line the most.
        yield Family(name, _serial_odds(chain) / lag**2, chain, _autoregression, (6,))


def _autocorrelation(series: Array, lag: int) -> float:
    return float(series[lag:] @ series[:-lag] / (series @ series + np.finfo(float).tiny))


def _autoregression(u: float) -> tuple[float, None]:
    return _arcsine(u), None


def _shared(name: str, chain: Chain) -> Family:
    return Family(name, SHARED, chain, lambda v: (0, _ratio(v, chain)), (20,))


def _ratio(v: float, chain: Chain) -> float:
    """The variance of shared noise over that of a row's own."""
    return math.expm1(LARGEST_EFFECT * v) / float(chain.sizes.mean())


def _arcsine(u: float) -> float:
    """The reference prior of an autoregression (Berger and Yang, 1994), which is densest at 1."""
    return math.sin(math.pi / 2 * u)


def _row_order_matters(sample: Sample, groups: Index) -> bool:
    """Noise that runs down the file can bend the line only if x runs with it.

    Rows sorted by y have neighbours that agree for another reason, and rows sorted by distinct x
    are already a chain.
    """
    order = np.argsort(sample.rows)
    x, y = groups[order] - groups.mean(), sample.y[order]
    rises, falls = (np.count_nonzero(sign * np.diff(y) > 0) for sign in (1, -1))
    by_y = min(rises, falls) < 0.1 * len(y)
    by_x = (np.abs(np.diff(sample.rows)) == 1).all()
    return not by_x and not by_y and abs(_autocorrelation(x, 1)) > CLEAR / math.sqrt(len(x))
