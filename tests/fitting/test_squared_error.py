"""The hand-derived derivatives against autograd."""

import numpy as np
import pytest
import torch

from asymptotics.fitting import moments, squared_error
from asymptotics.fitting.objective import Point, Problem


def autograd_objective(X, y, prices, box):
    X, y, prices = map(torch.tensor, (X, y, prices))

    def objective(flat):
        w = flat.reshape(len(prices), -1)
        rest = y - torch.tanh(X @ w[:, :-2].T + w[:, -2]) @ w[:, -1]
        return (rest - rest.mean().clamp(-box, box)).square().mean() + prices @ w.norm(dim=1)

    return objective


@pytest.fixture(params=["one chunk", "kept chunks", "recomputed chunks"])
def chunking(request, monkeypatch):
    if request.param != "one chunk":
        monkeypatch.setattr(squared_error, "CHUNK", 17)
        monkeypatch.setattr(moments, "CHUNK", 17)
    if request.param == "recomputed chunks":
        monkeypatch.setattr(squared_error, "KEPT", 0)


@pytest.mark.parametrize("box", [np.inf, 4.0])
@pytest.mark.parametrize(("k", "d"), [(1, 1), (3, 2), (2, 12), (30, 5)])
def test_value_gradient_and_hessian_match_autograd(chunking, k, d, box):
    rng = np.random.default_rng(k)
    X, y = rng.normal(size=(60, d)), 20 + rng.normal(size=60)
    nodes, prices = rng.normal(size=(k, d + 2)), rng.uniform(size=k)
    point = Point(Problem(X, y, box, "cpu").exact, nodes, np.arange(k), prices)
    objective, flat = autograd_objective(X, y, prices, box), torch.tensor(nodes.ravel())

    assert (point.fit.b2 == box) == np.isfinite(box)
    assert point.value == pytest.approx(objective(flat).item(), rel=1e-13)
    gradient = torch.autograd.functional.jacobian(objective, flat)
    np.testing.assert_allclose(point.gradient, gradient, atol=1e-12)
    point.moved(2 * nodes)  # another evaluation takes over the shared tensors
    blocks = torch.tensor(moments.bending(point.fit) + point.penalty_curvature())
    hessian = 2 * moments.tangent(point.fit, 60).gram + torch.block_diag(*blocks).numpy()
    expected = torch.autograd.functional.hessian(objective, flat)
    np.testing.assert_allclose(hessian, expected, atol=1e-11)


def test_moments_of_further_units_match_numpy(chunking):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(60, 2)), rng.normal(size=60)
    nodes, units = rng.normal(size=(1, 4)), rng.normal(size=(3, 3))
    fit = squared_error.Evaluation(Problem(X, y, np.inf, "cpu").exact, nodes)
    t = np.tanh(X @ units[:, :2].T + units[:, 2])
    own = np.tanh(X @ nodes[0, :2] + nodes[0, 2])
    residual = nodes[0, 3] * own + fit.b2 - y

    np.testing.assert_allclose(moments.correlations(fit, units), residual @ t / 60)
    tangent = moments.tangent(fit, 40, units)
    np.testing.assert_allclose(tangent.squares, t[:40].var(axis=0))
    covariances = np.cov(own[:40], t[:40].T, bias=True)[0, 1:]
    np.testing.assert_allclose(tangent.cross[:, -1], covariances)
