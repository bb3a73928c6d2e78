import mpmath
import pytest
import sympy

import asymptotics as asy
from asymptotics.formulas.parser import parse
from asymptotics.proving.arithmetic.anchors import AnchoredEnclosures
from asymptotics.proving.arithmetic.enclosures import Enclosures
from asymptotics.proving.arithmetic.intervals import Undefined
from asymptotics.proving.inequalities.results import backed, sides
from asymptotics.proving.inequalities.statement import Bounds

TAIL, DENSITY = "(1 - erf(x/sqrt(2)))/2", "exp(-x^2/2)/sqrt(2 pi)"


@pytest.mark.parametrize(
    ("claim", "span"),
    [
        (f"{TAIL} >= 2 {DENSITY}/x", "150..1000"),
        (f"{TAIL} <= exp(-x^2)", "150..1000"),
        (f"{TAIL} >= x {DENSITY}/(x^2 + 0.9999)", "(0, inf)"),
        ("Phi(x) >= 1 - exp(-x^2)", "150..1000"),
        ("erfc(-x) >= 2", "150..1000"),
        ("1 - tanh(x) <= exp(-2x)", "2000..3000"),
        ("log(1 + exp(-x)) <= 0.999 exp(-x)", "2000..3000"),
        ("sqrt(1 + exp(-x)) <= 1", "2000..3000"),
        ("x + exp(-x) <= x", "2000..3000"),
        ("log(1 - erf(x)) >= -x^2", "150..1000"),
        ("1 - Phi(x) >= exp(-x^2/2) (1/(5x) + max(0, 1 - |x - 400|/30))", "150..1000"),
    ],
)
def test_a_failure_hidden_by_cancellation_is_found(claim, span):
    assert asy.check(claim, x=span, seconds=60).verdict == "refuted"


@pytest.mark.parametrize(
    ("claim", "ranges"),
    [
        ("atan(x) + exp(-x^2) <= atan(x) + max(0, 100 - x)", {"x": "1..1000"}),
        ("sin(y + exp(-x^2)) <= sin(y)", {"x": "150..1000", "y": "0.5..1"}),
        ("sin(n + exp(-n^2)) <= sin(n)", {"n": "150..160:int"}),
    ],
)
def test_a_failure_too_fine_to_see_is_not_support(claim, ranges, monkeypatch, in_process):
    monkeypatch.setattr("asymptotics.proving.inequalities.subdivision.WORK", 2000)
    result = asy.check(claim, ranges, seconds=60)
    assert result.verdict == "inconclusive" and result.best_constant is None
    assert "not examined" in result.unexamined and result.unexamined in result.summary


def test_an_end_at_which_the_sides_cannot_be_compared_gets_no_support(monkeypatch, in_process):
    monkeypatch.setattr("asymptotics.proving.inequalities.subdivision.WORK", 0)

    result = asy.check("sin(x + exp(-x/1000)) <= sin(x) + exp(-x/1000)", x="1..inf", seconds=60)
    assert result.verdict == "inconclusive" and "x → ∞" in result.summary
    assert "to ∞" in result.unexamined


def test_the_printed_sides_are_right_in_the_far_tail():
    result = asy.check(f"{TAIL} <= {DENSITY}/x", x="100..200", seconds=60)
    x = mpmath.mpf(float(result.exact_point["x"]))
    assert result.verdict.holds
    for shown, true in zip(
        sides(result.reading), (mpmath.ncdf(-x), mpmath.npdf(x) / x), strict=True
    ):
        assert abs(mpmath.mpf(shown) / true - 1) < 1e-5


def test_only_digits_that_both_bounds_share_are_printed():
    assert backed(Bounds(mpmath.mpf("1.23411"), mpmath.mpf("1.23438")), 6) == "1.234"
    assert backed(Bounds(mpmath.mpf(0), mpmath.mpf("5e-706")), 6) == "a number in [0.0, 5.05e-706]"


@pytest.mark.parametrize(
    "text",
    [
        "(1 - erf(x))/(2 + tanh(x))",
        "Phi(x)^3 - erfc(x) Phi(-x)",
        "(3 + exp(-x^2))^-2 + erf(x)^x",
        "sqrt(1 + exp(-x^2)) log(Phi(x))",
        "|erf(x) - tanh(x)| + max(Phi(x), erf(x)) - min(1, erfc(x))",
        "exp(exp(-x^2)) (x + erfc(x))^4",
    ],
)
def test_anchored_enclosures_agree_with_plain_ones_of_far_more_digits(text):
    anchored, plain, term, compared = AnchoredEnclosures(20), Enclosures(400), parse(text), 0
    for x in map(sympy.Rational, ("-12", "-3/2", "0", "1/3", "1", "5/2", "6", "12")):
        try:
            truth = plain.enclose(term, {"x": plain.number(x)})
        except Undefined:
            continue
        value, compared = anchored.enclose(term, {"x": anchored.number(x)}), compared + 1
        with plain.precision():
            assert (truth - plain.rational(*value.anchor.as_integer_ratio()) - value.rest).has_zero
        found = anchored.interval(value)
        assert found.high - found.low <= 1e-15 * abs(found).high
    assert compared >= 5


def test_binomial_coefficients():
    assert asy.check("binomial(n, k) <= 2^n", n="0..20:int", k="0..30:int").verdict == "proved"
    assert asy.check("binomial(2n, n) <= 3^n", n="1..inf:int").witness == {"n": 5}


@pytest.mark.parametrize("zero", ["tanh(x/3 - x/3)", "sin(x)^2 + cos(x)^2 - 1"])
def test_a_side_that_cancels_to_zero_does_not_hide_a_narrow_failure(zero):
    claim = f"{zero} <= tanh(sin(x)) + 0.761594155955764888119458282604793590"  # tanh 1 is …5904127
    assert asy.check(claim + "40", x="-2..-1").verdict == "refuted"
    assert asy.check(claim + "42", x="-2..-1").verdict != "refuted"
