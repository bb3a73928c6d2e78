import itertools

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats

from asymptotics import InputError, Kinks, NoFiniteLimit, ReluNetwork, compare_to_law, gain_law
from asymptotics.fitting.relu.exact import relu_gain
from asymptotics.inference.relu.grids import directions
from asymptotics.inference.relu.tuples import Search

UNIFORM, NORMAL = stats.uniform(), stats.norm()
ZERO, BEND = ReluNetwork.from_kinks(), ReluNetwork.from_kinks([0.5], [1])
FOLD = ReluNetwork(np.array([[3.0, 4.0]]), np.array([-1.0]), np.array([1.0]))
INSIDE, EVEN = Kinks((0.1, 0.9)), (np.arange(200) + 0.5) / 200


def test_one_spare_unit_has_the_reference_quantiles():
    law = gain_law(ZERO, UNIFORM, 1, INSIDE, draws=200_000)
    assert law.mean.value == pytest.approx(3.63, abs=0.03)
    assert law.quantile([0.5, 0.9, 0.95, 0.99]) == pytest.approx(
        [3.03, 6.99, 8.53, 12.07], rel=0.015
    )
    assert law.tail(law.critical_value(0.05).value).value == pytest.approx(0.05, abs=1e-4)
    assert law.refinement[-1][1] < 0.003 and "200,000 draws" in str(law)
    assert law.plot(Figure().subplots()).get_yscale() == "log"


def test_it_serves_as_the_law_in_a_comparison():
    law = gain_law(ZERO, UNIFORM, 1, INSIDE, draws=5000)
    assert compare_to_law({100: law.sample(1000, 1)}, law, within=0.25).verdict == "supported"
    wrong = {n: law.sample(1000, n) + 1 for n in (10, 1000)}
    check = compare_to_law(wrong, law)
    assert check.verdict == "refuted" and check.law.draws == 5000


def test_no_spare_unit_gives_chi_squared_in_any_dimension():
    law = gain_law(FOLD, [NORMAL, UNIFORM], 1)
    assert law.critical_value(0.05).value == pytest.approx(stats.chi2(4).ppf(0.95))
    assert gain_law(ZERO, np.random.default_rng(0).normal(size=(99, 7)), 0).mean.value == 1


@pytest.mark.parametrize(
    ("truth", "units"),
    [
        (ZERO, [Kinks((0.1, 0.4)), Kinks((0.6, 0.9))]),
        (ZERO, [Kinks((0.2, 0.7), sides=[1]), Kinks((0.3, 0.8), sides=[-1])]),
        (ZERO, [Kinks((0, 0.8), sides=[1])]),
        (BEND, [Kinks((0.45, 0.55), sides=[1]), Kinks((0.3, 0.7), sides=[-1])]),
    ],
)
def test_spare_units_match_exact_fits(truth, units):
    x, noise = EVEN[::2] + 0.0025, np.random.default_rng(0).normal(size=(1000, 100))
    fits = relu_gain(x, truth(x), noise, units, sigma=1e-4)
    law = gain_law(truth, UNIFORM, len(units), units[truth.hidden :], draws=5000)
    assert stats.ks_2samp(fits, law.values).pvalue > 0.001


def test_two_units_that_meet_reach_the_best_jump():
    """The reference scans hinge and jump over 4,000 points, and pairs of hinges over 30."""
    rng, x = np.random.default_rng(0), (np.arange(4000) + 0.5) / 4000
    law = gain_law(ZERO, UNIFORM, 2, Kinks((0.3, 0.7), sides=[1]), draws=10_000)
    e = rng.normal(size=(2500, 4000))
    mean, inside = e.mean(axis=1, keepdims=True), (x[::-1] > 0.3) & (x[::-1] < 0.7)
    e -= mean
    # A line is fitted to the last m points, and a constant to the rest.
    m, sums = np.arange(1, 4001.0), e[:, ::-1].cumsum(axis=1)
    tilt = (e[:, ::-1] * m).cumsum(axis=1)[:, inside] - (sums * (m + 1) / 2)[:, inside]
    m, sums = m[inside], sums[:, inside]
    jumps = (sums**2 * 4000 / (m * (4000 - m)) + tilt**2 * 12 / (m * (m * m - 1))).max(axis=1)
    h = np.maximum(x - np.linspace(0.3, 0.7, 30)[:, None], 0)
    h -= h.mean(axis=1, keepdims=True)
    h /= np.linalg.norm(h, axis=1, keepdims=True)
    pairs = Search(h @ h.T, {}).best(h @ e.T, [np.arange(30)] * 2)
    reference = np.maximum(jumps, pairs) + 4000 * mean[:, 0] ** 2
    assert stats.ks_2samp(reference, law.values).pvalue > 0.001
    assert law.mean.value == pytest.approx(reference.mean(), abs=4 * stats.sem(reference))


