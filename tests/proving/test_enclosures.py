"""Every enclosure holds the value that mpmath computes with many more digits."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy

from asymptotics.formulas.parser import parse
from asymptotics.formulas.terms import ARITHMETIC, FUNCTIONS
from asymptotics.proving.arithmetic.anchors import AnchoredEnclosures
from asymptotics.proving.arithmetic.enclosures import Enclosures
from asymptotics.proving.arithmetic.intervals import Undefined
from asymptotics.proving.inequalities.statement import Bounds

CALLS = ["binomial(9/2, x)" if name == "binomial" else f"{name}(x)" for name in FUNCTIONS]
FORMULAS = [*CALLS, "x^3", "x^-2", "x^x", "2^x", "|x|^(1/3)", "x (1 - x)/(x + 1)", "max(x, 1/x)"]
STEPS = [Fraction(1, 2**k) for k in (1, 7, 30, 52, 53, 60, 66, 67, 70, 75, 80, 100, 135, 140, 300)]
HUGE = [3 * Fraction(2) ** k + 1 for k in (5, 20, 64, 100, 400)]
POINTS = [0, 1, *STEPS, *(1 + s for s in STEPS), *(1 - s for s in STEPS), *HUGE, Fraction(1, 3)]
POINTS = [sympy.Rational(sign * x) for x in POINTS for sign in (1, -1)]

mp = mpmath.MPContext()
mp.prec = 1400
ORACLE = ARITHMETIC | {name: getattr(mp, name, None) for name in FUNCTIONS}
ORACLE |= {
    "abs": abs,
    "min": lambda *parts: min(parts),
    "max": lambda *parts: max(parts),
    "cbrt": lambda x: mp.sign(x) * mp.cbrt(abs(x)),
    "log2": lambda x: mp.log(x, 2),
    "Phi": lambda x: mp.erfc(-x / mp.sqrt(2)) / 2,
    "number": mp.mpf,
}


def assert_holds(enclosure, term, x):
    value = term.fold(ORACLE | {"name": lambda _: mp.mpf(x.p) / x.q})
    low, high = map(mp.mpf, Bounds.of(enclosure))
    slack = abs(value) * mp.mpf(2) ** -900  # the oracle's own round-off
    assert low - slack <= value <= high + slack, (term, x)


@pytest.mark.parametrize("arithmetic", [Enclosures(20), Enclosures(40), AnchoredEnclosures(20)])
@pytest.mark.parametrize("text", FORMULAS)
def test_at_points_near_0_and_1_and_far_out(text, arithmetic):
    term, sharp = parse(text), 0
    for x in POINTS:
        try:
            found = arithmetic.interval(arithmetic.enclose(term, {"x": arithmetic.number(x)}))
        except Undefined:
            continue
        assert_holds(found, term, x)
        sharp += Bounds.of(found).sharp
    assert sharp >= 30


@pytest.mark.parametrize("text", FORMULAS)
def test_on_intervals_that_may_be_unbounded(text):
    rng, arithmetic, term, enclosed = np.random.default_rng(0), Enclosures(20), parse(text), 0
    marks = [
        -sympy.oo,
        sympy.oo,
        *map(sympy.Rational, rng.integers(-32, 160, 60) / 32),
        *POINTS[:6],
    ]
    for low, high in (sorted(rng.choice(marks, 2, replace=False)) for _ in range(150)):
        try:
            found = arithmetic.enclose(term, {"x": arithmetic.between(low, high)})
        except Undefined:
            continue
        enclosed, low, high = enclosed + 1, max(low, sympy.S(-50)), min(high, sympy.S(50))
        for k in range(7):
            assert_holds(found, term, low + (high - low) * k / 6)
    assert enclosed >= 3


@pytest.mark.parametrize(
    ("text", "low", "high"),
    [
        ("tan(x)", 1, 2),
        ("gamma(x)", -1.5, -0.5),
        ("1/x", 0, 1),
        ("x^(1/2)", -1, 1),
        ("atanh(x)", 0, 1),
    ],
)
def test_an_interval_that_holds_a_singularity_has_none(text, low, high):
    arithmetic = Enclosures(20)
    with pytest.raises(Undefined):
        arithmetic.enclose(
            parse(text), {"x": arithmetic.between(*map(sympy.Rational, (low, high)))}
        )
