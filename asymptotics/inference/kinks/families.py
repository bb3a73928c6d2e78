"""The kinds of dependence that are looked for, and the prior odds of each against independence."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from asymptotics.arrays import Array
from asymptotics.fitting.relu.sums import Index
from asymptotics.inference.kinks.correlations import Chain, Correlation
from asymptotics.inference.kinks.sample import Sample

# The odds are calibrated: they are about the least that hold the size at 8% (10% for 30 values),
# since larger ones cost power on independent noise. benchmarks/kink_dependence.py measures both.
SERIAL = 0.6
LONG_SERIES = 66  # values: fewer get less in proportion, since a false alarm costs them more
BURIED_SERIES = 150  # values that it takes to tell a drift beneath noise from a kink
WALK = 0.25  # beside the autoregressions near it: a random walk is what best imitates a kink
SHORT_SERIES = 30  # rows with those odds: the fewer, the more often a walk looks independent
SHARED = 1.2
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


def families(sample: Sample, e: Array, loads: Array) -> Iterator[Family]:
    """Those that the design allows. The residuals `e` choose the length of a season."""
    n, count, name = len(sample.x), len(sample.distinct), sample.x_name
    along, serial = _along(sample, loads), f"serial correlation along {name}"
    yield from _serial(serial, along, 1)
    yield Family(f"negative {serial}", RARE, along, lambda u: (-_arcsine(u), None), (4,))
    gaps = np.diff(sample.distinct) * (count - 1) / np.ptp(sample.x)
    if gaps.std() > EVEN:
        chain = Chain(along.groups, np.append(1, gaps), loads)
        yield from _serial(f"correlation that fades with distance in {name}", chain, 1 / 3)
    if count < n:
        yield shared_at_each_x(sample, loads)
    if sample.clusters is not None and 1 < (clusters := sample.cluster_count or 0) < n:
        chain = Chain(sample.clusters, np.ones(clusters), loads)
        yield _shared("noise shared within clusters", SHARED, chain)
    yield from _seasonal(name, along, e, loads)
    if _row_order_matters(sample, along.groups):
        chain, share = Chain(sample.rows, np.ones(n), loads), 1 if count == n else RARE
        yield from _serial("serial correlation in the order of the rows", chain, share)


def shared_at_each_x(sample: Sample, loads: Array) -> Family:
    odds = SHARED if sample.clusters is None else RARE
    return _shared(
        f"noise shared by rows with the same {sample.x_name}", odds, _along(sample, loads)
    )


def _along(sample: Sample, loads: Array) -> Chain:
    groups = np.append(0, np.cumsum(np.diff(sample.x) > 0))
    return Chain(groups, np.ones(len(sample.distinct)), loads)


def _serial_odds(chain: Chain) -> float:
    return SERIAL * min(len(chain.gaps) / LONG_SERIES, 1)


def _serial(name: str, chain: Chain, share: float) -> Iterator[Family]:
    """An autoregression of order 1, a random walk, and either beneath noise of each row's own."""
    odds, size, walk = share * _serial_odds(chain), chain.sizes.mean(), 1 - 0.1 / len(chain.gaps)
    yield Family(name, odds, chain, _autoregression, (8,))
    short = min(SHORT_SERIES / len(chain.groups), 2) ** 2
    yield Family(name, share * short * WALK, chain, lambda: (walk, None), ())

    def beneath_noise(u: float, v: float) -> tuple[float, float]:
        return _arcsine(math.sqrt(u)), v / (1 - v) / math.sqrt(size)

    buried = min(len(chain.gaps) / BURIED_SERIES, 1) ** 2 / 3
    yield Family(name, buried * odds, chain, beneath_noise, (4, 4))


def _seasonal(x_name: str, along: Chain, e: Array, loads: Array) -> Iterator[Family]:
    """At the lag where the residuals agree most, once their agreement at lag 1 is taken out."""
    count = len(along.gaps)
    if not (lags := range(2, min(count // 3, LONGEST_SEASON) + 1)):
        return
    sums = along.sums(e[None])[0]
    left = sums[1:] - _autocorrelation(sums, 1) * sums[:-1]
    rho, lag = max((_autocorrelation(left, lag), lag) for lag in lags)
    order = np.argsort(np.arange(count) % lag, kind="stable")
    chain = Chain(np.argsort(order)[along.groups], np.where(order < lag, np.inf, 1), loads)
    name = f"seasonal correlation, {lag} values of {x_name} apart"
    odds = _serial_odds(along) / (4 * len(lags))  # the lags share it
    yield Family(name, odds, chain, _autoregression, (6,))
    if rho > CLEAR / math.sqrt(count):
        both = Chain(along.groups, along.gaps, loads, Correlation(chain, rho, None))
        yield Family(f"serial and {name}", odds, both, _autoregression, (8,))


def _autocorrelation(series: Array, lag: int) -> float:
    return float(series[lag:] @ series[:-lag] / (series @ series + np.finfo(float).tiny))


def _autoregression(u: float) -> tuple[float, None]:
    return _arcsine(u), None


def _shared(name: str, odds: float, chain: Chain) -> Family:
    size = chain.sizes.mean()
    return Family(name, odds, chain, lambda v: (0, math.expm1(LARGEST_EFFECT * v) / size), (20,))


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