def test_the_search_over_three_units_matches_brute_force():
    rng = np.random.default_rng(1)
    vectors, noise = rng.normal(size=(7, 5)), rng.normal(size=(5, 20))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    choices = [np.arange(4), np.arange(3, 7), np.arange(4)]
    spans = [vectors[list(picks)] for picks in itertools.product(*choices)]
    best = np.max([((np.linalg.pinv(s) @ s @ noise) ** 2).sum(axis=0) for s in spans], axis=0)
    assert Search(vectors @ vectors.T, {}).best(vectors @ noise, choices) == pytest.approx(best)


def test_units_that_can_be_flipped_give_a_maximum_of_two():
    truth, x = ReluNetwork.from_kinks([0.3, 0.6], [1, -1]), EVEN[::2] + 0.0025
    noise, near = np.random.default_rng(2).normal(size=(3000, 100)), [(0.25, 0.35), (0.55, 0.65)]
    fits = relu_gain(x, truth(x), noise, list(map(Kinks, near)), sigma=1e-4)
    assert stats.ks_2samp(fits, gain_law(truth, UNIFORM, 2).values).pvalue > 0.001
    assert stats.kstest(fits, stats.chi2(5).cdf).pvalue < 1e-6


def test_hinges_through_the_centre_of_a_normal_law_have_a_known_kernel():
    angles = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    gap = np.arccos(np.cos(angles[:, None] - angles).clip(-1, 1))
    kernel = (np.sin(gap) + (np.pi - gap) * np.cos(gap) - 1) / (np.pi - 1)  # arc-cosine, centred
    rng = np.random.default_rng(3)
    paths = rng.multivariate_normal(np.zeros(200), kernel, 10_000, method="eigh")
    reference = (paths**2).max(axis=1) + rng.chisquare(1, 10_000)
    law = gain_law(ZERO, [NORMAL, NORMAL], 1, Kinks((0, 0)), draws=10_000)
    assert stats.ks_2samp(reference, law.values).pvalue > 0.001


def test_grids_of_directions_are_nested():
    for dimension in (2, 3):
        (coarse, _), (fine, births) = (directions(0, dimension, level) for level in (2, 3))
        assert fine[births <= 2] == pytest.approx(coarse)


def test_a_sample_stands_for_its_law_and_few_values_for_themselves():
    law = gain_law(ZERO, 5 + 2 * EVEN[::-1], 1, Kinks((5.2, 6.8)))
    assert law.mean.value == pytest.approx(3.63, abs=0.08)
    for inputs in ([0, 1, 2] * 40, stats.randint(0, 3)):
        assert gain_law(ZERO, inputs, 1).mean.value == pytest.approx(2.609, abs=0.06)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ((ZERO, UNIFORM, 1), "edge"),
        ((ZERO, NORMAL, 1, Kinks((0, np.inf))), "edge"),
        ((ZERO, EVEN, 1), "edge"),
        ((ZERO, [UNIFORM, UNIFORM], 1, Kinks((0.2, 0.4))), "origin"),
        ((BEND, UNIFORM, 2, INSIDE), "true kink"),
        ((FOLD, [NORMAL, NORMAL], 2, Kinks((-0.3, -0.1))), "true kink"),
        ((ZERO, UNIFORM, 3, INSIDE), "log n"),
    ],
)
def test_it_says_why_there_is_no_limit(arguments, reason):
    with pytest.raises(NoFiniteLimit, match=reason):
        gain_law(*arguments)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((ZERO, NORMAL, 1, Kinks((-4, 4))), "0.5%"),
        ((ZERO, stats.multivariate_normal([0, 0]), 1, Kinks((-6, 6))), "0.5%"),
        ((ZERO, UNIFORM, 2, Kinks((0, 0.5), sides=[1])), "0.5%"),
        ((ZERO, [NORMAL] * 2, 2, Kinks((-1, 1))), "separate ranges"),
        ((ZERO, [NORMAL] * 30, 1, Kinks((-1, 1))), "too large"),
        ((ZERO, UNIFORM, 1, Kinks((2, 3))), "among them"),
        ((ZERO, [0, 1, 2], 1, INSIDE), "few points"),
        ((ZERO, stats.poisson(1), 1), "finite support"),
        ((ZERO, [0, np.nan], 1), "missing"),
        ((ZERO, "uniform", 1), "scipy law"),
        ((FOLD, UNIFORM, 1), "1 input"),
        ((BEND, UNIFORM, 0), "no less"),
        ((ZERO, UNIFORM, 2, [INSIDE]), "each of the 2"),
    ],
)
def test_what_it_cannot_compute_is_not_called_infinite(arguments, message):
    with pytest.raises(InputError, match=message) as error:
        gain_law(*arguments)
    assert not isinstance(error.value, NoFiniteLimit)


def test_a_grid_that_has_not_settled_gives_no_number(monkeypatch):
    monkeypatch.setattr("asymptotics.inference.relu.refinement.MAX_HINGES", 20)
    with pytest.raises(InputError, match="still moved"):
        gain_law(ZERO, UNIFORM, 1, INSIDE, tolerance=1e-4)
