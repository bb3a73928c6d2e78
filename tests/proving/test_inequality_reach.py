"""Failures that a plain search misses: tight, far out, narrow, on a surface, or undefined."""

import math

import pytest
import sympy

import asymptotics as asy

UNIT, COUNT = "0..1", "3..inf:int"
SIMPLEX = {"x": UNIT, "y": UNIT, "z": UNIT}
k, n = sympy.symbols("k n")


def check(claim, **ranges):
    return asy.check(claim, seconds=60, **ranges)


def test_sides_that_agree_to_hundreds_of_bits():
    assert check("exp(2^-n) <= 1+2^-n", n="80..120:int").witness == {"n": 80}
    assert check("1+2^-n < exp(2^-n)", n="1..200:int").verdict == "proved"
    result = check("log(1+exp(x)) > x", x="0..inf")
    assert result.verdict == "proved" and "sympy" in result.evidence().trusted[0]


def test_a_witness_may_be_far_beyond_floating_point():
    for bound in (7, 8):
        first = check(f"log(log(n)) <= {bound}", n=COUNT).witness["n"]
        assert math.log(math.log(first)) > bound > math.log(math.log(first // 10))
    log = math.log(check("n^(1/100) <= log(n)^2", n=COUNT).witness["n"])
    assert log / 100 > 2 * math.log(log)
    assert check("log(log(log(n))) <= 7", n="16..inf:int").witness == {"n": "10^(10^476)"}
    assert check("log(x) >= -1000", x="(0, 1)").witness == {"x": "1e-435"}
    assert check("log(log(1/(1 - x))) <= 20", x="(0, 1)").verdict == "refuted"
    assert check("log(log(x)) <= 9 + 1/y", x="3..", y="3..", given="x < y").verdict == "refuted"
    assert check("(-1)^(n+1) log(log(n)) <= 7", n=COUNT).witness["n"] % 2 == 1
    assert check("log(1/x) x^3 y/(x^6 + y^2) <= 200", x="(0, 1]", y="(0, 1]").verdict == "refuted"


@pytest.mark.parametrize(
    "claim",
    [
        "log(log(log(log(n)))) <= 9",
        "n + log(log(log(n))) <= n + 7",
        sympy.Sum(1 / (k * sympy.log(k)), (k, 2, n)) <= 10,
        "log(log(n)) sin(n) <= 8",
        "sqrt(1000 - log(n)) >= 0",
        sympy.Sum(1 / k**2, (k, 1, n)) <= 1.644934,
        sympy.Sum(sympy.log(k), (k, 1, n)) <= 1000 * n,
        n * sympy.Sum(1 / (k * sympy.log(k)), (k, 2, n)) <= 7 * n,
        sympy.Sum(1 / k**2 + 1 / (10**12 * k), (k, 1, n)) <= 2,
        sympy.Sum(k**-0.999, (k, 1, n)) <= 1000 * sympy.log(n),
    ],
)
def test_a_failure_beyond_any_witness_gets_no_support(claim):
    assert check(claim, n="100..inf:int").verdict == "inconclusive"


@pytest.mark.parametrize(
    "given", [["x+y+z <= 1", "x+y+z >= 1"], "2x + 2y = 2 - 2z", "1 <= x+y+z <= 1.000001"]
)
def test_a_thin_feasible_set_is_searched(given):
    x, y, z = (check("x*y^2*z^3 <= 0.002", given=given, **SIMPLEX).witness[v] for v in "xyz")
    assert x * y**2 * z**3 > 0.002 and x + y + z == pytest.approx(1, abs=2e-6)


def test_an_equation_is_solved_or_else_nothing_is_supported():
    assert check("x*y^2*z^3 <= 1/432", given="x+y+z = 1", **SIMPLEX).verdict.holds
    assert check("x + y <= sqrt(2)", x=UNIT, y=UNIT, given="x^2 + y^2 = 1").verdict == "proved"
    assert check("x + y >= -1.414", x="..", y="..", given="x^2 + y^2 = 1").witness["y"] < 0
    # It fails near x = y = 0.55, on a curve that meets the grid only at its ends.
    result = check("x y <= 0.1", x=UNIT, y=UNIT, given="2^x + 2^y = 3")
    assert result.verdict == "inconclusive" and "room to spare" in result.summary


@pytest.mark.parametrize(
    ("claim", "top"),
    [
        ("exp(-(x-371)^2-(y-512)^2) <= 0.5", (371, 512)),
        ("2 x y + exp(-(x-371)^2-(y-371)^2) <= x^2 + y^2 + 0.5", (371, 371)),
        ("1/(1 + 1e6 (x-12.5)^2 + 1e6 (y-901)^2) + sin(x y)/10 <= 0.7", (12.5, 901)),
    ],
)
def test_a_narrow_peak_is_found(claim, top):
    assert math.dist(check(claim, x="0..1000", y="0..1000").witness.values(), top) < 1


@pytest.mark.parametrize(
    "claim",
    [
        "tan(x)*cos(x) <= sin(x)",
        "(cos(x) - x)/(cos(x) - x) <= 1",
        "1/(1 - sin(x^2 + x)) >= 0",
        "exp(log((x^2 - 2)^2)) >= 0",
        "0 * sqrt((x - 1.234567)^2 - 1e-12) <= 1",
    ],
)
def test_a_hole_inside_the_range_is_named(claim):
    result = check(claim, x="0..3")
    assert result.verdict == "inconclusive" and "undefined" in result.summary


def test_a_condition_may_be_met_at_a_single_point():
    assert check("x <= 0.6", x=UNIT, given="(x-0.5)(x-0.8123)^2 <= 0").witness == {"x": 0.8123}
    assert check("x < 1", x=UNIT, y=UNIT, given="x <= 1 - (y-0.377)^2").witness["y"] == 0.377


def test_the_lemmas_of_hoeffding_and_young_hold():
    assert check("log(1-p+p exp(t)) - p t <= t^2/8", p=UNIT, t="..").verdict.holds
    ranges = {"x": "0<..", "y": "0<..", "p": "1<..", "q": "1<.."}
    assert check("x y <= x^p/p + y^q/q", given="1/p + 1/q = 1", **ranges).verdict.holds


def test_a_hole_that_the_ranges_or_conditions_avoid_is_no_obstacle():
    assert check("1/(2n - 1) <= 1", n="0..inf:int").verdict == "proved"
    assert check("(x^2 - y^2)/(x - y) <= x + y", x=UNIT, y=UNIT, given="x > y").verdict == "proved"
