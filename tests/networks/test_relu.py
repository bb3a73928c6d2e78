import numpy as np
import pytest

from asymptotics.errors import InputError
from asymptotics.networks.relu import Kinks, ReluNetwork


def test_two_opposite_units_make_the_absolute_value():
    f = ReluNetwork.from_kinks([1, 1], [2, 2], [-1, 1], beta=3)
    assert f([-1, 1, 4]).tolist() == [7, 3, 9]
    assert (f.kinks.tolist(), f.hidden, f.inputs) == ([1, 1], 2, 1)
    assert ReluNetwork.from_kinks()([1, 2]).tolist() == [0, 0]


def test_a_network_prints_its_units_with_the_digits_that_matter():
    f = ReluNetwork.from_kinks([1 / 3, 1e8 + 0.25], [-2, 1], [1, -1], beta=np.pi)
    for text in str(f), f._repr_html_():
        assert all(part in text for part in ("3.14159 ", "0.333333", "100000000.25", "−2", "left"))
        assert "0.3333333" not in text
    assert "3, −4" in str(ReluNetwork([[3, -4]], [0], [1]))
    assert "f(x) = 0." in str(ReluNetwork.from_kinks())


def test_tangents_span_small_moves_of_every_parameter():
    rng = np.random.default_rng(0)
    X, parameters = rng.normal(0, 10, (60, 3)), [rng.normal(size=s) for s in [(2, 3), 2, 2, ()]]
    f = ReluNetwork(*parameters)
    moved = ReluNetwork(*(p + 1e-7 * rng.normal(size=p.shape) for p in parameters))
    _, rss, rank, _ = np.linalg.lstsq(f.tangents(X), (moved(X) - f(X)) / 1e-7)
    assert rank == 2 * (3 + 1) + 1
    assert rss < 1e-10


def test_kinks_cover_only_what_lies_within_one_interval():
    unit = Kinks((0.7, 0.9), (0.1, 0.3))
    covered = unit.covers(np.array([0.1, 0.2, 0.9, 0.5]), np.array([0.3, 0.8, 0.9, 0.5]))
    assert covered.tolist() == [True, False, True, False]
    assert unit == Kinks((0.1, 0.3), (0.7, 0.9), sides=[1, -1])


@pytest.mark.parametrize(
    "call",
    [
        lambda: Kinks(0.1, 0.9),
        lambda: Kinks((0.9, 0.1)),
        lambda: Kinks((0, np.nan)),
        lambda: Kinks(sides=[]),
        lambda: Kinks(sides=[2]),
        lambda: ReluNetwork([1, 2], [0], [1]),
        lambda: ReluNetwork([[1], [2]], [0], [1, 1]),
        lambda: ReluNetwork.from_kinks([1, 2], [1]),
        lambda: ReluNetwork.from_kinks([1], [1])(np.ones((3, 2))),
        lambda: ReluNetwork(np.ones((1, 2)), np.ones(1), np.ones(1)).kinks,
    ],
)
def test_bad_input_is_refused(call):
    with pytest.raises(InputError):
        call()
