"""What can make a fitted slope mislead: failures, outliers, a cut-off that matters, heavy tails."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from asymptotics.convergence.curve import Curve
from asymptotics.convergence.rates.samples import MARKED, Samples, Statistic
from asymptotics.convergence.tails import heavy_tails
from asymptotics.tables.columns import place
from asymptotics.verdicts.estimate import Estimate

OUTLIER = 50  # times the upper quartile at its n
MATERIAL = 0.15  # a smaller change of slope is not worth a warning
WINDOWS = 8
COPIES_READ = 1000


@dataclass(frozen=True)
class Concern:
    """A warning. `veto` says why it rules out a verdict, if it does."""

    message: str
    veto: str = ""
    counted: bool = False  # whether a count of the failures tells as much


@dataclass(frozen=True)
class Window:
    """The slope over the sizes from `start` to `end`."""

    start: float
    end: float
    slope: Estimate


def local_slopes(curve: Curve) -> tuple[Window, ...]:
    edges = _edges(curve, len(curve.n) - 1)
    return tuple(_window(curve, a, b + 1) for a, b in pairwise(edges))


def cutoffs(curve: Curve) -> tuple[Window, ...]:
    """The slope as more and more of the smallest sizes are left out."""
    last = int(np.searchsorted(curve.x, curve.x[0] + 0.75 * np.ptp(curve.x)))
    return tuple(
        _window(curve, a, len(curve.n)) for a in _edges(curve, min(last, len(curve.n) - 2))
    )


def _edges(curve: Curve, last: int) -> list[int]:
    if last <= WINDOWS:
        return list(range(last + 1))
    marks = np.linspace(curve.x[0], curve.x[last], WINDOWS + 1)
    return np.unique(np.searchsorted(curve.x, marks - 1e-12)).tolist()


def _window(curve: Curve, start: int, stop: int) -> Window:
    slope = curve.contrast(curve.slope_weights(start, stop)).estimate()
    return Window(curve.n[start], curve.n[stop - 1], slope)


def outliers(samples: Samples) -> pd.DataFrame:
    """Rows far above the rest at their n, and a twentieth or more of its total; largest first."""
    rows = samples.finished
    rows = rows[rows["error"] > 0]
    cells = rows.groupby("n")["error"]
    quartiles = cells.quantile(0.75, interpolation="lower")[cells.size() >= 5]
    ratio = rows["error"] / rows["n"].map(quartiles)
    heavy = (ratio > OUTLIER) & (rows["error"] > cells.transform("sum") / 20)
    return rows.assign(ratio=ratio.to_numpy())[heavy.to_numpy()].sort_values("ratio")[::-1]


def concerns(samples: Samples, curve: Curve, statistic: Statistic) -> Iterator[Concern]:
    yield from _failures(samples, statistic)
    yield from _marked(samples)
    zeros = samples.rows[samples.rows["error"] == 0]
    if len(zeros):
        yield Concern(f"{len(zeros):,} error(s) are exactly zero ({_first(zeros)}) and were kept.")
    if len(far := outliers(samples)):
        named = "; ".join(
            f"{row.error:.3g} at n = {row.n:.10g}, replicate {row.replicate}"
            for row in far.head(3).itertuples()
        )
        veto = "outliers drive the mean, so try the median" if statistic.level is None else ""
        message = f"{len(far)} outlier(s), over {OUTLIER} times the upper quartile at their n"
        yield Concern(f"{message}: {named}.", veto)
    if curve.serial and np.median(curve.counts) < 2:
        yield Concern(
            "Neighbouring sizes scatter together, as when one run is followed along n.",
            "one run cannot show its own Monte Carlo error, so replicate it",
        )
    yield from _copies(samples)
    if veto := tails(samples, statistic)[1]:
        yield Concern("A few large errors weigh heavily on the mean: try the median too.", veto)
    yield from _unstable(curve)


def tails(samples: Samples, statistic: Statistic) -> tuple[float, str]:
    """A quantile needs no moments."""
    if statistic.level is not None:
        return 0, ""
    terms = [cell**statistic.power for cell in samples.cells]
    return heavy_tails(np.unique(samples.finished["n"]), terms, f"the {statistic.name}")


def _copies(samples: Samples) -> Iterator[Concern]:
    """Ties at one n may be a lattice. Whole replicates that repeat at every n are copies."""
    cells = [cell for cell in samples.cells if len(cell) > 1]
    if len(cells) < 3:
        return
    table = np.array([cell[: min(min(map(len, cells)), COPIES_READ)] for cell in cells])
    distinct = np.unique(table, axis=1).shape[1]
    if distinct <= table.shape[1] / 2 and np.median([len(set(row)) for row in table]) == distinct:
        yield Concern(
            f"Only {distinct:,} of {table.shape[1]:,} replicates differ: were the seeds the same?",
            "the replicates are copies of each other, so their Monte Carlo error is unknown",
        )


def _failures(samples: Samples, statistic: Statistic) -> Iterator[Concern]:
    rows = samples.rows
    bad = ~np.isfinite(rows["error"])
    if not bad.any():
        return
    counts = bad.groupby(rows["n"].to_numpy()).agg(["sum", "size"])
    worst = counts[counts["sum"] > 0].sort_values("sum", ascending=False, kind="stable").head(4)
    where = ", ".join(f"{lost} of {size} at n = {n:.10g}" for n, lost, size in worst.itertuples())
    many = bad.mean() > 0.05 or ((counts["sum"] > 1) & (counts["sum"] > counts["size"] / 5)).any()
    infinite = statistic.level is None and np.isinf(rows["error"]).any()
    veto = "too many replicates failed" if many else "some errors are infinite" if infinite else ""
    yield Concern(
        f"{bad.sum():,} error(s) are missing or infinite ({_first(rows[bad.to_numpy()])}), and the "
        f"slope rests on the others. Most failed: {where}.",
        veto,
        counted=not veto,
    )


def _marked(samples: Samples) -> Iterator[Concern]:
    """Rows that the table itself marks as bad, and that have an error all the same."""
    rows = samples.finished
    for column in rows:
        if column.startswith(MARKED) and len(bad := rows[rows[column].to_numpy()]):
            name = column.removeprefix(MARKED)
            yield Concern(
                f"The column {name} marks {len(bad):,} of {len(rows):,} rows as bad "
                f"({_first(bad)}), and their errors were kept.",
                "too many runs did not converge" if len(bad) > 0.05 * len(rows) else "",
            )


def _unstable(curve: Curve) -> Iterator[Concern]:
    change = curve.contrast(curve.slope_weights(curve.middle) - curve.slope_weights())
    if abs(change.value) > max(MATERIAL, change.radius(0.9995)):
        whole = curve.slope_weights() @ curve.y
        yield Concern(
            f"The slope depends on the cut-off: it is {whole:.2f} over all sizes and "
            f"{whole + change.value:.2f} from n = {curve.n[curve.middle]:.10g}."
        )


def disagreement(samples: Samples, curve: Curve, rng: np.random.Generator) -> Iterator[Concern]:
    """Whether the mean and the median fall at clearly different rates."""
    both = [Statistic.named(name) for name in ("mean", "median")]
    mean, median = (plain_slope(samples, statistic) for statistic in both)
    if not abs(mean - median) > MATERIAL:
        return
    paired, seed, weights = samples.by_replicate(), rng.integers(2**63), curve.slope_weights()
    first, second = (samples.bootstrap(s, paired, np.random.default_rng(seed)) for s in both)
    if abs(mean - median) > 3.5 * np.std((first - second) @ weights):
        yield Concern(
            f"The mean has slope {mean:.2f} and the median {median:.2f}: "
            "rare large errors follow another rate than typical ones."
        )


def plain_slope(samples: Samples, statistic: Statistic) -> float:
    values = statistic.by_size(samples.finished)
    if not values.all():
        return np.nan
    return float(np.polyfit(np.log(values.index.to_numpy(float)), np.log(values.to_numpy()), 1)[0])


def _first(rows: pd.DataFrame) -> str:
    return ", ".join(map(place, rows.index[:3])) + (", …" if len(rows) > 3 else "")
