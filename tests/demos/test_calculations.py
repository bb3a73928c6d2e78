"""The moments, expansions and histograms behind the demos, against closed forms."""

import numpy as np
import pytest
import sympy
from scipy import stats

from asymptotics.demos.expansions import leading_term
from asymptotics.demos.formulas import formula
from asymptotics.demos.moments import has_variance, third_absolute_moment
from asymptotics.demos.pictures import histogram

NORMAL, EXPONENTIAL = np.sqrt(8 / np.pi), 12 / np.e - 2


@pytest.mark.parametrize(
    ("law", "moment"),
    [
        (stats.geom(0.001), EXPONENTIAL),
        (stats.geom(1e-8), EXPONENTIAL),
        (stats.poisson(1e9), NORMAL),
        (stats.norm(1e6, 1e-3), NORMAL),
        (stats.bernoulli(0.2, loc=0.3), (0.2**2 + 0.8**2) / 0.4),
        (stats.rv_discrete(values=([0.1, 0.4], [0.5, 0.5]))(), 1),
        (stats.t(4), 8 / 2**1.5),
        (stats.t(3), np.inf),
        (stats.invweibull(2.5), np.inf),
    ],
)
def test_third_absolute_moment(law, moment):
    assert third_absolute_moment(law) == pytest.approx(moment, rel=1e-4)


def test_a_frechet_law_has_a_variance_only_above_shape_two():
    shapes = np.arange(0.205, 4, 0.01)
    assert [has_variance(stats.invweibull(c)) for c in shapes] == list(shapes > 2)


@pytest.mark.parametrize(
    ("g", "mean", "order", "coefficient", "differentiable"),
    [
        ("1/x", 2e6, 1, -2.5e-13, True),
        ("3*x + 1", 0.7, 1, 3, True),
        ("abs(x)^1.5 + x", 0, 1, 1, True),
        ("cos(x)", np.pi, 2, 0.5, True),
        ("x*abs(x)", 0, 2, 1, True),
        ("abs(x - 1/3)", 1 / 3, 1, 1, False),
        ("x + abs(x)/10^6", 0, 1, 1, False),
        ("min(x, 0)", 0, 1, 1, False),
    ],
)
def test_leading_term(g, mean, order, coefficient, differentiable):
    x = sympy.Symbol("x", real=True)
    term = leading_term(formula(g, x), x, mean)
    assert (term.order, term.differentiable) == (order, differentiable)
    assert term.coefficient == pytest.approx(coefficient, rel=1e-3, abs=0)


@pytest.mark.parametrize("span", [0.04, 0.21, 0.41, 1.41])
def test_equal_atoms_on_a_lattice_make_a_flat_histogram(span):
    atoms = np.arange(-3, 3, span)
    line = histogram(np.repeat(atoms, 5), np.arange(-5, 5, 0.3), "")
    assert line.y[1:-1] == pytest.approx(np.full(len(line.y) - 2, 1 / (len(atoms) * span)))


def test_one_atom_leaves_the_bins_alone():
    edges = np.linspace(-4, 4, 33)
    draws = np.maximum(np.random.default_rng(0).normal(size=1000), 0)
    assert histogram(draws, edges, "").x[::2] == tuple(edges)
