from itertools import product

import numpy as np
import pytest
from scipy.optimize import least_squares

from asymptotics.errors import InputError
from asymptotics.networks.distances import distance_to_minimal
from asymptotics.networks.optimal import OptimalSet, distance_to_optimal
from asymptotics.networks.tanh import TanhNetwork

net = TanhNetwork.from_nodes


def member(free, labels, truth):
    """A network with the truth's map, made by overwriting some of the free nodes."""
    nodes, b2 = free.reshape(len(labels), -1).copy(), truth.b2
    for group in {group for group, _ in labels}:
        rows = [row for row, (own, _) in enumerate(labels) if own == group]
        signs = np.array([labels[row][1] for row in rows])
        if group == "constant":
            nodes[rows, :-2] = 0
            b2 = b2 - nodes[rows, -1] @ np.tanh(nodes[rows, -2])
            continue
        target = truth.nodes[group] if group < truth.hidden else [*nodes[rows[0], :-1], 0]
        nodes[rows, :-1] = np.outer(signs, target[:-1])
        nodes[rows[0], -1] = signs[0] * (target[-1] - signs[1:] @ nodes[rows[1:], -1])
    return net(nodes, b2)


def all_labels(hidden, needed):
    for labels in product(
        *[
            [("constant", 1), (needed + row, 1), *product(range(needed + row), [1, -1])]
            for row in range(hidden)
        ]
    ):
        groups = [group for group, _ in labels]
        founded = all(g == "constant" or g < needed or groups[g - needed] == g for g in groups)
        if founded and set(range(needed)) <= set(groups):
            yield labels


def brute_force(network, truth, rng):
    """Numerical least squares over an explicit parametrisation of every piece of Q."""

    def gaps(free, labels):
        other = member(free, labels, truth)
        return np.append(other.nodes - network.nodes, other.b2 - network.b2)

    start, best = network.nodes.ravel(), np.inf
    X = rng.normal(size=(5, truth.inputs))
    for labels in all_labels(network.hidden, truth.hidden):
        for shake in [0, 2, 2, 2] if ("constant", 1) in labels else [0]:
            begin = start + shake * rng.normal(size=start.size)
            fit = least_squares(gaps, begin, args=(labels,), method="lm")
            assert member(fit.x, labels, truth)(X) == pytest.approx(truth(X), abs=1e-9)
            best = min(best, np.linalg.norm(fit.fun))
    return best


@pytest.mark.parametrize(
    ("hidden", "needed", "inputs", "cases"),
    [(1, 0, 1, 12), (2, 0, 1, 5), (2, 1, 2, 5), (3, 0, 1, 1), (3, 1, 1, 1), (3, 2, 1, 1)],
)
def test_the_distance_matches_brute_force(hidden, needed, inputs, cases):
    rng = np.random.default_rng(hidden + needed)
    for case in range(cases):
        truth = net(rng.normal(size=(needed, inputs + 2)), rng.normal())
        network = net(rng.normal(size=(hidden, inputs + 2)), rng.normal() * (1 + case % 3))
        expected = brute_force(network, truth, rng)
        assert distance_to_optimal(network, truth) == pytest.approx(expected, rel=1e-5)


def test_every_piece_is_in_the_set_and_the_distance_is_at_most_the_move_from_it():
    rng, truth = np.random.default_rng(0), net([[1.0, 0.5, 2.0]], 0.3)
    optimal = OptimalSet(truth.padded(3), truth)
    for labels in all_labels(3, 1):
        inside, move = member(rng.normal(size=9), labels, truth), 1e-5 * rng.normal(size=(3, 3))
        near = net(inside.nodes + move, inside.b2)
        assert optimal.distance(inside) < 1e-14
        assert 0 < optimal.distance(near) <= np.linalg.norm(move)
        assert optimal.distance(near) <= distance_to_minimal(near, truth)
        first_order = np.linalg.norm(optimal.offsets(near), axis=1).min()
        assert first_order == pytest.approx(optimal.distance(near), rel=1e-3)


def test_a_zero_node_can_take_up_a_large_bias():
    """Staying put is a saddle point here, at distance 5."""
    b = np.linspace(0, 3, 300_001)
    expected = np.sqrt(b**2 + 25 / (1 + np.tanh(b) ** 2)).min()
    assert distance_to_optimal(net([[0, 0, 0]], 5), net([[0, 0, 0]])) == pytest.approx(expected)


def test_large_networks_are_refused():
    with pytest.raises(InputError, match="at most 5"):
        distance_to_optimal(net(np.ones((6, 3))), net([[1, 0, 1]]))
