"""Laws on the real line: scipy's, mixtures with atoms, and those known only through draws."""

from collections.abc import Callable
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from asymptotics.arrays import Array
from asymptotics.errors import InputError
from asymptotics.reporting.document import Block, Described, Table, Text, literal

LEVELS = np.linspace(0.001, 0.999, 201)
MIN_DRAWS = 100


@dataclass(frozen=True, repr=False)
class Law(Described):
    """A distribution function. `draws` counts the sample that it was estimated from, if any."""

    cdf: Callable[[Any], Array]
    draws: float = np.inf
    name: str = "a law"
    inverse: Callable[[Array], Array] | None = field(default=None, kw_only=True)

    def quantile(self, p: ArrayLike) -> Array:
        """The least x with F(x) ≥ p."""
        levels = np.asarray(p, dtype=float)
        if self.inverse:
            return np.asarray(self.inverse(levels), dtype=float)
        return _bisected(
            self.cdf, levels, np.full(levels.shape, -1e100), np.full(levels.shape, 1e100)
        )

    def describe(self) -> list[Block]:
        levels = (0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99)
        row = [f"{round(q, 12):z.4g}".replace("-", "−") for q in self.quantile(levels).tolist()]
        return [
            Text(f"Quantiles of {literal(self.name)}:"),
            Table([f"{p:.0%}" for p in levels], [row]),
        ]

    def __repr__(self) -> str:
        return f"<Law: {self.name}>"


def _bisected(cdf: Callable[[Any], Array], levels: Array, below: Array, above: Array) -> Array:
    """The quantiles in (below, above], by bisection on the ordered floats, which hits atoms."""

    def number(rank: Any) -> Array:
        return np.sign(rank) * np.abs(rank).view(np.float64)

    low, high = (np.sign(x).astype(np.int64) * np.abs(x).view(np.int64) for x in (below, above))
    while (high > low + 1).any():
        middle = (low >> 1) + (high >> 1) + (low & high & 1)
        with np.errstate(all="ignore"):
            reached = cdf(number(middle)) >= levels
        low, high = np.where(reached, low, middle), np.where(reached, middle, high)
    return number(high)


def _of_scipy(law: Any) -> Law:
    """scipy's discrete laws may interpolate between their atoms, or sum up to a huge argument."""
    inverse, name = getattr(law, "ppf", getattr(law, "icdf", None)), law_name(law, support=False)
    family = getattr(law, "dist", law)
    lattice = "Discrete" in str(type(family).__mro__) or "rv_discrete" in str(type(family).__mro__)
    if not (lattice and inverse) or hasattr(family, "xk"):
        return Law(law.cdf, name=name, inverse=inverse)
    offset, top = float(law.median()) % 1, float(inverse(1 - LEVELS[0] / 100))

    def cdf(x: Any) -> Array:
        atom = np.floor(np.minimum(x, top) - offset) + offset
        return np.where(np.asarray(x) > top, 1.0, law.cdf(np.maximum(atom, -1e15)))

    return Law(cdf, name=name, inverse=inverse)


def as_law(law: Any) -> Law:
    """A Law from a scipy distribution, a number (a point mass) or a 1-D array of draws."""
    if isinstance(law, Law):
        return law
    if isinstance(law, Real):
        return Law(
            lambda x: np.asarray(np.asarray(x) >= float(law), float),
            name=f"δ({law})",
            inverse=lambda p: 0 * p + float(law),
        )
    if hasattr(law, "cdf"):
        try:
            if np.isnan(float(law.cdf(0.0))):
                raise ValueError("its distribution function is NaN")
        except (TypeError, ValueError) as error:
            raise InputError("give the law valid parameters, as in scipy.stats.chi2(1)") from error
        return _of_scipy(law)
    draws = np.asarray(law)
    if draws.dtype.kind not in "biuf" or draws.ndim != 1:
        raise InputError("the law must be a scipy distribution, a mixture, a sampler or its draws")
    if len(draws) < MIN_DRAWS or np.isnan(draws).any():
        raise InputError(f"a law given by draws needs {MIN_DRAWS} or more, none of them NaN")
    draws = np.sort(draws.astype(float))
    size, name = len(draws), f"(the law of {len(draws):,} draws)"
    return Law(lambda x: np.searchsorted(draws, x, side="right") / size, size, name)


def law_name(law: Any, *, support: bool = True) -> str:
    """A scipy law as it is written, with its support if bounded: "uniform(-1, 2) on [−1, 1]"."""
    if not hasattr(law, "kwds"):
        return str(law) if hasattr(law, "icdf") else str(getattr(law, "name", type(law).__name__))
    parts = [*map(str, law.args), *(f"{key}={part}" for key, part in law.kwds.items())]
    low, high = law.support()
    ends = f" on [{low:g}, {high:g}]".replace("-", "−") if np.isfinite(high - low) else ""
    return f"{law.dist.name}({', '.join(parts)}){ends if support else ''}"


def mixture(*parts: tuple[float, Any]) -> Law:
    """Σ weight·law, where a number is an atom: ½δ₀ + ½χ²₁ is mixture((0.5, 0), (0.5, chi2(1)))."""
    if not all(isinstance(part, tuple | list) and len(part) == 2 for part in parts):
        raise InputError("give a mixture as pairs, as in mixture((0.5, 0), (0.5, chi2(1)))")
    weights, laws = [weight for weight, _ in parts], [as_law(law) for _, law in parts]
    if not np.isclose(sum(weights), 1) or min(weights) < 0:
        raise InputError(f"a mixture's weights must be positive and sum to 1, not {weights}")

    def cdf(x: Any) -> Array:
        return np.tensordot(weights, [law.cdf(x) for law in laws], axes=1)

    names = [f"({law.name})" if " + " in law.name else law.name for law in laws]
    name = " + ".join(f"{float(w):.4g}·{name}" for w, name in zip(weights, names, strict=True))

    def inverse(p: Array) -> Array:
        ends = np.array([law.quantile(p) for law in laws]).clip(-1e100, 1e100)
        return _bisected(cdf, p, np.nextafter(ends.min(axis=0), -np.inf), ends.max(axis=0))

    return Law(cdf, min(law.draws for law in laws), name, inverse=inverse)


@dataclass(frozen=True)
class Discrepancy:
    """How far a sample's distribution function rises above a law's, and falls below it.

    For a continuous law these are Kolmogorov's D⁺ and D⁻. Convergence in law need not shrink those
    at an atom, so there they are Lévy's: a gap of ε may also shift x by ε·`slack`.
    """

    law: Law
    slack: float

    @classmethod
    def against(cls, law: Law) -> "Discrepancy":
        quantiles = law.quantile(LEVELS)
        if not (quantiles[1:] == quantiles[:-1]).any():
            return cls(law, 0.0)
        spread = (quantiles[190] - quantiles[10]) or (quantiles[-1] - quantiles[0])
        return cls(law, float(spread / 4) or 1.0)

    def __call__(self, ordered: Array) -> tuple[float, float]:
        steps = np.arange(len(ordered) + 1) / len(ordered)
        before = np.nextafter(ordered, -np.inf)
        above = self._least(lambda shift: np.max(steps[1:] - self.law.cdf(ordered + shift)))
        below = self._least(lambda shift: np.max(self.law.cdf(before - shift) - steps[:-1]))
        return above, below

    def _least(self, gap: Callable[[float], Any]) -> float:
        from scipy.optimize import brentq

        plain = max(float(gap(0.0)), 0.0)
        if not self.slack or not plain:
            return plain
        return float(brentq(lambda e: gap(e * self.slack) - e, 0, plain, xtol=1e-6))
