from itertools import permutations, product

import numpy as np
import pytest

from asymptotics.errors import InputError
from asymptotics.networks.distances import distance_to_minimal, is_minimal
from asymptotics.networks.tanh import TanhNetwork

net = TanhNetwork.from_nodes


def enumerated(network, truth):
    best = np.inf
    for places in permutations(range(network.hidden), truth.hidden):
        for signs in product([1, -1], repeat=truth.hidden):
            nodes = np.zeros_like(network.nodes)
            nodes[list(places)] = np.array(signs)[:, None] * truth.nodes
            best = min(best, np.linalg.norm([*(network.nodes - nodes).flat, network.b2 - truth.b2]))
    return best


@pytest.mark.parametrize(("hidden", "needed"), [(1, 0), (1, 1), (3, 1), (3, 3), (5, 3)])
def test_the_assignment_matches_enumeration(hidden, needed):
    rng = np.random.default_rng(0)
    for inputs in [1, 2, 3] * 3:
        network, truth = (
            net(rng.normal(size=(size, inputs + 2)), rng.normal()) for size in (hidden, needed)
        )
        expected = enumerated(network, truth)
        assert distance_to_minimal(network, truth) == pytest.approx(expected)
        assert distance_to_minimal(network, truth.padded(hidden + 1)) == pytest.approx(expected)


def test_a_tiny_distance_from_a_flipped_and_shuffled_truth_keeps_its_digits():
    truth = net([[2, 1, 3], [1, -1, 2]], 0.5)
    network = net([[0, 0, 1e-12], [-1, 1, -2], [2, 1, 3]], 0.5)
    assert distance_to_minimal(network, truth) == pytest.approx(1e-12, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("nodes", "minimal"),
    [
        ([[1, 0, 1], [1, 1, 1]], True),
        ([[1, 1, 1], [1, -1, 1], [0, 0, 0]], True),
        ([[0, 0, 0]], True),
        ([[0, 1, 1]], False),
        ([[1, 1, 0]], False),
        ([[1, 2, 1], [1, 2, 3]], False),
        ([[1, 2, 1], [-1, -2, 3]], False),
        ([[1, 2, 1], [1, 2 + 1e-10, 3]], False),
    ],
)
def test_sussmanns_conditions(nodes, minimal):
    assert is_minimal(net(nodes)) is minimal


@pytest.mark.parametrize(
    ("network", "truth", "cause"),
    [
        ([[1, 1, 0, 1]], [[1, 0, 1]], "inputs"),
        ([[np.nan, 0, 1]], [[1, 0, 1]], "finite"),
        ([[1, 0, 1]], [[0, 1, 1]], "minimal"),
        ([[1, 0, 1]], [[1, 0, 1], [2, 0, 1]], "needs 2"),
    ],
)
def test_bad_pairs_are_refused(network, truth, cause):
    with pytest.raises(InputError, match=cause):
        distance_to_minimal(net(network), net(truth))
