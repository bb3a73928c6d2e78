import itertools
import math

import numpy as np
import pytest
import sympy

import asymptotics as asy
from asymptotics.formulas.terms import Term
from asymptotics.proving.arithmetic.enclosures import Enclosures
from asymptotics.reporting.mathematics import set_formula

k, m, n, x = sympy.symbols("k m n x")
COUNT = "1..inf:int"


def total(term, first=1):
    return sympy.Sum(term, (k, first, n))


@pytest.mark.parametrize(
    ("term", "bound", "span"),
    [(1 / k, 5, "1..100:int"), (1 / k**2, 1.64, COUNT), (k**-0.5, 1.9 * sympy.sqrt(n), COUNT)],
)
def test_the_first_failure_is_that_of_brute_force(term, bound, span):
    sums = itertools.accumulate(map(sympy.lambdify(k, term), itertools.count(1)))
    limit = sympy.lambdify(n, bound)
    first = next(length for length, value in enumerate(sums, 1) if value > limit(length))
    assert asy.check(total(term) <= bound, n=span, seconds=60).witness == {"n": first}


def test_a_slow_divergence_is_found_in_blocks():
    result = asy.check(total(1 / k) <= 30, n=COUNT, seconds=60)
    assert math.log(result.witness["n"]) + np.euler_gamma > 30


def test_other_variables_two_limits_and_products():
    assert asy.check(total(x**k / k) <= 5, n=COUNT, x="0..1", seconds=60).witness == {
        "n": 83,
        "x": 1,
    }
    assert asy.check(total(1 / k, m) <= 4, n=COUNT, m=COUNT, seconds=60).witness == {
        "n": 31,
        "m": 1,
    }
    assert asy.check(sympy.Product(1 + 1 / k, (k, 1, n)) <= 99, n=COUNT).witness == {"n": 99}
    assert asy.check(total(x**k) <= n, n="1..3:int", x="0..1", seconds=60).verdict == "proved"


def test_a_finite_range_is_covered_whole_and_an_infinite_one_says_how_far():
    assert asy.check(total(1 / k) <= 6, n="1..200:int", seconds=60).verdict == "proved"
    finite = asy.check(total(1 / k) <= 11, n="1..10000:int", seconds=60)
    assert finite.verdict == "supported" and "10,000" in finite.summary and not finite.unexamined
    endless = asy.check(total(1 / k**2) <= 2, n=COUNT, seconds=60)
    assert endless.verdict == "supported" and "1,048,576" in endless.unexamined


def test_a_failure_that_intervals_cannot_confirm_is_not_support():
    assert asy.check(total(1 / k**2) <= 1.64493, n=COUNT, seconds=60).verdict == "refuted"
    result = asy.check(total(1 / k**2) <= 1.644932, n=COUNT, seconds=60)
    assert result.verdict == "inconclusive" and "seems to fail" in result.summary


@pytest.mark.parametrize("bound", [5, 6])
def test_the_echo_shows_the_sum_and_its_range(bound):
    result = asy.check(total(1 / k) <= bound, n="1..100:int")
    assert result.claim == f"sum(1/k, k = 1..n) <= {bound} for n in {{1, …, 100}}"
    assert set_formula(result.statement.inequality.latex(), True)


@pytest.mark.parametrize("length", [0, 1, 7, 5000, 5001, 6543, 10**9])
def test_enclosures_hold_the_closed_forms(length):
    intervals = Enclosures(20)
    values = {"n": intervals.rational(length)}
    for series, exact in [
        (total(k**2), length * (length + 1) * (2 * length + 1) // 6),
        (sympy.Product(1 + 1 / k, (k, 1, n)), length + 1),
    ]:
        found = intervals.enclose(Term.from_sympy(series), values)
        assert found.low <= exact <= found.high


def test_floating_point_sums_match_loops():
    term = Term.from_sympy(sympy.Sum(x / (k * m + n), (k, m, n), (m, 2, n)))
    lengths, values = np.arange(6.0)[:, None], np.array([[0.5, 3.0]])
    loops = [
        [sum(v / (i * j + a) for j in range(2, a + 1) for i in range(j, a + 1)) for v in values[0]]
        for a in range(6)
    ]
    np.testing.assert_allclose(term.evaluate({"n": lengths, "x": values}), loops)
