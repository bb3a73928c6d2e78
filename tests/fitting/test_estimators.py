import numpy as np
import pytest
import torch
from matplotlib.figure import Figure
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import asymptotics as asy
from asymptotics.fitting.scaling import Scaling
from asymptotics.fitting.tuning import Tuner, fold_labels

TRUTH = asy.TanhNetwork.from_nodes([(2, -1, 0.5, 1.5), (-1, -1.5, -0.5, -1.2)], 0.3)
ESTIMATORS = [asy.GroupLassoRegressor, asy.AdaptiveGroupLassoRegressor]


def sample(n=400, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 2))
    return X, TRUTH(X) + 0.3 * rng.normal(size=n)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator",
    [
        asy.GroupLassoRegressor(2, penalty=[0.02, 0.2]),
        asy.AdaptiveGroupLassoRegressor(1, penalty=0.01, initial_penalty=0.02),
    ],
    ids=["group", "adaptive"],
)
def test_scikit_learn_checks(estimator):
    check_estimator(estimator)


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_a_pipeline_recovers_the_truth(kind):
    pipeline = make_pipeline(StandardScaler(), kind(5, scale=False)).fit(*sample())
    X, _ = sample(seed=1)
    assert pipeline[-1].hidden_nodes_ == 2
    assert np.mean((pipeline.predict(X) - TRUTH(X)) ** 2) < 0.01
    assert pipeline[-1].path_.nodes[0] == 0  # the grid starts above every node


def test_one_penalty_without_scaling_is_the_plain_fit():
    X, y = sample()
    model = asy.GroupLassoRegressor(4, penalty=0.02, scale=False).fit(X, y)
    assert np.allclose(model.predict(X), asy.fit_group_lasso(X, y, 4, 0.02).network(X))


@pytest.mark.parametrize(("criterion", "price"), [("aic", 2), ("bic", np.log(400))])
def test_information_criteria(criterion, price):
    X, y = sample()
    path = Tuner(X, y, 4, criterion).first_step([0.003, 0.3, 30])
    expected = [
        400 * np.log(np.mean((fit.network(X) - y) ** 2)) + price * (4 * fit.network.live + 1)
        for fit in path.fits
    ]
    assert np.allclose(path.scores, expected)
    assert path.choice == np.argmin(expected) == 2


def test_cross_validation_gives_each_fold_its_own_weights():
    X, y = sample(150)
    tuner = Tuner(X, y, 3, "cv", folds=3)
    path = tuner.second_step(tuner.first_step(0.01), 0.05)
    labels, losses = fold_labels(150, 3, np.random.default_rng(0)), []
    for out in (labels == fold for fold in range(3)):
        initial = asy.fit_group_lasso(X[~out], y[~out], 3, 0.01).network
        fit = asy.fit_adaptive_group_lasso(X[~out], y[~out], initial, 0.05)
        losses += [*(fit.network(X[out]) - y[out]) ** 2]
    assert path.scores[0] == pytest.approx(np.mean(losses))


def test_cross_validation_finds_the_truth():
    model = asy.AdaptiveGroupLassoRegressor(3, criterion="cv", folds=3, refit=True)
    assert model.fit(*sample()).hidden_nodes_ == 2


@pytest.mark.parametrize("criterion", ["bic", "cv"])
def test_refitting_tries_the_sizes_that_the_path_skipped(criterion):
    model = asy.GroupLassoRegressor(4, penalty=[1e-5, 3], criterion=criterion, folds=2, refit=True)
    model.fit(*sample())
    assert model.path_.nodes.tolist() == [0, 4]
    assert model.hidden_nodes_ == 2


def test_a_network_that_could_interpolate_is_never_chosen():
    rng = np.random.default_rng(0)
    path = Tuner(rng.normal(size=(20, 3)), rng.normal(size=20), 6).first_step([1e-4, 3])
    assert path.fits[1].mean_squared_error < 1e-3
    assert path.scores[1] == np.inf
    assert path.network.live == 0


def test_scaling_is_blind_to_units():
    rng = np.random.default_rng(0)
    for _ in range(30):
        data = np.column_stack([rng.normal(size=(50, 2)), np.full(50, 0.1), rng.normal(size=50)])
        unit = rng.choice([-1, 1], 4) * 10 ** rng.uniform(-200, 200, 4)
        other = (data + rng.normal(size=4) * 10) * unit
        plain, moved = ((d[:, :-1], d[:, -1]) for d in (data, other))
        scaling = Scaling.of(*moved)
        X, y = scaling.apply(*moved)
        assert np.array_equal(
            np.column_stack([X, y]), np.column_stack(Scaling.of(*plain).apply(*plain))
        )
        network = asy.TanhNetwork.from_nodes(rng.normal(size=(2, 5)), 1)
        restored = (scaling.restore(network)(moved[0]) - scaling.centre[-1]) / scaling.spread[-1]
        assert np.allclose(restored, network(X), atol=1e-5)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("penalty", "nodes"), [(0.01, 2), (10, 0)])
def test_export_in_the_original_units(penalty, nodes):
    X, y = sample()
    X, y = X * [1e3, -1e-2] + 7, 50 * y + 1000
    state = torch.random.get_rng_state()
    model = asy.GroupLassoRegressor(5, penalty=penalty).fit(X, y)
    module = model.to_torch()
    assert torch.equal(state, torch.random.get_rng_state())
    assert module[0].weight.shape == (nodes, 2)
    assert np.allclose(module(torch.tensor(X)).detach()[:, 0], model.predict(X))
    assert model.score(X, y) > 0.9 if nodes else np.allclose(model.predict(X), y.mean())


def test_the_path_plot_has_a_line_a_node():
    model = asy.GroupLassoRegressor(4, penalty=[0.01, 0.1, 3])
    with pytest.raises(NotFittedError):
        model.plot_path()
    ax = model.fit(*sample()).plot_path(Figure().subplots())
    assert len(ax.lines) == 2 + 1
    assert ax.lines[-1].get_xdata()[0] == model.penalty_


@pytest.mark.parametrize(
    "options",
    [
        {"criterion": "hqc"},
        {"penalty": -1},
        {"penalty": []},
        {"hidden": 2.5},
        {"gamma": 0},
        {"criterion": "cv", "folds": 1},
    ],
)
def test_bad_options(options):
    with pytest.raises(asy.InputError):
        asy.AdaptiveGroupLassoRegressor(**options).fit(*sample(30))
