"""A sympy expression as a landscape, evaluated with as many digits as it takes."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations_with_replacement
from numbers import Number
from typing import Any

import mpmath
import numpy as np
import sympy
from sympy.core.function import AppliedUndef

from asymptotics.errors import InputError
from asymptotics.singularities.landscape import Expansion, Landscape, Level, soft_minimum
from asymptotics.singularities.precision import Real, Reals

Point = dict[sympy.Symbol, sympy.Expr]
MOST_OPERATIONS = 2000
EXACT_DIGITS = 12  # a Float that is no longer than this was typed, not rounded
ROUNDING = sympy.Rational(1, 10**14)  # generous, since random changes can nearly cancel
KINKED = (sympy.Abs, sympy.Max, sympy.Min, sympy.Piecewise, sympy.sign, sympy.floor, sympy.ceiling)


class ExpressionLandscape(Landscape):
    """f(at + x), with the distances to the pieces of its zero set, if it is more than `at`.

    With `rounding`, every long Float is moved at random by a few rounding errors.
    """

    least_digits, most_digits = 30, 1500

    def __init__(
        self,
        f: sympy.Expr,
        distances: Sequence[sympy.Expr],
        at: Point,
        box: float,
        rounding: np.random.Generator | None = None,
    ) -> None:
        self.dimension, self.box = len(at), box
        x = sympy.symbols(f"x:{len(at)}", real=True, seq=True)
        shift = {old: at[old] + new for old, new in zip(at, x, strict=True)}
        f, *pieces = (exact(each, rounding).xreplace(shift) for each in (f, *distances))
        pieces = [d for each in pieces for d in (each.args if each.func is sympy.Min else [each])]
        gradient = [_derivative(f, each) for each in x]
        pairs = combinations_with_replacement(range(len(x)), 2)
        hessian = [_derivative(gradient[row], x[column]) for row, column in pairs]
        self._value, self._expansion = _compile(x, [f]), _compile(x, [f, *gradient, *hessian])
        rows = [term for d in pieces for term in (d, *(_derivative(d, each) for each in x))]
        self._pieces = _compile(x, rows) if pieces else None
        self._upper = np.triu_indices(len(x))

    def value(self, x: Reals) -> Real:
        values = self._value(x)
        return math.inf if values is None else values[0]

    def expansion(self, x: Reals) -> Expansion | None:
        values, size = self._expansion(x), len(x)
        if values is None:
            return None
        hessian = np.empty((size, size), dtype=object)
        hessian[self._upper] = hessian.T[self._upper] = values[size + 1 :]
        return Expansion(values[0], values[1 : size + 1], hessian)

    def level(self, x: Reals) -> Level:
        if self._pieces is None:
            return super().level(x)
        values = self._pieces(x)
        rows = (np.zeros(len(x) + 1) if values is None else values).reshape(-1, len(x) + 1)
        return soft_minimum(rows[:, 0], rows[:, 1:])


def check_expression(expression: Any) -> sympy.Expr:
    if not isinstance(expression, sympy.Expr) or expression.is_Matrix:
        raise InputError(f"expected a scalar sympy expression, not {type(expression).__name__}")
    if unknown := expression.atoms(AppliedUndef, sympy.Integral, sympy.Derivative, sympy.Limit):
        raise InputError(f"{min(map(str, unknown))} cannot be evaluated")
    if (size := sympy.count_ops(expression)) > MOST_OPERATIONS:
        raise InputError(f"the expression has {size} operations; the limit is {MOST_OPERATIONS}")
    return expression


def read_point(symbols: list[sympy.Symbol], at: Any) -> Point:
    """`at` as a value for each symbol. It maps symbols or names, or lists values in their order."""
    names = [str(symbol) for symbol in symbols]
    if len(set(names)) < len(names):
        raise InputError("two different symbols have the same name")
    if at is not None and not isinstance(at, Mapping):
        if np.shape(at) != (len(names),):
            raise InputError(f"`at` needs a value for each of {', '.join(names)}")
        at = dict(zip(names, at, strict=True))
    values = {str(key): value for key, value in (at or {}).items()}
    if unknown := sorted(set(values) - set(names)):
        raise InputError(f"`at` names {unknown[0]}, which is not a variable of f")
    point = {}
    for symbol in symbols:
        value = values.get(str(symbol), 0)
        number = sympy.sympify(value if isinstance(value, Number | sympy.Expr) else math.nan)
        if not (number.is_number and number.is_real):
            raise InputError(f"`at` must give {symbol} a real number, not {value!r}")
        point[symbol] = exact(number)
    return point


def value_at(f: sympy.Expr, at: Point) -> sympy.Expr:
    """f at the point, or 0 if it is undefined there, as exp(−1/x²) is at 0."""
    try:
        value = exact(f).xreplace(at).evalf(30, chop=1e-100)
    except (TypeError, ValueError):  # sympy will not compare an undefined value
        return sympy.S.Zero
    return value if value.is_number and value.is_finite else sympy.S.Zero


def is_rounded(expression: sympy.Expr) -> bool:
    return any(_typed(number) is None for number in expression.atoms(sympy.Float))


def exact(expression: sympy.Expr, rounding: np.random.Generator | None = None) -> sympy.Expr:
    """Floats as fractions: 0.1 is 1/10, and a long Float is its binary value."""
    fractions = {}
    for number in sorted(expression.atoms(sympy.Float)):
        change = int(rounding.integers(-999, 1000)) * ROUNDING / 1000 if rounding else 0
        fractions[number] = _typed(number) or sympy.Rational(number) * (1 + change)
    return expression.xreplace(fractions)


def _typed(number: sympy.Float) -> sympy.Rational | None:
    """The short decimal that this Float stands for, if there is one."""
    decimal = sympy.Rational(str(sympy.Float(number, EXACT_DIGITS)))
    return decimal if float(decimal) == float(number) else None


def _derivative(expression: sympy.Expr, x: sympy.Symbol) -> sympy.Expr:
    """The derivative away from kinks and jumps."""
    derivative = expression.diff(x).replace(sympy.DiracDelta, lambda *_: sympy.S.Zero)
    return derivative.replace(
        lambda part: isinstance(part, sympy.Derivative | sympy.Subs) and part.has(*KINKED),
        lambda _: sympy.S.Zero,
    )


def _compile(x: Sequence[sympy.Symbol], terms: list[sympy.Expr]) -> Callable[[Reals], Reals | None]:
    """x ↦ the terms' values, or None unless all are real and finite."""
    try:
        function = sympy.lambdify(x, terms, "mpmath", cse=True, docstring_limit=0)
    except (NotImplementedError, ValueError, KeyError) as error:
        raise InputError("the expression has a part that mpmath cannot differentiate") from error

    def evaluate(point: Reals) -> Reals | None:
        try:
            values = [mpmath.mpf(value) for value in function(*point)]
        except (ArithmeticError, TypeError, ValueError):  # a pole, or a complex number
            return None
        except NameError as error:
            raise InputError(f"mpmath has no function {error.name}") from error
        return np.array(values) if all(map(mpmath.isfinite, values)) else None

    return evaluate
