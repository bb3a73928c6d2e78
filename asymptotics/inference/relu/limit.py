"""The limit law of the gain (SSE of f₀ − least SSE)/σ², for any one-hidden-layer ReLU network."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy import stats

from asymptotics.arrays import Array
from asymptotics.convergence.laws import MIN_DRAWS, Law, as_law
from asymptotics.convergence.suprema import GaussianProcess
from asymptotics.errors import InputError, whole
from asymptotics.inference.relu.existence import require_limit
from asymptotics.inference.relu.inputs import Inputs
from asymptotics.inference.relu.laws import finite_support_law
from asymptotics.inference.relu.refinement import LEVELS, refine
from asymptotics.inference.relu.tangents import tangent_bases
from asymptotics.networks.relu import Kinks, ReluNetwork, allowed_kinks
from asymptotics.reporting import Band, Block, Figure, Line, Plot, Table, Text
from asymptotics.studies import seeds
from asymptotics.verdicts.estimate import Estimate
from asymptotics.verdicts.evidence import Result

Sampler = Callable[[int, np.random.Generator], Array]
MAX_DRAWS = 10**7


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GainLaw(Result, Law):
    """`cdf` and `quantile` take arrays. The other methods give Monte Carlo intervals.

    `values` are the draws behind them, in order, or None if the law is exactly χ² with `df`.
    `refinement` has the number of hinges and the change in the quantiles at each grid.
    """

    heading = "The limit law of the gain"

    method: str
    df: int
    sampler: Sampler
    values: Array | None = None
    refinement: tuple[tuple[int, float], ...] = ()

    def sample(self, size: int, rng: np.random.Generator | int = 0) -> Array:
        """Fresh, independent draws."""
        return self.sampler(whole("size", size, 1, MAX_DRAWS), np.random.default_rng(rng))

    @property
    def mean(self) -> Estimate:
        return Estimate.normal(self.df, 0) if self.values is None else Estimate.mean(self.values)

    def tail(self, gain: float) -> Estimate:
        """P(law > gain)."""
        if np.isnan(gain):
            raise InputError("the gain is missing")
        if self.values is None:
            return Estimate.normal(stats.chi2.sf(gain, self.df), 0)
        return Estimate.proportion(self.values > gain)

    def critical_value(self, level: float = 0.05) -> Estimate:
        """The gain that is exceeded with this probability."""
        if not 0 < level < 1 or min(level, 1 - level) * self.draws < 10:
            raise InputError(f"the level must be in (0, 1), with 10 draws beyond it: got {level}")
        if self.values is None:
            return Estimate.normal(stats.chi2.isf(level, self.df), 0)
        low, high = stats.binom.interval(0.95, len(self.values), 1 - level)
        return Estimate(float(self.quantile(1 - level)), *self.values[[int(low) - 1, int(high)]])

    def tail_plot(self) -> Plot:
        gains = np.linspace(0, float(self.quantile(1 - max(1e-3, 10 / self.draws))), 80)
        tail, low, high = np.array([(t.value, t.low, t.high) for t in map(self.tail, gains)]).T
        band, line = Band(gains, low, high, colour=0), Line(gains, tail, "limit law")
        return Plot([band, line], "gain", "probability of a larger gain", y_scale="log")

    @property
    def summary(self) -> str:
        return f"The gain tends to {self.method}."

    def facts(self) -> dict[str, Any]:
        return {
            "df": self.df,
            "draws": self.draws,
            "mean": asdict(self.mean),
            "quantiles": {p: asdict(value) for p, value in self._quantiles().items()},
            "refinement": self.refinement,
        }

    def describe(self) -> list[Block]:
        columns = {"mean": self.mean, **self._quantiles()}
        source = "Exact." if self.values is None else f"From {len(self.values):,} draws."
        table = Table(list(columns), [list(map(str, columns.values()))], source)
        return [Text(self.summary), table, Figure([self.tail_plot()])]

    def _quantiles(self) -> dict[str, Estimate]:
        levels = [p for p in LEVELS if (1 - p) * self.draws >= 10]
        return {f"{p:.0%}": self.critical_value(1 - p) for p in levels}


def gain_law(
    truth: ReluNetwork,
    inputs: Any,
    hidden: int,
    kinks: Kinks | Sequence[Kinks] | None = None,
    *,
    draws: int = 20_000,
    tolerance: float = 0.03,
    seed: int | np.random.Generator = 0,
) -> GainLaw:
    """The law of sup W(d)₊² when `hidden` units are fitted to the minimal network `truth`.

    Raises `NoFiniteLimit`, with the reason, if the gain tends to infinity.

    Parameters
    ----------
    inputs
        A scipy law, a list of laws of independent inputs, or a sample of shape (n, d).
    kinks
        Where every spare unit may bend, or where each may. The others stay near the true ones.
    draws, seed, tolerance
        The simulation, and the share by which a finer grid may still move the quantiles.

    Examples
    --------
    >>> from scipy.stats import uniform
    >>> asy.gain_law(asy.ReluNetwork.from_kinks([0.5], [1]), uniform(), hidden=1)
    <GainLaw: The gain tends to χ² with 3 degree(s) of freedom.>
    """
    rng = seed if isinstance(seed, np.random.Generator) else seeds.generator(seeds.derive(seed, ""))
    law, draws = Inputs.of(inputs, rng), whole("draws", draws, MIN_DRAWS, MAX_DRAWS)
    spare = _spare_units(truth, law, hidden, kinks)
    truth = truth if truth.hidden else replace(truth, w=np.empty((0, law.dimension)))
    if not 0 < tolerance < 1:
        raise InputError(f"the tolerance is a share of each quantile, in (0, 1): got {tolerance}")
    if law.probabilities is not None and hidden:
        if law.dimension > 1 or set(spare) - {Kinks()}:
            raise InputError("on so few points a limit exists, computed for one input, free kinks")
        cones = finite_support_law(truth, law.nodes[:, 0], hidden, law.probabilities)
        method = f"the best projection on finitely many cones, for {len(law.nodes)} input values"
        return _simulated(method, cones.df, cones.sample, draws, rng)
    bases = tangent_bases(truth, law.nodes)
    if not spare:
        return _regular(bases, draws, rng)
    spares = [unit.patches(law.dimension) for unit in spare]
    require_limit(truth, law, spares)
    found = refine(law, bases[0], spares, tolerance, rng)
    hinges, change = found.history[-1]
    method = (
        f"χ² with {found.df} degree(s) of freedom plus an independent supremum over "
        f"{len(spare)} spare unit(s), extrapolated from a grid of {hinges:,} hinges whose last "
        f"halving moved the quantiles by {change:.2%} at most"
    )
    size = min(draws, found.most_draws)
    return _simulated(method, found.df, found.sample, size, rng, found.history)


def _spare_units(truth: ReluNetwork, law: Inputs, hidden: int, kinks: Any) -> list[Kinks]:
    if not isinstance(truth, ReluNetwork) or (truth.hidden and truth.inputs != law.dimension):
        raise InputError(f"the truth must be a ReluNetwork of {law.dimension} input(s)")
    name = f"hidden, no less than the truth's {truth.hidden},"
    free = allowed_kinks(whole(name, hidden, truth.hidden) - truth.hidden)
    if kinks is None or isinstance(kinks, Kinks):
        return [kinks or unit for unit in free]
    if not isinstance(kinks, Sequence) or len(kinks) != len(free):
        raise InputError(f"give one Kinks, or one for each of the {len(free)} spare units")
    return allowed_kinks(kinks)


def _regular(bases: list[Array], draws: int, rng: np.random.Generator) -> GainLaw:
    df, stacked = bases[0].shape[1], np.hstack(bases)
    method = f"χ² with {df} degree(s) of freedom"
    if len(bases) == 1:
        cdf = stats.chi2(df).cdf
        return GainLaw(cdf, method=method, df=df, sampler=lambda size, rng: rng.chisquare(df, size))
    scores = GaussianProcess.from_covariance(stacked.T @ stacked, [df] * len(bases))
    method = f"the largest of {len(bases)} dependent {method}, one for each way to flip true units"
    return _simulated(method, df, partial(_largest_square, scores), draws, rng)


def _largest_square(scores: GaussianProcess, size: int, rng: np.random.Generator) -> Array:
    return (scores.paths(size, rng).reshape(size, len(scores.pieces), -1) ** 2).sum(2).max(1)


def _simulated(
    method: str,
    df: int,
    sampler: Sampler,
    draws: int,
    rng: np.random.Generator,
    history: tuple[tuple[int, float], ...] = (),
) -> GainLaw:
    values = np.sort(sampler(draws, rng))
    fields: dict[str, Any] = {"method": method, "df": df, "values": values, "refinement": history}
    return GainLaw(as_law(values).cdf, draws, sampler=sampler, **fields)
