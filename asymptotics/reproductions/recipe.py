"""The paper's proximal gradient recipe at several penalties at once, in one float32 tensor."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from asymptotics.arrays import Array
from asymptotics.fitting.fit import Fit
from asymptotics.fitting.group_lasso import node_prices
from asymptotics.fitting.proximal import fit_proximal_gradient
from asymptotics.networks.tanh import TanhNetwork
from asymptotics.torch_defaults import torch_defaults

ROUND = 50  # steps between two removals of dead nodes


def recipe_path(
    X: Array,
    y: Array,
    start: TanhNetwork,
    penalties: Sequence[float],
    weights: Array | None = None,
    *,
    steps: int = 10_000,
    rate: float = 0.01,
) -> list[Fit]:
    """`fit_proximal_gradient` from `start` at each penalty. Divergence raises an error."""
    weights = np.ones(start.hidden) if weights is None else weights
    prices = np.array([node_prices(penalty, weights) for penalty in penalties])
    nodes = np.where(np.isfinite(prices)[:, :, None], start.nodes, 0.0)
    b2 = np.full(len(prices), start.b2)
    with torch_defaults(), torch.inference_mode():
        inputs, target = _tensor(2 * np.vstack([X.T, np.ones(len(y))])), _tensor(y)
        for done in range(0, steps, ROUND):
            live = nodes.any(axis=2)
            owners = _tensor(np.nonzero(live)[0] == np.arange(len(prices))[:, None])
            w, b = _tensor(nodes[live]), _tensor(b2)
            shrinkage = _tensor(rate * prices[live])
            _descend(inputs, target, w, b, owners, shrinkage, min(ROUND, steps - done), rate)
            nodes[live], b2 = w.numpy(), b.numpy()
            if not (np.abs(nodes).max(initial=0) < 1e12 and np.abs(b2).max() < 1e12):
                raise FloatingPointError(f"proximal gradient steps at rate {rate} diverge")
    ends = [TanhNetwork.from_nodes(*end) for end in zip(nodes, b2, strict=True)]
    return [  # no further step: this only measures each end point, in float64
        fit_proximal_gradient(X, y, start.hidden, penalty, weights=weights, start=end, steps=0)
        for penalty, end in zip(penalties, ends, strict=True)
    ]


def _descend(
    x: Tensor,
    y: Tensor,
    w: Tensor,
    b2: Tensor,
    owners: Tensor,
    shrinkage: Tensor,
    steps: int,
    rate: float,
) -> None:
    """Update the k live nodes w of all P networks, and b₂, in place.

    x is 2·(X, 1)ᵀ, of shape (d + 1, n), and owners[p, i] is 1 if node i belongs to network p.
    With t = σ(2z) − ½ = ½·tanh z, sech²z is 1 − 4t².
    """
    units, v, pace = w[:, :-1], w[:, -1], 4 * rate / len(y)
    t, residuals = x.new_empty((len(w), len(y))), x.new_empty((len(b2), len(y)))
    owner = owners.argmax(dim=0) if len(w) else torch.zeros(0, dtype=torch.long)
    weighted, step = torch.empty_like(t), torch.empty_like(w)
    quarter = x.new_tensor(0.25)
    for _ in range(steps):
        torch.mm(units, x, out=t).sigmoid_().sub_(0.5)
        torch.sub(b2[:, None], y, out=residuals).addmm_(owners * v, t, alpha=2)
        torch.index_select(residuals, 0, owner, out=weighted)
        step[:, -1] = (residuals @ t.T).mul_(owners).sum(dim=0)
        weighted.mul_(torch.addcmul(quarter, t, t, value=-1, out=t))
        step[:, :-1] = (weighted @ x.T).mul_(v[:, None])
        w.sub_(step, alpha=pace)
        b2.sub_(residuals.sum(dim=1), alpha=pace / 2)
        w.mul_((1 - shrinkage / w.norm(dim=1).clamp_(min=1e-30)).clamp_(min=0)[:, None])


def _tensor(array: Array) -> Tensor:
    return torch.tensor(array, dtype=torch.float32).contiguous()
