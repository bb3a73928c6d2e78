"""Łojasiewicz exponents: the least ν with f(x) ≥ C·d(x)^ν near the zeros of f ≥ 0.

ν is the limiting log-log slope of the lower envelope min{f(x) : d(x) = r}, which the search
follows as r → 0. Whatever it finds is a curve, and so a lower bound on ν.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np
import sympy

from asymptotics.errors import InputError
from asymptotics.inference.lojasiewicz import expressions
from asymptotics.inference.lojasiewicz.networks import RiskLandscape
from asymptotics.inference.lojasiewicz.readings import Finding
from asymptotics.inference.lojasiewicz.results import Exponent
from asymptotics.inference.lojasiewicz.search import search
from asymptotics.networks.optimal import MOST_NODES
from asymptotics.networks.risk import Quadrature
from asymptotics.networks.tanh import TanhNetwork
from asymptotics.studies import seeds

__all__ = ["Exponent", "Finding", "lojasiewicz_exponent", "risk_exponent"]

MOST_SYMBOLS, MOST_COORDINATES, MOST_STARTS = 6, 20, 1000
# The radii are box/2ᵏ. A rescaling can hide the true slope for many decades, so mpmath goes deep.
PRECISE_OCTAVES = (1, 1.5, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96)
SET_OCTAVES = (1, 1.5, *range(2, 8), *range(8, 25, 2))  # a long stride loses its place on the set
FLOAT_OCTAVES = (1, 1.25, 1.5, 1.75, 2, 2.5, *range(3, 25))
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
    rng = seeds.generator(seeds.derive(seed, "exponent"))
    if isinstance(f, sympy.Basic):
        return _of_expression(f, at, distance, box, starts, rng)
    if not callable(f):
        raise InputError(
            f"f must be a sympy expression or a torch function, not {type(f).__name__}"
        )
    return _of_function(f, at, distance, box, starts, rng)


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


def _of_expression(
    f: Any, at: Any, distance: Any, box: float, starts: int, rng: np.random.Generator
) -> Exponent:
    given = (
        [] if distance is None else distance if isinstance(distance, list | tuple) else [distance]
    )
    f, *pieces = map(expressions.check_expression, (f, *given))
    pieces = [part for each in pieces for part in (each.args if each.func is sympy.Min else [each])]
    symbols = sorted(set().union(*(each.free_symbols for each in (f, *pieces))), key=str)
    _check_count("the number of variables", len(symbols), 1, MOST_SYMBOLS)
    point = expressions.read_point(symbols, at)
    expressions.check_zero(f, point)
    landscape = expressions.ExpressionLandscape(f, pieces, point, box)
    rounded = expressions.is_rounded(f)
    twin = expressions.ExpressionLandscape(f, pieces, point, box, rng) if rounded else None
    centre = {str(symbol): float(value) for symbol, value in point.items()}
    radii = [box * 2.0**-octave for octave in (SET_OCTAVES if pieces else PRECISE_OCTAVES)]
    result = search(landscape, radii, centre, starts, rng, twin)
    creased = f.has(*expressions.CREASES) and len(symbols) > 1
    return replace(result, warnings=[*result.warnings, CREASED]) if creased else result


def _of_function(
    f: Any, at: Any, distance: Any, box: float, starts: int, rng: np.random.Generator
) -> Exponent:
    from asymptotics.inference.lojasiewicz import tensors

    point = tensors.read_point(at)
    _check_count("the length of `at`", len(point), 1, MOST_COORDINATES)
    probe = point + box * rng.uniform(-0.1, 0.1, len(point))
    tensors.check_function(f, "f", probe, scalar=True)
    if distance is not None:
        tensors.check_function(distance, "distance", probe, scalar=False)
    landscape = tensors.TensorLandscape(f, distance, point, box)
    if 1e-14 < abs(value := landscape.value(0 * point)) < math.inf:
        raise InputError(f"f is {value:.6g} at the given point, not zero")
    centre = {f"x[{index}]": value for index, value in enumerate(point)}
    return search(landscape, [box * 2.0**-octave for octave in FLOAT_OCTAVES], centre, starts, rng)


def _check_search(box: float, starts: int) -> None:
    if not isinstance(box, Real) or not 1e-30 <= box <= 1e30:
        raise InputError(f"box must be a number from 1e-30 to 1e30, not {box!r}")
    _check_count("starts", starts, 1, MOST_STARTS)


def _check_count(name: str, count: int, least: int, most: int) -> None:
    if not isinstance(count, Integral) or not least <= count <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most}, not {count!r}")
