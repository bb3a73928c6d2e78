import itertools
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy

from asymptotics.errors import InputError
from asymptotics.fitting.relu import search
from asymptotics.fitting.relu.exact import fit_relu, relu_gain, relu_rss
from asymptotics.networks.relu import Kinks, ReluNetwork

ALLOWED = [
    Kinks(),
    Kinks(sides=[1]),
    Kinks((0.2, 0.7)),
    Kinks((0.5, 0.5)),
    Kinks((-1, 0.25), (0.6, 0.65), sides=[-1]),
    Kinks((0.45, np.inf)),
]


def cones(x, unit):
    """Between neighbouring data, the units of one sign are the cone on the two end hinges."""
    for low, high in unit.intervals:
        low, high = max(low, min(x.min() - 1, high)), min(high, max(x.max() + 1, low))
        cuts = [low, *np.unique(x[(x > low) & (x < high)]), high]
        for ends, side, sign in itertools.product(itertools.pairwise(cuts), unit.sides, (1, -1)):
            yield sign * np.maximum(side * (x[:, None] - np.array(ends)), 0)


def brute_force(x, y, units, z=None):
    """Non-negative least squares on explicit columns, for every choice of cones.

    Its solution is the plain regression on some subset of the columns, so all subsets are tried.
    """
    base = np.column_stack([np.ones(len(x)), *([] if z is None else [z])])
    away = np.eye(len(x)) - base @ np.linalg.pinv(base)
    choices = [[np.round(away @ cone, 14) for cone in cones(x, unit)] for unit in units]
    columns = np.array([np.hstack(chosen) for chosen in itertools.product(*choices)])
    best = np.inf
    for subset in itertools.product([False, True], repeat=2 * len(units)):
        used = columns[..., np.array(subset)]
        weights = np.linalg.pinv(used) @ (away @ y)
        rss = np.sum((away @ y - (used @ weights[..., None])[..., 0]) ** 2, axis=1)
        feasible = ((weights >= 0) & (weights < 1e8)).all(axis=1)  # larger ones fit the rounding
        best = rss[feasible].min(initial=best)
    return best


