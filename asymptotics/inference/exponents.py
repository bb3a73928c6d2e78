"""Łojasiewicz exponents: the least ν with f(x) ≥ C·d(x)^ν near the zeros of f ≥ 0.

ν is the limiting log-log slope of the lower envelope min{f(x) : d(x) = r}, which the search
follows as r → 0. Whatever it finds is a curve, and so a lower bound on ν.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral, Real
from typing import Any

import numpy as np
import sympy

from asymptotics.errors import InputError
from asymptotics.formulas.terms import Term
from asymptotics.inference.risk_landscape import RiskLandscape
from asymptotics.networks.optimal import MOST_NODES
from asymptotics.networks.risk import Quadrature
from asymptotics.networks.tanh import TanhNetwork
from asymptotics.singularities import expressions
from asymptotics.singularities.expressions import Point
from asymptotics.singularities.readings import Finding
from asymptotics.singularities.results import Exponent
from asymptotics.singularities.search import search
from asymptotics.studies import seeds

__all__ = ["Exponent", "Finding", "lojasiewicz_exponent", "risk_exponent"]

MOST_SYMBOLS, MOST_COORDINATES, MOST_STARTS = 6, 20, 1000
# The radii are box/2ᵏ. A rescaling can hide the true slope for many decades, so mpmath goes deep.
PRECISE_OCTAVES = (1, 1.5, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96)
SET_OCTAVES = (1, 1.5, *range(2, 8), *range(8, 25, 2))  # a long stride loses its place on the set
FLOAT_OCTAVES = (1, 1.25, 1.5, 1.75, 2, 2.5, *range(3, 25))
IN_FLOAT64 = (
    "The search stayed in float64, since the function could not be read as a formula: {}. "
    "If it is badly scaled, the true slope may lie out of reach and be larger."
)
CREASED = "f has a crease, on which the search can stall and report too small an exponent."


def lojasiewicz_exponent(
    f: sympy.Expr | Callable[..., Any],
    at: Mapping[Any, Any] | Sequence[Any] | np.ndarray | None = None,
    *,
    distance: Any = None,
    box: float = 1.0,
    starts: int = 16,
    seed: int = 0,
) -> Exponent:
    """Estimate the least ν with f ≥ C·d^ν near the zero `at`, by a blind search.

    `f` is a sympy expression, with `at` a mapping from its symbols or their names (by default the
    origin), or a torch function of one vector, with `at` a vector of that length. d is the distance
    to `at`. If the zero is not isolated, give the `distance` to the zero set in the same form as
    f, or the distances to its pieces; ν is then the worst within `box` of `at` in each coordinate.
    """
    _check_search(box, starts)
    plan = _Search(float(box), starts, seeds.generator(seeds.derive(seed, "exponent")))
    if isinstance(f, sympy.Basic):
        return plan.expression(f, at, distance)
    if not callable(f):
        raise InputError(
            f"f must be a sympy expression or a torch function, not {type(f).__name__}"
        )
    return plan.function(f, at, distance)


def of_formula(
    f: Term, at: Mapping[str, Any], distance: Term | None, seed: int
) -> Iterator[Exponent]:
    """The exponent of a parsed formula, as the one item of a task for a worker."""
    symbols = {
        name: sympy.Symbol(name, real=True) for name in f.variables | (distance or f).variables
    }
    expression = f.to_sympy(symbols, expressions.EXACT_DIGITS)
    yield lojasiewicz_exponent(
        expression, at, distance=distance and distance.to_sympy(symbols), seed=seed
    )


def risk_exponent(
    truth: TanhNetwork,
    redundant: int,
    law: Quadrature | None = None,
    *,
    box: float = 1.6,
    octaves: int = 6,
    starts: int = 16,
    seed: int = 0,
) -> Exponent:
    """The least ν with E(f_α − f*)² ≥ C·d(α, Q)^ν, for `redundant` nodes more than the truth has.

    X has the given `law`, by default uniform on [−1, 1]ᵈ. The search keeps ‖α‖∞ ≤ `box`, and
    halves the distance from about 1/4 for `octaves` radii in all.
    """
    _check_search(box, starts)
    _check_count("redundant", redundant, int(not truth.live), MOST_NODES - truth.live)
    _check_count("octaves", octaves, 4, 24)
    if abs(np.append(truth.nodes, truth.b2)).max() > box:
        raise InputError(f"the truth lies outside the box ‖α‖∞ ≤ {box}")
    landscape = RiskLandscape(truth, redundant, law or Quadrature.uniform(truth.inputs), box)
    radii = [2.0 ** -(2 + octave) for octave in range(octaves)]
    rng = seeds.generator(seeds.derive(seed, "exponent"))
    return search(landscape, radii, dict.fromkeys(landscape.names, 0.0), starts, rng)


@dataclass(frozen=True)
class _Search:
    """The search on a user's function, in whichever form it comes."""

    box: float
    starts: int
    rng: np.random.Generator

    def expression(self, f: Any, at: Any, distance: Any) -> Exponent:
        given = distance if isinstance(distance, list | tuple) else [distance]
        f, *pieces = map(expressions.check_expression, [f] if distance is None else [f, *given])
        symbols = sorted(set().union(*(each.free_symbols for each in (f, *pieces))), key=str)
        if not 1 <= len(symbols) <= MOST_SYMBOLS:
            raise InputError(f"f must have 1 to {MOST_SYMBOLS} variables, not {len(symbols)}")
        point = expressions.read_point(symbols, at)
        expressions.check_zero(f, point)
        return self._precise(f, pieces, point)

    def function(self, f: Any, at: Any, distance: Any) -> Exponent:
        from asymptotics.singularities import tensors, tracing

        point = tensors.read_point(at)
        _check_count("the length of `at`", len(point), 1, MOST_COORDINATES)
        probe = point + self.box * self.rng.uniform(-0.5, 0.5, len(point))
        tensors.check_functions(f, distance, point, probe)
        symbols = [sympy.Symbol(f"x[{index}]", real=True) for index in range(len(point))]
        try:
            if len(symbols) > MOST_SYMBOLS:
                raise tracing.Untraceable(f"it has more than {MOST_SYMBOLS} coordinates")
            (formula,) = tracing.trace(f, symbols, probe)
            pieces = [] if distance is None else tracing.trace(distance, symbols, probe)
            centre = expressions.read_point(symbols, point)
            if expressions.is_zero(formula, centre):
                return self._precise(formula, pieces, centre)
            reason = "the given point is its zero only to rounding"
        except tracing.Untraceable as error:
            reason = str(error)
        landscape = tensors.TensorLandscape(f, distance, point, self.box)
        names = dict(zip(map(str, symbols), point, strict=True))
        result = search(landscape, self._radii(FLOAT_OCTAVES), names, self.starts, self.rng)
        return replace(result, warnings=[*result.warnings, IN_FLOAT64.format(reason)])

    def _precise(self, f: sympy.Expr, pieces: list[sympy.Expr], point: Point) -> Exponent:
        landscape = partial(expressions.ExpressionLandscape, f, pieces, point, self.box)
        twin = landscape(self.rng) if expressions.is_rounded(f) else None
        centre = {str(symbol): float(value) for symbol, value in point.items()}
        radii = self._radii(SET_OCTAVES if pieces else PRECISE_OCTAVES)
        result = search(landscape(), radii, centre, self.starts, self.rng, twin)
        creased = f.has(*expressions.CREASES) and len(point) > 1
        return replace(result, warnings=[*result.warnings, CREASED]) if creased else result

    def _radii(self, octaves: Sequence[float]) -> list[float]:
        return [self.box * 2.0**-octave for octave in octaves]


def _check_search(box: float, starts: int) -> None:
    if not isinstance(box, Real) or not 1e-30 <= box <= 1e30:
        raise InputError(f"box must be a number from 1e-30 to 1e30, not {box!r}")
    _check_count("starts", starts, 1, MOST_STARTS)


def _check_count(name: str, count: int, least: int, most: int) -> None:
    if not isinstance(count, Integral) or not least <= count <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most}, not {count!r}")
