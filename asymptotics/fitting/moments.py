"""Second derivatives of the mean squared error, whose Hessian is 2·gram + the bending blocks."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from asymptotics.arrays import Array
from asymptotics.fitting.squared_error import CHUNK, Evaluation


@dataclass(frozen=True, eq=False)
class Tangent:
    """Sample moments of the Jacobian J of f, and of the outputs t of some further units."""

    gram: Array  # mean JJᵀ, shape (p, p) with p = k(d + 2)
    cross: Array  # mean tJᵀ, shape (units, p)
    squares: Array  # mean t², shape (units,)


def tangent(fit: Evaluation, rows: int, units: Array | None = None) -> Tangent:
    """The moments over the first `rows` rows; centred, unless the box holds b₂."""
    error, (k, width) = fit.error, fit.nodes.shape
    p, rows = k * width, min(rows, error.n)
    size = p + (0 if units is None else len(units))
    v = error.tensor(fit.nodes[:, -1:])
    products, sums, squares = v.new_zeros((size, p)), v.new_zeros(size), v.new_zeros(size - p)
    for first, (x, s, _) in zip(range(0, rows, CHUNK), fit.passes(), strict=False):
        x, s = x[:, : rows - first], s[:, : rows - first]
        halves = x.new_empty((size, x.shape[1]))  # J / 2 above t / 2
        jacobian = halves[:p].view(k, width, x.shape[1])
        torch.mul(torch.addcmul(s, s, s, value=-1).mul_(v)[:, None], x, out=jacobian[:, :-1])
        torch.sub(s, 0.5, out=jacobian[:, -1])
        if units is not None:
            outputs = torch.mm(error.tensor(units), x, out=halves[p:]).sigmoid_().sub_(0.5)
            squares += outputs.square().sum(1)
        _add_products(products, halves)
        sums += halves.sum(1)
    centring = 0 if fit.mean_residual else 4 / rows**2
    moments = products.addr_(sums, sums[:p], beta=4 / rows, alpha=-centring).numpy(force=True)
    variances = squares.numpy(force=True) * (4 / rows) - centring * sums.numpy(force=True)[p:] ** 2
    return Tangent(moments[:p], moments[p:], variances)


def bending(fit: Evaluation) -> Array:
    """2·mean r·∇²f over all rows: one block a node, shape (k, d + 2, d + 2)."""
    k, width = fit.nodes.shape
    blocks = np.zeros((k, width, width))
    for x, s, r in fit.passes():
        weight = torch.addcmul(s, s, s, value=-1).mul_(r)
        weight.addcmul_(weight, s, value=-2)  # r·tanh″z / 8
        if k < width:
            sums = (weight[:, None] * x) @ x.T
        else:  # the same product, with the smaller intermediate
            sums = ((x[:, None] * x).flatten(end_dim=1) @ weight.T).T
        blocks[:, :-1, :-1] += sums.numpy(force=True).reshape(k, width - 1, width - 1)
    blocks *= 4 / fit.error.n * fit.nodes[:, -1, None, None]
    blocks[:, -1, :-1] = blocks[:, :-1, -1] = fit.scores[:, :-1]
    return blocks


def correlations(fit: Evaluation, units: Array) -> Array:
    """mean r·tanh z over all rows, for each row (u, b) of `units`."""
    weights, total = fit.error.tensor(units), np.zeros(len(units))
    for x, _, r in fit.passes():
        total += torch.mv(torch.mm(weights, x).sigmoid_(), r).numpy(force=True)
    return 2 * total / fit.error.n - fit.mean_residual


def _add_products(total: Tensor, a: Tensor) -> None:
    """total += a @ a[:p].T. torch has no symmetric product, so large ones are split in four."""
    p = total.shape[1]
    if p < 100 or a.shape[1] < 500:
        total.addmm_(a, a[:p].T)
        return
    half = p // 2
    _add_products(total[:half, :half], a[:half])
    _add_products(total[half:, half:], a[half:])
    total[half:, :half].addmm_(a[half:], a[:half].T)
    total[:half, half:] = total[half:p, :half].T
