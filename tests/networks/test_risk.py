import numpy as np
import pytest
from scipy import integrate, stats

from asymptotics.errors import InputError
from asymptotics.networks.risk import Quadrature, Residuals, excess_risk
from asymptotics.networks.tanh import TanhNetwork

net = TanhNetwork.from_nodes
ZERO = net([[0, 0, 0]])


def test_uniform_inputs_match_the_closed_form():
    risk = excess_risk(net([[1, 0, 1]]), ZERO, Quadrature.uniform())
    assert risk == pytest.approx(1 - np.tanh(1), rel=1e-12)


def test_two_normal_inputs_match_adaptive_integration():
    expected, _ = integrate.quad(lambda z: (np.tanh(z + 0.5) - 1) ** 2 * stats.norm.pdf(z), -9, 9)
    risk = excess_risk(net([[0.6, 0.8, 0.5, 1]]), net([[0, 0, 0, 0]], 1), Quadrature.normal(2))
    assert risk == pytest.approx(expected, rel=1e-8)


def test_a_risk_far_below_machine_epsilon_keeps_its_digits():
    risk = excess_risk(net([[1e-6, 0, 1e-6]]), ZERO, Quadrature.uniform())
    assert risk == pytest.approx(1e-24 / 3, rel=1e-9, abs=0)


def test_the_jacobian_matches_finite_differences():
    residuals = Residuals(net([[1, 2, 0, 1]]), Quadrature.uniform(2, order=3))
    alpha = np.random.default_rng(0).normal(size=9)
    columns = [(residuals(alpha + h) - residuals(alpha - h)) / 2e-6 for h in 1e-6 * np.eye(9)]
    assert residuals.with_jacobian(alpha)[1] == pytest.approx(np.transpose(columns), abs=1e-8)


def test_a_huge_or_mismatched_rule_is_refused():
    with pytest.raises(InputError, match="points"):
        Quadrature.uniform(inputs=10)
    with pytest.raises(InputError, match="inputs"):
        excess_risk(ZERO, ZERO, Quadrature.uniform(2))
