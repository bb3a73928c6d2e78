"""Łojasiewicz exponents: the least ν with f(x) ≥ C·d(x)^ν near the zeros of f ≥ 0.

ν is the limiting log-log slope of the lower envelope min{f(x) : d(x) = r}, which the search
follows as r → 0. Whatever it finds is a curve, and so a lower bound on ν.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import sympy

from asymptotics.errors import InputError, whole
from asymptotics.formulas.terms import Term
from asymptotics.singularities import expressions
from asymptotics.singularities.expressions import Point
from asymptotics.singularities.results import Exponent
from asymptotics.singularities.search import Options, search

MOST_SYMBOLS, MOST_COORDINATES = 6, 20
# The radii are box/2ᵏ. A rescaling can hide the true slope for many decades, so mpmath goes deep.
PRECISE_OCTAVES = (1, 1.5, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96)
SET_OCTAVES = (1, 1.5, *range(2, 8), *range(8, 25, 2))  # longer steps jump along the set
FLOAT_OCTAVES = (1, 1.25, 1.5, 1.75, 2, 2.5, *range(3, 25))
IN_FLOAT64 = (
    "The search stayed in float64, since the function could not be read as a formula: {}. "
    "If it is badly scaled, the true slope may lie out of reach and be larger."
)
NONSMOOTH = "f has a crease, on which the search can stall and report too small an exponent."


def lojasiewicz_exponent(
    f: sympy.Expr | Callable[..., Any],
    at: Mapping[Any, Any] | Sequence[Any] | np.ndarray | None = None,
    *,
    distance: Any = None,
    box: float = 1.0,
    starts: int = 16,
    seed: int = 0,
) -> Exponent:
    """The least ν with f ≥ C·d^ν near a zero of f ≥ 0, as far as a search can tell.

    Parameters
    ----------
    f, at
        A sympy expression, and its zero as a mapping from symbols or names (by default the
        origin). Or a torch function of one vector, and its zero as a vector.
    distance, box
        d is the distance to `at`. If the zero is not isolated, give that to the zero set, or to
        each of its pieces, in the form of f. ν is the worst within `box` of `at`, by coordinate.
    starts, seed
        The number of random starts, and their seed.

    Examples
    --------
    >>> from sympy.abc import x, y
    >>> round(asy.lojasiewicz_exponent((y - x**2) ** 2 + x**6).exponent, 3)
    6.0
    """
    options = Options(box, starts, seed)
    if isinstance(f, sympy.Basic):
        return _of_expression(options, f, at, distance)
    if not callable(f):
        kind = type(f).__name__
        raise InputError(f"f must be a sympy expression or a torch function, not {kind}")
    return _of_function(options, f, at, distance)


def of_formula(f: Term, at: Mapping[str, Any], d: Term | None, seed: int) -> Iterator[Exponent]:
    """The exponent of a parsed formula, as the one item of a task for a worker."""
    symbols = {name: sympy.Symbol(name, real=True) for name in f.variables | (d or f).variables}
    expression = f.to_sympy(symbols, expressions.EXACT_DIGITS)
    yield lojasiewicz_exponent(expression, at, distance=d and d.to_sympy(symbols), seed=seed)


def _of_expression(options: Options, f: Any, at: Any, distance: Any) -> Exponent:
    given = distance if isinstance(distance, list | tuple) else [distance]
    f, *pieces = map(expressions.check_expression, [f] if distance is None else [f, *given])
    symbols = sorted(set().union(*(each.free_symbols for each in (f, *pieces))), key=str)
    if not 1 <= len(symbols) <= MOST_SYMBOLS:
        raise InputError(f"f must have 1 to {MOST_SYMBOLS} variables, not {len(symbols)}")
    point = expressions.read_point(symbols, at)
    if value := expressions.value_at(f, point):
        place = ", ".join(f"{symbol} = {float(number):g}" for symbol, number in point.items())
        raise InputError(f"f is {value.evalf(6)} at {place}, not zero")
    return _in_high_precision(options, f, pieces, point)


def _of_function(options: Options, f: Any, at: Any, distance: Any) -> Exponent:
    from asymptotics.singularities import tensors, tracing

    point = tensors.read_point(at)
    whole("the length of `at`", len(point), 1, MOST_COORDINATES)
    probe = point + options.box * options.rng.uniform(-0.5, 0.5, len(point))
    tensors.check_functions(f, distance, point, probe)
    symbols = [sympy.Symbol(f"x[{index}]", real=True) for index in range(len(point))]
    try:
        if len(symbols) > MOST_SYMBOLS:
            raise tracing.Untraceable(f"it has more than {MOST_SYMBOLS} coordinates")
        (formula,) = tracing.trace(f, symbols, probe)
        pieces = [] if distance is None else tracing.trace(distance, symbols, probe)
        centre = expressions.read_point(symbols, point)
        if not expressions.value_at(formula, centre):
            return _in_high_precision(options, formula, pieces, centre)
        reason = "the given point is its zero only to rounding"
    except tracing.Untraceable as error:
        reason = str(error)
    landscape = tensors.TensorLandscape(f, distance, point, options.box)
    names = dict(zip(map(str, symbols), point, strict=True))
    result = search(landscape, options.radii(FLOAT_OCTAVES), names, options)
    return replace(result, warnings=[*result.warnings, IN_FLOAT64.format(reason)])


def _in_high_precision(options: Options, f: Any, pieces: list[Any], point: Point) -> Exponent:
    landscape = partial(expressions.ExpressionLandscape, f, pieces, point, options.box)
    perturbed = landscape(options.rng) if expressions.is_rounded(f) else None
    centre = {str(symbol): float(value) for symbol, value in point.items()}
    radii = options.radii(SET_OCTAVES if pieces else PRECISE_OCTAVES)
    result = search(landscape(), radii, centre, options, perturbed)
    nonsmooth = f.has(*expressions.KINKED) and len(point) > 1
    return replace(result, warnings=[*result.warnings, NONSMOOTH]) if nonsmooth else result
