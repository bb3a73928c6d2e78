"""The compiled steps, and the linear algebra behind them, against numpy."""

import importlib
import inspect
import pkgutil

import numpy as np
import pytest
from numba.extending import is_jitted

from asymptotics import fitting
from asymptotics.fitting import steps
from asymptotics.fitting.curvature import damped_inverse, of_nodes
from asymptotics.fitting.newton import Descent
from asymptotics.fitting.objective import Point, Problem

WIDTH = 3


def definite(k, seed=0):
    J = np.random.default_rng(seed).normal(size=(k * WIDTH, 3 * k * WIDTH))
    return J @ J.T / J.shape[1]


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-11), (np.float32, 1e-3)])
@pytest.mark.parametrize("k", [2, 130])
def test_the_damped_inverse_is_that_of_a_definite_matrix_off_the_held(k, dtype, tolerance):
    gram, blocks, held = definite(k), np.zeros((k, WIDTH, WIDTH)), np.arange(k * WIDTH) == 4
    blocks[0] = -5 * np.eye(WIDTH)
    inverse, damping = damped_inverse(gram.astype(dtype), blocks, np.eye(WIDTH), 1e-3, held)
    shift = damping - 5 * (np.arange(k * WIDTH) < WIDTH)
    matrix = (2 * gram + np.diag(shift))[~held][:, ~held]
    assert np.linalg.eigvalsh(matrix).min() > 0 > np.linalg.eigvalsh(matrix).min() - 0.75 * damping
    np.testing.assert_allclose(inverse[~held][:, ~held], np.linalg.inv(matrix), atol=tolerance)
    assert inverse.dtype == dtype and not inverse[held].any() and not inverse[:, held].any()


@pytest.mark.parametrize("node", range(4))
def test_eliminating_a_node_inverts_the_rest_and_gives_the_cheapest_step(node):
    matrix = definite(4, node)
    inverse, others = np.linalg.inv(matrix), np.arange(4 * WIDTH) // WIDTH != node
    stiffness = steps.stiffness(inverse, WIDTH)[node]
    step = steps.eliminate(inverse, node, WIDTH)

    rest = of_nodes(inverse, np.delete(np.arange(4), node), WIDTH)
    np.testing.assert_allclose(rest, np.linalg.inv(matrix[others][:, others]))
    assert not inverse[~others].any() and not inverse[:, ~others].any()
    np.testing.assert_allclose(step[~others], [0, 0, 1], atol=1e-12)
    np.testing.assert_allclose((matrix @ step)[others], 0, atol=1e-12)
    assert stiffness == pytest.approx(step @ matrix @ step)


def test_a_node_with_a_held_coordinate_can_be_eliminated():
    gram, held = definite(2), np.arange(2 * WIDTH) == 1
    inverse, _ = damped_inverse(gram, np.zeros((2, WIDTH, WIDTH)), np.eye(WIDTH), 0.0, held)
    steps.eliminate(inverse, 0, WIDTH)
    np.testing.assert_allclose(inverse[WIDTH:, WIDTH:], np.linalg.inv(2 * gram[WIDTH:, WIDTH:]))


def test_an_update_meets_the_secant_equation_and_stays_definite():
    matrix, s = definite(2), np.random.default_rng(1).normal(size=2 * WIDTH)
    inverse, y = np.linalg.inv(matrix), matrix @ s + s
    steps.learn(inverse, s, y, -matrix @ s, 1.0)
    np.testing.assert_allclose(inverse @ y, s)
    steps.learn(inverse, s, -s, -y, 1.0)  # negative curvature
    assert np.linalg.eigvalsh(inverse).min() > 0


@pytest.mark.parametrize("bend", [0.0, 0.75])
def test_the_gradient_in_the_chart_is_the_derivative_along_a_step(bend):
    rng = np.random.default_rng(0)
    origin, nodes, weights = rng.normal(size=(3, 4, WIDTH))
    direction, costs = rng.normal(size=nodes.size), np.ones(4)
    ahead, step, _ = steps._moved(origin, bend, nodes, direction, 1e-6, costs, np.inf)
    behind, _, _ = steps._moved(origin, bend, nodes, direction, -1e-6, costs, np.inf)
    gradient = weights.flatten()  # of the linear function Σ weights·nodes
    steps._into_chart(origin, bend, nodes, gradient)

    assert gradient @ direction == pytest.approx((weights * (ahead - behind)).sum() / 2e-6)
    np.testing.assert_allclose(step, 1e-6 * direction)
    assert np.allclose(gradient, weights.ravel()) == (bend == 0)


@pytest.mark.parametrize("box", [np.inf, 1.0])
@pytest.mark.parametrize("seed", range(8))
def test_a_descent_never_climbs_or_leaves_the_box_however_soon_it_is_stopped(seed, box):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(80, 2))
    problem = Problem(X, 3 * np.tanh(2 * X[:, 0]) + rng.normal(size=80), box, "cpu")
    start = Point.assigned(problem.exact, rng.normal(size=(6, 4)), np.full(6, 0.05))
    values = [start.value]
    for budget in (1, 2, 5, 12, 30, 500):
        descent = Descent(problem, start)
        point = descent.run(steps.Goal(budget, residual=1e-7))
        assert descent.steps <= budget and np.abs(point.nodes).max() <= box
        values.append(point.value)
    assert np.diff(values).max() <= 1e-12 and point.residual <= 1e-7
    assert len(point.nodes) < 6 or box < np.inf


def test_compiled_functions_use_nothing_from_our_other_files():
    """numba would go on running its stored machine code after that file had changed."""
    names = [f"{fitting.__name__}.{found.name}" for found in pkgutil.iter_modules(fitting.__path__)]
    modules = [importlib.import_module(name) for name in names]
    functions = {f.py_func for module in modules for f in vars(module).values() if is_jitted(f)}
    assert functions
    for function in functions:
        source = inspect.getsource(inspect.getmodule(function))
        for name in inspect.getclosurevars(function).globals.keys() - {"np"}:
            assert f"\ndef {name}(" in source or f"\n{name} = " in source, (function, name)
