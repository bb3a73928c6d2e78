"""Errors grouped by sample size: checked, summarised and resampled."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from asymptotics.arrays import Array
from asymptotics.errors import InputError
from asymptotics.tables import columns

WORK = 4e7  # values drawn by a bootstrap, which has 200 to 2,000 resamples
MARKED = "marked by "  # begins the name of a column of rows that the user calls bad
CHUNK = 2_000_000
MAX_RESAMPLED_SIZES = 100_000


@dataclass(frozen=True)
class Statistic:
    """What summarises the errors at one n: a power mean, or a quantile."""

    name: str
    power: int = 1
    level: float | None = None

    @classmethod
    def named(cls, name: str | float) -> "Statistic":
        text = str(name).strip().lower()
        if text in ("mean", "rmse", "median"):
            known = {"mean": cls("mean"), "rmse": cls("root mean square", 2)}
            return known.get(text, cls("median", level=0.5))
        if not (given := re.fullmatch(r"q?(0?\.\d*[1-9]\d*)|q([1-9]\d)", text)):
            raise InputError(f"the statistic must be mean, median, rmse or, say, q0.9: not {name}")
        level = float(given[1]) if given[1] else int(given[2]) / 100
        return cls(f"{level:g}-quantile", level=level)

    def by_size(self, rows: pd.DataFrame) -> pd.Series:
        if self.level is not None:
            return rows["error"].groupby(rows["n"]).quantile(self.level)
        unit = rows["error"].max() or 1.0
        means = ((rows["error"] / unit) ** self.power).groupby(rows["n"]).mean()
        return unit * means ** (1 / self.power)

    def of_rows(self, table: Array) -> Array:
        """The statistic of each row, without its NaNs."""
        if self.level is None:
            terms = table if self.power == 1 else table**self.power
            means = terms.mean(axis=1)
            if np.isnan(means).any():
                means = np.nansum(terms, axis=1) / (terms == terms).sum(axis=1)
            return means ** (1 / self.power)
        counts = (table == table).sum(axis=1)
        ordered, rows = np.sort(table, axis=1), np.arange(len(table))
        place = self.level * np.maximum(counts - 1, 0)
        low, high = ordered[rows, place.astype(int)], ordered[rows, np.ceil(place).astype(int)]
        return low + (place % 1) * (high - low)


@dataclass(frozen=True, eq=False)
class Samples:
    """`rows` has n, error and replicate, sorted by n; its index names each row for messages."""

    rows: pd.DataFrame
    labelled: bool

    @classmethod
    def checked(cls, rows: pd.DataFrame, name: str) -> "Samples":
        n, error = columns.numbers(rows["n"]), columns.numbers(rows["error"].rename(name))
        columns.refuse(n, ~(np.isfinite(n) & (n > 0)), "must be a positive number")
        columns.refuse(error, error < 0, "is negative: give absolute or squared errors")
        rows = rows.assign(n=n.to_numpy(), error=error.to_numpy())
        if "standard_error" in rows and n.is_unique:
            spread = columns.numbers(rows["standard_error"])
            bad = ~(np.isfinite(spread) & (spread >= 0)) & np.isfinite(error)
            columns.refuse(spread, bad, "must be a number, 0 or more")
        labelled = "replicate" in rows and bool(rows["replicate"].notna().all())
        if not labelled:
            rows = rows.assign(replicate=rows.groupby("n").cumcount().to_numpy())
        return cls(rows.sort_values("n", kind="stable"), labelled)

    def within(self, least: float | None, most: float | None) -> "Samples":
        return Samples(self.rows[self.rows["n"].between(least or 0, most or np.inf)], self.labelled)

    @cached_property
    def finished(self) -> pd.DataFrame:
        return self.rows[np.isfinite(self.rows["error"])]

    @cached_property
    def cells(self) -> list[Array]:
        """The finished errors at each n, in units of the largest."""
        errors, starts = self.finished["error"].to_numpy(), np.diff(self.finished["n"].to_numpy())
        return np.split(errors / (errors.max() or 1), np.flatnonzero(starts) + 1)

    def by_replicate(self) -> Array | None:
        """Errors as (size, replicate), if the same seeds may have served at every n.

        A hint of dependence is enough for labelled replicates; for row order it must be clear.
        """
        rows = self.finished
        size, sizes = pd.factorize(rows["n"])
        label = pd.factorize(rows["replicate"], sort=True)[0]
        repeat = pd.Series(label).groupby([size, label]).cumcount().to_numpy()
        column, labels = pd.factorize(repeat * (label.max() + 1) + label, sort=True)
        if len(sizes) * len(labels) > 20 * len(rows) or len(labels) > 0.9 * len(rows):
            return None
        table = np.full((len(sizes), len(labels)), np.nan)
        table[size, column] = rows["error"]
        steps = np.diff(table, axis=1)
        if len(labels) > 3 and (not (steps < 0).any() or not (steps > 0).any()):
            return None  # sorted errors have lost their order
        needed = 1.0 if self.labelled else 3.1
        return table if _dependence(table, np.log(sizes.to_numpy())) > needed else None

    def bootstrap(
        self, statistic: Statistic, paired: Array | None, rng: np.random.Generator
    ) -> Array:
        """log(resampled statistic / statistic), as (resample, size)."""
        rows = self.finished
        starts = np.flatnonzero(np.diff(rows["n"].to_numpy())) + 1
        cells = np.split(rows["error"].to_numpy(), starts) if paired is None else list(paired)
        cells = [np.sort(cell) if paired is None else cell for cell in cells]
        count = int(np.clip(WORK / sum(map(len, cells)), 200, 2000))
        step = max(CHUNK // max(map(len, cells)), 1)
        centres, draws = statistic.by_size(rows).to_numpy(), np.empty((count, len(cells)))
        for start in range(0, count, step):
            block = draws[start : start + step]
            for k, cell in enumerate(cells):
                if paired is None or k == 0:
                    picks = rng.integers(len(cell), size=(len(block), len(cell)), dtype=np.int32)
                with np.errstate(invalid="ignore"):
                    block[:, k] = statistic.of_rows((cell / centres[k]).take(picks))
        return np.log(np.nan_to_num(draws, nan=1.0).clip(1e-3))

    def jackknife(self, statistic: Statistic) -> Array:
        """The variance of a log mean at each n. Skewness fools it less than the bootstrap."""
        rows = self.finished
        terms = (rows["error"] / rows["error"].max()) ** statistic.power
        share = terms / terms.groupby(rows["n"]).transform("sum")
        left_out = (np.log1p(-share.clip(upper=0.9)) / statistic.power).groupby(rows["n"])
        return (left_out.var(ddof=0) * (left_out.size() - 1)).to_numpy()


def _dependence(table: Array, x: Array) -> float:
    """In standard errors: how a replicate's ranks agree at neighbouring sizes, or tilt along x."""
    ranks = pd.DataFrame(table).rank(axis=1, pct=True).to_numpy()
    centred = np.nan_to_num(ranks - np.nanmean(ranks, axis=1, keepdims=True))
    products, weights = centred[1:] * centred[:-1], x - x.mean()
    if not products.any():
        return 0.0
    tilt = np.sum((weights @ centred) ** 2) / np.sum(weights**2 @ centred**2) - 1
    return max(products.sum() / np.linalg.norm(products), tilt * np.sqrt(table.shape[1] / 2))
