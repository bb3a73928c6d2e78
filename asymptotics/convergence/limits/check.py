"""Test a claimed limit law: Tₙ → law in distribution."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from asymptotics.arrays import Array
from asymptotics.convergence.laws import Discrepancy, Law, as_law
from asymptotics.convergence.limits import trends as limit_trends
from asymptotics.convergence.limits.tails import Tail, region, wrong_tail
from asymptotics.convergence.limits.trends import Gap, Trend
from asymptotics.errors import InputError
from asymptotics.reporting import Band, Block, Figure, Line, Plot, Points, Table
from asymptotics.studies import seeds
from asymptotics.verdicts.estimate import Estimate
from asymptotics.verdicts.evidence import Evidence, Result
from asymptotics.verdicts.verdict import Verdict

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LEVEL = 0.05
QQ_LEVELS = np.concatenate([[0.01], np.linspace(0.025, 0.975, 39), [0.99]])
HEAD_ROOM = 1.3  # for the legend
REFERENCE_DRAWS = 20  # draws from a sampler, for each replicate of the statistic


@dataclass(frozen=True, eq=False, repr=False)
class LimitCheck(Result):
    """A statistic at each of `sizes` against a law. Failed replicates are NaN in `samples`.

    `tail` is a tail probability that is clearly wrong at the last n. If the law is refuted, the
    distance has not fallen since n = `since`.
    """

    heading = "Does the statistic tend to the law?"

    verdict: Verdict
    trend: Trend
    name: str
    law: Law
    samples: Mapping[int, Array]
    gaps: tuple[Gap, ...]
    metric: str
    tail: Tail | None
    since: int | None

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(self.samples)

    @property
    def distances(self) -> tuple[Estimate, ...]:
        radii = [(gap.distance, gap.floor(0.05)) for gap in self.gaps]
        return tuple(Estimate(d, max(d - r, 0), min(d + r, 1)) for d, r in radii)

    @property
    def acceptance(self) -> tuple[float, float]:
        """Where the law's 5% test accepts: it is two-sided unless the law is non-negative."""
        least, low, high, upper = self.law.quantile([1e-6, LEVEL / 2, 1 - LEVEL / 2, 1 - LEVEL])
        return (-np.inf, upper) if least >= 0 else (low, high)

    @property
    def true_size(self) -> tuple[Estimate, ...]:
        """How often that test rejects at each n, among the replicates that did not fail."""
        low, high = self.acceptance
        return tuple(Estimate.proportion((t < low) | (t > high)) for t in self._finished())

    @property
    def summary(self) -> str:
        where = f"At n = {self.sizes[-1]:,} the distance to {self.name} is {self.distances[-1]}"
        failed = sum(int(np.isnan(sample).sum()) for sample in self.samples.values())
        finding = self._refutation(self.since) if self.since is not None else self._finding()
        return f"{where}, {finding}" + (f" ({failed} replicates failed)." if failed else ".")

    def _refutation(self, since: int) -> str:
        p = self.gaps[-1].p_value
        chance = "p < 0.0001" if p < 1e-4 else f"p = {p:.4f}"
        trend = "it has stopped falling" if self.trend == "stalled" else "the statistic is drifting"
        return (
            f"not 0 ({chance}). It was {self.distances[self.sizes.index(since)]} at n = {since:,}, "
            f"and {trend}: even a fall as slow as 1/log n is rejected, at an error rate of "
            f"{limit_trends.ERROR_RATE:.1%}" + (f". In the tails, {self.tail}" if self.tail else "")
        )

    def _finding(self) -> str:
        last = self.gaps[-1]
        if not self.verdict.holds and last.failed > limit_trends.CLOSE / 2:
            return "but too many replicates failed to decide"
        if self.tail:
            return (
                f"{'but' if last.distance <= last.floor() else 'and'} the tails are wrong, at an "
                f"error rate of {limit_trends.ALPHA:.1%}: {self.tail}. Either the law is wrong, "
                "or its tails need a larger n"
                + (" (the distance has been falling)" if self.trend == "approaching" else "")
            )
        if self.trend == "arrived":
            return f"within the noise floor of {last.floor():.3f}"
        if self.verdict.holds:
            return "small and still falling"
        if self.trend == "approaching":
            return "and has been falling: larger n would show whether it vanishes"
        if last.distance <= last.floor():
            return "but so few replicates could hide a wrong law: use 400 or more"
        return "above the noise: a wider range of n would show whether it falls"

    def qq_plot(self) -> Plot:
        limit, finished = self.law.quantile(QQ_LEVELS), self._finished()
        shown = sorted({0, (len(finished) - 1) // 2, len(finished) - 1})
        quantiles = [np.quantile(finished[i], QQ_LEVELS, method="inverted_cdf") for i in shown]
        spread = 1.96 * np.sqrt(QQ_LEVELS * (1 - QQ_LEVELS) / self.gaps[-1].count)
        low, high = self.law.quantile(
            np.clip([QQ_LEVELS - spread, QQ_LEVELS + spread], 1e-3, 0.999)
        )
        points = [
            Points(limit, values, f"n = {self.sizes[i]:,}", colour)
            for colour, (i, values) in enumerate(zip(shown, quantiles, strict=True))
        ]
        band, line = Band(limit, low, high, "95% band at the last n"), Line(limit, limit, "", None)
        return Plot([band, line, *points], f"quantile of {self.name}", "quantile of the statistic")

    def distance_plot(self) -> Plot:
        floors = [gap.floor() for gap in self.gaps]
        floor = Band(self.sizes, np.zeros(len(floors)), floors, "noise floor")
        points = Estimate.points(self.sizes, self.distances, f"distance to {self.name}")
        label = f"{self.metric} distance"
        top = HEAD_ROOM * max(*floors, *(distance.high for distance in self.distances))
        return Plot([floor, points], "n", label, x_scale="log", y_limits=(0, top))

    def figure(self, title: str = "") -> Figure:
        """The QQ plot and the distance against n. With a title, the summary is their caption."""
        plots = [replace(plot, title=title) for plot in (self.qq_plot(), self.distance_plot())]
        return Figure(plots, self.summary if title else "")

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        return self.distance_plot().draw(ax)

    def evidence(self) -> Evidence:
        sizes = self.true_size
        rows = [
            (f"{n:,}", f"{len(t):,}", str(np.isnan(t).sum()), str(d), f"{g.floor():.3f}", str(size))
            for (n, t), d, g, size in zip(
                self.samples.items(), self.distances, self.gaps, sizes, strict=True
            )
        ]
        header = ["n", "replicates", "failed", "distance", "noise floor", "size of the 5% test"]
        caption = (
            f"{self.metric} distance. An exact law exceeds the noise floor once in 1,000. "
            "The interval already allows for noise, so compare it with 0, not with the floor. "
            f"The 5% test rejects {region(*self.acceptance)}."
        )
        numbers = {"trend": self.trend, "distance": self.distances[-1], "true_size": sizes[-1]}
        details: list[Block] = [self.figure(), Table(header, rows, caption)]
        return Evidence(self.verdict, self.summary, numbers, details)

    def describe(self) -> list[Block]:
        return self.evidence().describe()

    def _finished(self) -> list[Array]:
        return [sample[~np.isnan(sample)] for sample in self.samples.values()]

    def facts(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("trend", "sizes", "distances", "true_size")}


def compare_to_law(samples: Mapping[int, Any], law: Any, *, name: str = "the law") -> LimitCheck:
    """Decide Tₙ → law in distribution, from draws of Tₙ that you already have.

    Parameters
    ----------
    samples
        {n: draws}, with NaN for a replicate that failed.
    law, name
        A scipy law, a `mixture` or reference draws; and what the summary calls it.

    Examples
    --------
    >>> from scipy import stats
    >>> rng = np.random.default_rng(0)
    >>> draws = {n: n * rng.beta(1, n, 5000) for n in (10, 100, 1000)}
    >>> compare_to_law(draws, stats.expon()).verdict
    'supported'
    """
    limit = as_law(law)
    if not isinstance(samples, Mapping) or not samples:
        raise InputError("give draws of the statistic at one n or more, as {n: draws}")
    draws = {n: np.asarray(samples[n], dtype=float).ravel() for n in sorted(samples)}
    for n, sample in draws.items():
        if np.isnan(sample).all():
            raise InputError(f"every replicate failed at n = {n}")
    discrepancy, quantiles = Discrepancy.against(limit), limit.quantile(limit_trends.LEVELS)
    gaps = [Gap.of(n, sample, discrepancy, quantiles) for n, sample in draws.items()]
    metric = "Lévy" if discrepancy.slack else "Kolmogorov"
    verdict, trend, since = limit_trends.judge(gaps)
    last, *earlier = (draws[n][~np.isnan(draws[n])] for n in sorted(draws, reverse=True)[:2])
    tail = wrong_tail(last, limit, *earlier)
    if tail and verdict.holds:
        verdict = Verdict.INCONCLUSIVE
    return LimitCheck(verdict, trend, name, limit, draws, tuple(gaps), metric, tail, since)


def check_limit(
    statistic: Callable[..., Any],
    law: Any,
    n: Iterable[int],
    reps: int | Iterable[int] = 2000,
    *,
    seed: int = 0,
    name: str = "the law",
    **options: Any,
) -> LimitCheck:
    """Decide Tₙ → law in distribution, by simulating Tₙ = statistic(n, rng).

    Parameters
    ----------
    statistic, n, reps, seed, options
        The trial, sizes, replicates, seed and further options of `sweep`.
    law
        A scipy law, a `mixture`, an array of draws, or a sampler: a function of (rng, size) that
        returns an array, or of rng alone that returns one draw.
    name
        What the summary calls the law.

    Examples
    --------
    >>> from scipy import stats
    >>> check_limit(lambda n, rng: n * rng.beta(1, n), stats.norm(), [10, 100, 1000]).verdict
    'refuted'
    """
    from asymptotics.studies.sweeps import sweep

    law = law.__self__ if getattr(law, "__name__", "") == "rvs" else law
    sampler = callable(law) and not hasattr(law, "cdf")
    limit = None if sampler else as_law(law)
    study = sweep(statistic, n, reps, seed=seed, **options)
    failed = study.frame.groupby("n")["failure"].agg(lambda column: column.notna().all())
    if failed.any():
        cause = study.failures["failure"].iloc[0].splitlines()[-1]
        raise InputError(f"the statistic failed every time at n = {failed.idxmax()}: {cause}")
    if len(study.columns) != 1:
        raise InputError(f"the statistic must return one number, not {list(study.columns)}")
    samples = study.samples(study.columns[0])
    size = REFERENCE_DRAWS * max(len(sample) for sample in samples.values())
    return compare_to_law(samples, limit or _draws(law, max(size, 10_000), seed), name=name)


def _draws(sampler: Callable[..., Any], size: int, seed: int) -> Array:
    rng = seeds.generator(seeds.derive(seed, "law"))
    names = list(inspect.signature(sampler).parameters)
    if not names or names in (["size"], ["n"], ["m"]):
        raise InputError("a sampler must draw from the generator that it is given: law(rng, size)")
    if len(names) == 1:
        return np.array([sampler(rng) for _ in range(size)])
    return np.asarray(sampler(size, rng) if names[1:2] == ["rng"] else sampler(rng, size))
