import flint
import mpmath
import numpy as np
import pytest
import sympy

import asymptotics as asy
from asymptotics.formulas.parser import parse
from asymptotics.formulas.ranges import as_range
from asymptotics.proving.inequalities import algebra, bisection
from asymptotics.proving.inequalities.statement import Inequality, Statement
from asymptotics.proving.inequalities.subdivision import by_subdivision
from asymptotics.studies.processes import OutOfTime
from tests.proving.inequality_cases import FALSE, NEAR_MISSES, TEXTBOOK, TRUE


@pytest.mark.parametrize(("claim", "ranges"), TRUE, ids=[claim for claim, _ in TRUE])
def test_true_inequalities_hold(claim, ranges):
    assert asy.check(claim, ranges, seconds=60).verdict.holds


@pytest.mark.parametrize(("claim", "ranges"), FALSE, ids=[claim for claim, _ in FALSE])
def test_false_ones_get_a_witness_that_mpmath_confirms(claim, ranges):
    result = asy.check(claim, ranges, seconds=60)
    assert result.verdict == "refuted" and set(result.witness) == set(ranges)
    assert all(result.exact_point[name] in as_range(ranges[name], name) for name in ranges)
    gap = algebra.gap(
        result.statement, {k: x.evalf(80) for k, x in result.exact_point.items()}
    ).evalf(80)
    assert gap < -1e-70 or (gap < 1e-70 and result.statement.inequality.strict)


@pytest.mark.parametrize(("claim", "ranges"), FALSE, ids=[claim for claim, _ in FALSE])
def test_no_prover_accepts_a_false_one_even_without_the_search(claim, ranges, monkeypatch):
    monkeypatch.setattr("asymptotics.proving.inequalities.subdivision.WORK", 6000)
    spans = {name: as_range(span, name) for name, span in ranges.items()}
    statement = Statement(*Inequality.read(claim), spans)
    assert not algebra.by_algebra(statement, tied=True)
    assert not by_subdivision(statement, {})
    assert bisection.bisect(statement).left


def in_x(claim, span):
    return Statement(*Inequality.read(claim), {"x": as_range(span, "x")})


@pytest.mark.parametrize(("claim", "span"), TEXTBOOK)
def test_calculus_proves_the_textbook_inequalities(claim, span):
    assert by_subdivision(in_x(claim, span), {})


@pytest.mark.parametrize(("claim", "span", "at"), NEAR_MISSES)
def test_calculus_proves_none_of_their_near_misses(claim, span, at):
    statement = in_x(claim, span)
    assert statement.at({"x": parse(at).constant("x")}).truth in ("false", "undefined")
    assert not by_subdivision(statement, {})


@pytest.mark.parametrize(
    ("claim", "span"),
    [("log(1+x) <= x", "(-1, inf)"), ("log(x) <= x/e", "(0, inf)"), ("-1/e <= x log(x)", "0<..")],
)
def test_a_proof_passes_singular_ends_and_finds_where_the_sides_meet(claim, span):
    assert asy.check(claim, x=span, seconds=60).verdict == "proved"


def test_ends_may_be_open_and_witnesses_are_small():
    assert asy.check("x^2 < x", x="0..1").witness == {"x": 0}
    assert asy.check("x^2 < x", x="0<..1").witness == {"x": 1}
    assert asy.check("x^2 < x", x="(0, 1)").verdict.holds
    assert asy.check("n^2 <= 2^n", n=range(1, 10)).witness == {"n": 3}
    assert asy.check("0 <= x - x^2 <= 0.2", x=(0, 1)).witness == {"x": 0.5}


def test_sides_that_agree_to_every_digit_near_an_open_end_do_not_stall_the_search():
    statement = in_x("(sin(x)/x)^2 + tan(x)/x > 2", "(0, pi/2)")
    assert statement.at({"x": sympy.Rational(1, 10**300)}).truth == "unknown"


def test_the_best_constant_and_the_tightest_point():
    result = asy.check("x exp(-x) <= 1/2", x="0..inf")
    assert result.best_constant == pytest.approx(2 / np.e)
    assert result.tightest["x"] == pytest.approx(1, abs=1e-5)


def test_conditions_vectors_and_sums():
    assert asy.check("x^2 <= y^2", x="0..9", y="0..9", given="x <= y").verdict.holds
    assert asy.check("x^2 <= y^2", x="-9..9", y="0..9", given="x <= y").verdict == "refuted"
    vectors = asy.Vector([1, 2, 3])
    assert (
        asy.check(lambda x: x.sum() ** 2 <= len(x) * (x @ x), x=vectors, seconds=60).verdict
        == "proved"
    )
    assert set(asy.check(lambda x: x.sum() ** 2 <= 2 * (x @ x), x=vectors, seconds=60).witness) == {
        "x1",
        "x2",
        "x3",
    }
    n, k = sympy.symbols("n k")
    harmonic = sympy.Sum(1 / k, (k, 1, n))
    assert asy.check(harmonic < 1 + sympy.log(n), n="1..inf:int").witness == {"n": 1}
    assert asy.check(harmonic <= 1 + sympy.log(n), n="1..inf:int").verdict == "supported"
    assert asy.check(harmonic <= 1 + sympy.log(n), n="1..9:int").verdict == "proved"


