"""Second derivatives of the mean squared error, whose Hessian is 2·gram + the bending blocks."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
import torch
from torch import Tensor

from asymptotics.arrays import Array
from asymptotics.fitting.compiled import compiled
from asymptotics.fitting.squared_error import CHUNK, Evaluation


@dataclass(frozen=True, eq=False)
class Tangent:
    """Sample moments of the Jacobian J of f, and of the outputs t of some further units."""

    gram: Array  # mean JJᵀ, shape (p, p) with p = k(d + 2)
    cross: Array  # mean tJᵀ, shape (units, p)
    squares: Array  # mean t², shape (units,)


def tangent(fit: Evaluation, rows: int, units: Array | None = None) -> Tangent:
    """The moments over the first `rows` rows; centred, unless the box holds b₂.

    The rows are a subsample, so the host can take them, and its BLAS has the symmetric product.
    """
    rows = min(rows, fit.error.n)
    chunks = zip(range(0, rows, CHUNK), fit.passes(), strict=False)
    parts = (_products(fit, x, s, rows - first, units) for first, (x, s, _, _) in chunks)
    products, *further = reduce(lambda a, b: list(map(np.add, a, b)), parts)
    centring = 0 if fit.mean_residual else 1 / rows
    means = centring * products[-1, :-1]
    gram = _covariance(products, means, means, rows)
    if not further:
        return Tangent(gram, gram[:0], means[:0])
    cross, squares = further
    own = centring * cross[:, -1]
    return Tangent(gram, _covariance(cross, own, means, rows), squares / rows - own**2)


def _products(fit: Evaluation, x: Tensor, s: Tensor, most: int, units: Array | None) -> list[Array]:
    """ΣJJᵀ over one chunk; then ΣtJᵀ and Σt², if there are further units."""
    J = _jacobian(fit.nodes, x.numpy(force=True), s.numpy(force=True), most)
    if units is None:
        return [J @ J.T]
    t = 2 * torch.mm(fit.error.tensor(units), x[:, :most]).sigmoid_().numpy(force=True) - 1
    return [J @ J.T, t @ J.T, np.vecdot(t, t)]


@compiled
def _jacobian(nodes: Array, x: Array, s: Array, most: int) -> Array:
    """∂f/∂(u, b, v) for each node, above a row of ones for b₂; at most `most` columns."""
    (k, width), rows = nodes.shape, min(most, x.shape[1])
    J, slope = np.empty((k * width + 1, rows), x.dtype), np.empty(rows, x.dtype)
    one = x.dtype.type(1)
    for i in range(k):
        twice_v = x.dtype.type(2 * nodes[i, -1])
        for j in range(rows):
            slope[j] = twice_v * s[i, j] * (one - s[i, j])
            J[i * width + width - 1, j] = s[i, j] + s[i, j] - one
        for a in range(width - 1):
            for j in range(rows):
                J[i * width + a, j] = slope[j] * x[a, j]
    J[-1] = 1
    return J


@compiled
def _covariance(products: Array, left: Array, right: Array, rows: int) -> Array:
    """The leading block of products / rows, less the outer product of the means."""
    result, share = np.empty((len(left), len(right)), products.dtype), left.dtype.type(1 / rows)
    for i in range(len(left)):
        for j in range(len(right)):
            result[i, j] = share * products[i, j] - left[i] * right[j]
    return result


def bending(fit: Evaluation) -> Array:
    """2·mean r·∇²f over all rows: one block a node, shape (k, d + 2, d + 2)."""
    (k, width), parts = fit.nodes.shape, []
    for index, (x, s, r, weight) in enumerate(fit.passes()):
        torch.addcmul(s, s, s, value=-1, out=weight).mul_(r)
        weight.addcmul_(weight, s, value=-2)  # r·tanh″z / 8
        if width < 2 * k + 8:
            parts.append(torch.mm(fit.error.pairs(index), weight.T).T)
        else:  # the same product, with the smaller intermediate
            rows, columns = np.triu_indices(width - 1)
            parts.append(((weight[:, None] * x) @ x.T)[:, rows, columns])
    sums = reduce(torch.add, parts).contiguous().numpy(force=True)
    return _blocks(fit.nodes, sums, fit.scores, fit.error.n)


@compiled
def _blocks(nodes: Array, sums: Array, scores: Array, n: int) -> Array:
    """From the sums of r·tanh″z / 8 times each pair of inputs, and the scores."""
    k, width = nodes.shape
    blocks = np.zeros((k, width, width))
    for i in range(k):
        pair = 0
        for a in range(width - 1):
            blocks[i, a, -1] = blocks[i, -1, a] = scores[i, a]
            for b in range(a, width - 1):
                blocks[i, a, b] = blocks[i, b, a] = 4 / n * nodes[i, -1] * sums[i, pair]
                pair += 1
    return blocks


def correlations(fit: Evaluation, units: Array) -> Array:
    """mean r·tanh z over all rows, for each row (u, b) of `units`."""
    weights, total = fit.error.tensor(units), np.zeros(len(units))
    for x, _, r, _ in fit.passes():
        total += torch.mv(torch.mm(weights, x).sigmoid_(), r).numpy(force=True)
    return 2 * total / fit.error.n - fit.mean_residual