def sample(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(2, 11)
    x = rng.integers(0, 5, n) / 4 if seed % 2 else rng.random(n)
    z = [None, None, rng.normal(size=n), x][seed // 2 % 4] if np.ptp(x) and n > 4 else None
    y = rng.normal(size=n) + rng.choice([0, 5]) * abs(x - 0.4)
    return x, np.round(y) if seed % 3 == 0 else y, z, rng


@pytest.mark.parametrize(("hidden", "samples"), [(1, 300), (2, 200)])
def test_matches_brute_force_with_ties_covariates_and_allowed_sets(hidden, samples):
    between = 0
    for seed in range(samples):
        x, y, z, rng = sample(seed)
        units = [ALLOWED[rng.integers(6) * (seed % 5 > 1)] for _ in range(hidden)]
        fit, best = fit_relu(x, y, units, covariates=z), brute_force(x, y, units, z)
        fitted = fit.network(x) + (0 if z is None else z * fit.coefficients)
        found = [fit.rss, relu_rss(x, y, units, covariates=z), np.sum((y - fitted) ** 2)]
        assert found == pytest.approx([best] * 3, abs=1e-7), seed
        for unit, kink, side in zip(units, fit.network.kinks, fit.network.w[:, 0], strict=True):
            assert unit.covers(kink, kink) and side in unit.sides
        between += not np.isin(fit.network.kinks, x).all()
    assert 0.1 < between / samples < 0.9


def test_a_fine_grid_of_kinks_comes_close_and_never_wins():
    rng = np.random.default_rng(0)
    for _ in range(20):
        x, y = rng.random((2, 12))
        grid = np.append(np.linspace(-0.1, 1.1, 4001), x)
        columns = np.maximum(np.vstack([x - grid[:, None], grid[:, None] - x]), 0)
        columns -= columns.mean(axis=1, keepdims=True)
        columns = columns[columns.any(axis=1)]
        on_grid = 12 * y.var() - np.max((columns @ y) ** 2 / (columns**2).sum(axis=1))
        assert -1e-12 < on_grid - fit_relu(x, y).rss < 1e-5


@pytest.mark.parametrize("sides", [(-1, -1), (-1, 1), (1, -1), (1, 1)])
def test_recovers_a_network_whose_kinks_lie_between_the_data(sides):
    truth = ReluNetwork.from_kinks([0.3123, 0.7456], [2, -3], sides, beta=1)
    x = np.linspace(0, 1, 300)
    fit = fit_relu(x, truth(x), 2)
    assert fit.rss < 1e-18
    assert fit.network.kinks == pytest.approx(truth.kinks)
    assert fit.network.a == pytest.approx(truth.a)
    assert "0.3123" in str(fit)


@pytest.mark.parametrize("hidden", [0, 1, 2])
def test_order_shift_and_scale_change_nothing(hidden):
    rng = np.random.default_rng(1)
    x, y = rng.integers(0, 2**10, (2, 150)) / 2**10  # exact after the shift
    order, plain = rng.permutation(150), fit_relu(x, y, hidden)
    far = fit_relu(x[order] + 1e8, y[order] + 1e8, hidden)
    assert far.rss == pytest.approx(plain.rss, rel=1e-10)
    assert far.network.kinks - 1e8 == pytest.approx(plain.network.kinks, abs=1e-7)
    assert relu_rss(x + 1e8, y + 1e8, hidden) == pytest.approx(plain.rss, rel=1e-12)
    assert relu_rss(-1e-20 * x, 1e20 * y, hidden) == pytest.approx(1e40 * plain.rss)


@pytest.mark.parametrize("case", ["jump", "both ends"])
def test_finds_fits_whose_hinges_are_collinear_to_many_digits(case):
    x, tiny = np.linspace(0, 1, 40), 2.0**-27
    if case == "jump":
        x[20:22] = x[19] + tiny * np.array([1, 2])
        kinks, sides = (x[19] + tiny / 2, x[21]), (1, 1)
    else:
        x[1], x[-2] = tiny, 1 - tiny
        kinks, sides = (x[1], x[-2]), (1, -1)
    truth = ReluNetwork.from_kinks(kinks, [1 / tiny, -sides[1] / tiny], sides)
    y = truth(x) - truth(x).mean() + np.random.default_rng(2).normal(0, 0.01, 40)
    columns = sympy.Matrix(
        [
            [
                1,
                *(
                    max(s * (Fraction(v) - Fraction(t)), 0)
                    for t, s in zip(kinks, sides, strict=True)
                ),
            ]
            for v in x
        ]
    )
    target = sympy.Matrix([Fraction(value) for value in y])
    exact = float((target - columns * columns.solve_least_squares(target)).norm() ** 2)
    assert 0.8 * exact < fit_relu(x, y, 2).rss < exact * (1 + 1e-5)
    assert relu_rss(x, y, 2) == pytest.approx(fit_relu(x, y, 2).rss, rel=1e-4)


@pytest.mark.parametrize("hidden", [1, 2])
def test_many_responses_and_small_blocks_give_the_same_answers(hidden, monkeypatch):
    rng = np.random.default_rng(3)
    x, z, y = rng.random(25), rng.random((25, 2)), rng.normal(size=(2, 3, 25))
    each = np.array([[fit_relu(x, row, hidden, covariates=z).rss for row in rows] for rows in y])
    assert relu_rss(x, y, hidden, covariates=z) == pytest.approx(each)
    monkeypatch.setattr(search, "BLOCK", 7)
    assert relu_rss(x, y, hidden, covariates=z) == pytest.approx(each)


@pytest.mark.parametrize("sides", [[1], [-1], [-1, 1]])
@pytest.mark.parametrize("end", [1, -1])
def test_beside_x_as_a_covariate_a_bend_at_the_very_edge_is_found(sides, end):
    rng = np.random.default_rng(4)
    x, y = np.sort(rng.random(50_000))[::end], rng.normal(size=50_000)
    y[:2] = 20, -4  # the best kink is on the second point, and fits the first alone
    exact = np.polyfit(x[1:], y[1:], 1, full=True)[1][0]
    unit = Kinks(sides=sides)
    assert relu_rss(x, y, unit, covariates=x) == pytest.approx(exact, abs=1e-4)
    assert fit_relu(x, y, unit, covariates=x).rss == pytest.approx(exact, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "x", "y", "kink", "rss"),
    [
        ("cars", "speed", "dist", 22.6699, 10208.1985),
        ("trees", "Girth", "Volume", 15.4974, 296.01227),
        ("stagnant", "x", "y", 0.041106, 0.00914020),
    ],
)
def test_matches_r_segmented(shared_data, name, x, y, kink, rss):
    data = pd.read_csv(shared_data / f"{name}.csv")
    fit = fit_relu(data[x], data[y], covariates=data[x])
    assert (fit.network.kinks[0], fit.rss) == pytest.approx((kink, rss), rel=2e-5)


@pytest.mark.parametrize(
    ("x", "y", "options", "message"),
    [
        ([], [], {}, "one input"),
        ([[1, 2], [3, 4]], [1, 2], {}, "one input"),
        ([1, 2], [1, 2, 3], {}, r"y must have shape \(2,\)"),
        ([1, np.nan], [1, 2], {}, "missing"),
        ([1, 2], ["a", "b"], {}, "numbers"),
        ([1, 2], [1, 2j], {}, "real numbers"),
        ([1, 1e200], [1, 2], {}, "rescale"),
        ([1, 2], [[1, 2]], {}, "one response"),
        ([1, 2], [1, 2], {"units": 3}, "units must be a whole number from 0 to 2"),
        ([1, 2, 3], [1, 2, 4], {"covariates": [0.1] * 3}, "collinear"),
        ([1, 2, 3], [1, 2, 4], {"covariates": [1, 2]}, "shape"),
        (range(20_000), range(20_000), {"units": 2}, "pairs"),
    ],
)
def test_bad_input_is_named(x, y, options, message):
    with pytest.raises(InputError, match=message):
        fit_relu(x, y, **options)


def test_the_gain_needs_the_truth_at_each_x():
    with pytest.raises(InputError, match="shape"):
        relu_gain([1, 2, 3], [0, 0], [0.1, -0.2, 0.3])
    with pytest.raises(InputError, match="the truth's values"):
        relu_gain([1, 2, 3], ReluNetwork.from_kinks(), [0.1, -0.2, 0.3])