@pytest.mark.parametrize(
    ("claim", "span"),
    [("sqrt(x)^2 <= x", "-1..1"), ("x/x <= 1", "0..1"), ("0 <= 1/(7x - 2)^2", "0..1")],
)
def test_nothing_is_proved_where_a_side_is_undefined(claim, span):
    result = asy.check(claim, x=span)
    assert result.verdict == "inconclusive" and "undefined" in result.summary


def test_a_python_float_means_the_fraction_that_it_rounds():
    assert asy.check(lambda x: x * (1 - x) ** 2 <= 4 / 27, x="0..1").verdict == "proved"


def test_every_length_is_searched_before_any_is_proved(monkeypatch, in_process):
    monkeypatch.setattr(algebra, "by_algebra", None)
    vectors = asy.Vector([2, 3, 5])
    result = asy.check(lambda x: abs(x).sum() <= 2 * sympy.sqrt(x @ x), x=vectors, seconds=60)
    assert len(result.witness) == 5


def test_a_proof_that_runs_out_of_time_leaves_the_verdict_to_the_search(monkeypatch, in_process):
    def endless(*_, **__):
        raise OutOfTime

    monkeypatch.setattr(algebra, "by_algebra", endless)
    result = asy.check("sin(x) <= x", x="0..1", seconds=60)
    assert result.verdict == "supported" and "in the time allowed" in result.summary


@pytest.mark.parametrize(
    "size", [np.linalg.norm, lambda x: abs(x).max(), lambda x: np.exp(x).sum()]
)
def test_what_numpy_cannot_do_with_a_vector_gets_a_recipe(size):
    with pytest.raises(asy.InputError, match=r"sympy\.sqrt\(x @ x\).*sympy\.Max"):
        asy.check(lambda x: size(x) <= 1, x=asy.Vector(2))


POSITIVE = sympy.Symbol("x", positive=True)


@pytest.mark.parametrize(
    "claim",
    [
        lambda x: x**2 != 1,
        lambda x: x <= np.pi,
        sympy.sqrt(POSITIVE**2) <= POSITIVE,
        abs(POSITIVE) <= POSITIVE**3 + 1,
    ],
)
def test_what_python_or_sympy_has_already_decided_or_rounded_is_refused(claim):
    with pytest.raises(asy.InputError):
        asy.check(claim, x="-1..1")


def test_a_range_or_a_length_of_the_wrong_kind_is_refused():
    for span in range(0, 10, 2), [1, 2, 3]:
        with pytest.raises(asy.InputError, match="two ends"):
            asy.check("n <= 9", n=span)
    with pytest.raises(asy.InputError, match="whole number"):
        asy.Vector(2.5)


def test_the_time_limit_stops_one_long_integer_operation(command):
    result = command("exponent", "x^2 + y^2", "--seconds", 0.001, "--json").json
    assert result["finding"] == "inconclusive"
    # Expanding the first lengths takes sympy far longer than any test may run.
    n, k, x = sympy.symbols("n k x")
    huge = sympy.Sum(sympy.factorial(10**9 * k) * x, (k, 1, n))
    assert asy.check(huge <= 1, n="1..3:int", x="0..1", seconds=0.5).verdict == "inconclusive"


def test_running_out_of_time_is_inconclusive_and_leaves_no_trace():
    before = mpmath.mp.dps, flint.ctx.prec
    assert asy.check("sin(x) <= x", x="0..1", seconds=1e-4).verdict == "inconclusive"
    assert before == (mpmath.mp.dps, flint.ctx.prec)


def test_the_commands(command, tmp_path):
    result = command("check", "-x <= x**2", "--var", "x=-2..2", "--json", "--out", tmp_path).json
    assert (result["verdict"], result["witness"]) == ("refuted", {"x": -0.5})
    assert result["claim"] == "-x <= x^2 for x in [-2, 2]" and (tmp_path / "index.html").exists()
    result = command("exponent", "(y - 1 - x^2)^2 + x^6", "--at", "y=1", "--json").json
    assert result["exponent"] == pytest.approx(6, rel=0.03)
    assert command("exponent", "exp(-1/x^2)", "--json").json["finding"] == "infinite"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["x <= y", "--var", "x=0..1"], "give y a range"),
        (["x + 1", "--var", "x=0..1"], "give an inequality"),
        (["x <= 1", "--var", "x=1..0"], "empty"),
        (["x <= 1", "--var", "x=0...1"], "two dots"),
        (["x <= 1", "--var", "x=0..y"], "--given"),
        (["x <= 1", "--var", "x"], "NAME=VALUE"),
        (["lambda (1-p) <= 1", "--var", "lambda=0..1", "--var", "p=0..1"], "lambda*("),
        (["gamma (2-p) <= 1", "--var", "gamma=0..1", "--var", "p=0..1"], "gamma*("),
        (["x <= 9^9^9", "--var", "x=0..1"], "above"),
        (["x <= __import__('os')", "--var", "x=0..1"], "not one of the functions"),
    ],
)
def test_bad_input_gets_one_line(command, arguments, message):
    result = command("check", *arguments)
    assert result.status == 2 and message in result.err and result.err.count("\n") == 1
