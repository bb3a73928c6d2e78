import math
from dataclasses import replace

import mpmath
import pytest
import sympy

from asymptotics import Run, Verdict
from asymptotics.inference.witness_curves import curve_orders
from asymptotics.networks.risk import Quadrature
from asymptotics.singularities.readings import Finding
from asymptotics_papers.ho_dinh import lemma_3_2
from asymptotics_papers.ho_dinh.steep_curves import TRUTHS, WITNESSES, tanh_derivatives


@pytest.fixture(scope="module")
def found():
    return lemma_3_2.search(Run(seed=7), lemma_3_2.CASES, Quadrature.uniform())


@pytest.fixture
def verdict(monkeypatch):
    """The lemma's verdict, had its searches come out like this."""

    def given(searches):
        monkeypatch.setattr(lemma_3_2, "search", lambda *_: searches)
        return lemma_3_2.experiment(Run()).verdict

    return given


def test_the_blind_search_finds_the_orders_of_the_witnesses(found, verdict):
    for result, expected in zip(found.values(), [2, 4, 6, 10], strict=True):
        assert result.exponent == pytest.approx(expected, rel=0.02)
        assert result.interval[0] < expected < result.interval[1]
        assert result.typical < 3
    assert verdict(found) is Verdict.SUPPORTED


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"exponent": 8.0}, Verdict.INCONCLUSIVE),
        ({"finding": Finding.UNSETTLED}, Verdict.INCONCLUSIVE),
        ({"finding": Finding.INFINITE}, Verdict.REFUTED),
    ],
)
def test_the_verdict_follows_the_search(found, verdict, change, expected):
    case = "f* = 0, m = 2"
    assert verdict(found | {case: replace(found[case], **change)}) is expected


def test_the_control_is_refuted():
    assert lemma_3_2.claim.control.experiment(Run(seed=7)).verdict is Verdict.REFUTED


@pytest.mark.parametrize("witness", WITNESSES, ids=lambda witness: str(witness.order))
def test_each_witness_has_its_order_at_a_distance_like_t(witness):
    orders = curve_orders(witness.nodes, TRUTHS[witness.case.truth])
    assert (orders.risk, orders.distance) == pytest.approx((witness.order, 1), abs=1e-3)
    assert 0.1 < orders.scale < 10


def test_a_curve_that_stays_away_from_q_bounds_nothing():
    assert math.isnan(curve_orders(lambda t: [(1 + t, 0, 1)], TRUTHS["0"]).exponent)


def test_the_order_six_curve_agrees_with_its_series():
    t, x = sympy.symbols("t x")
    gap = sum(v * sympy.tanh(u * x + b) for u, b, v in WITNESSES[2].nodes(t)) - sympy.tanh(x)
    terms = [sympy.expand(gap.diff(t, order).subs(t, 0)) for order in range(4)]
    assert [term == 0 for term in terms] == [True, True, True, False]


def test_the_derivatives_of_tanh():
    expected = list(mpmath.diffs(mpmath.tanh, 0.7, 5))
    assert tanh_derivatives(0.7) == pytest.approx(expected)
