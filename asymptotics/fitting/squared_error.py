"""The mean squared error of a tanh network and its derivatives: all the work that grows with n.

Tensors stay on the device; only arrays the size of the parameters come back. The output bias b₂
is minimised out, so everything is a function of the (k, d + 2) array of live nodes. tanh z is
computed as 2σ(2z) − 1, since torch's sigmoid σ is three times faster than its tanh.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from asymptotics.arrays import Array

CHUNK = 8192  # rows handled at once, so that intermediate results stay in the cache
KEPT = 2**22  # activations kept between passes; beyond this many they are recomputed


def host(tensor: Tensor) -> Array:
    return tensor.cpu().numpy().astype(np.float64)


class SquaredError:
    """nodes ↦ min over |b₂| ≤ box of mean (f(X) − y)², for X of shape (n, d), in one precision."""

    def __init__(self, X: Array, y: Array, box: float, dtype: torch.dtype, device: str) -> None:
        self.n, self.box, self.dtype, self.device = len(y), box, dtype, torch.device(device)
        self.rounding = torch.finfo(dtype).eps
        self.mean_y = float(y.mean())
        spans = [slice(first, first + CHUNK) for first in range(0, self.n, CHUNK)]
        # Chunks of shape (d + 1, rows) that hold 2·(x, 1), the factor being that of σ(2z).
        self.inputs = [self.tensor(2 * np.vstack([X[s].T, np.ones(len(y[s]))])) for s in spans]
        self.minus_y = [self.tensor(self.mean_y - y[s]) for s in spans]

    def tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(array)).to(self.device, self.dtype)

    def sigmoids(self, units: Array) -> Iterator[Tensor]:
        """σ(2z) for each row (u, b) of `units`, in chunks of shape (k, rows)."""
        weights = self.tensor(units)
        return (torch.mm(weights, x).sigmoid_() for x in self.inputs)


@dataclass(frozen=True)
class Tangent:
    """Sample moments of the Jacobian J of f, and of the outputs t of some further units."""

    gram: Array  # mean JJᵀ, shape (p, p) with p = k(d + 2)
    cross: Array  # mean tJᵀ, shape (units, p)
    squares: Array  # mean t², shape (units,)


class Evaluation:
    """The error at one array of nodes, by default with the best b₂. Derivatives come on demand."""

    def __init__(self, error: SquaredError, nodes: Array, b2: float | None = None) -> None:
        self.error, self.nodes = error, nodes
        self._kept = None
        if len(nodes) * error.n <= KEPT:
            self._kept = list(error.sigmoids(nodes[:, :-1]))
        v = error.tensor(nodes[:, -1])
        self.residuals = [
            torch.addmv(minus_y, s.T, v, alpha=2)
            for minus_y, s in zip(error.minus_y, self._sigmoids(), strict=True)
        ]
        shift = error.mean_y + float(nodes[:, -1].sum())
        best = shift - sum(r.sum().item() for r in self.residuals) / error.n
        self.b2 = min(max(best, -error.box), error.box) if b2 is None else b2
        self.mean_residual = self.b2 - best
        self.value = sum(r.add_(self.b2 - shift).dot(r).item() for r in self.residuals) / error.n

    def _sigmoids(self) -> Iterator[Tensor]:
        return iter(self._kept or self.error.sigmoids(self.nodes[:, :-1]))

    def _chunks(self) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        return zip(self.error.inputs, self._sigmoids(), self.residuals, strict=True)

    @cached_property
    def _scores(self) -> Array:
        """2·mean r·(sech²z·(x, 1), tanh z) for each node, with r = f − y."""
        scores = np.zeros_like(self.nodes)
        for x, s, r in self._chunks():
            slope = torch.addcmul(s, s, s, value=-1)  # sech²z / 4
            scores[:, :-1] += torch.mm(slope, (x * r).T).cpu().numpy()
            scores[:, -1] += torch.mv(s, r).cpu().numpy()
        scores *= 4 / self.error.n
        scores[:, -1] -= 2 * self.mean_residual
        return scores

    def gradient(self) -> Array:
        """Shape (k, d + 2)."""
        gradient = self._scores.copy()
        gradient[:, :-1] *= self.nodes[:, -1:]
        return gradient

    @cached_property
    def bending(self) -> Array:
        """2·mean r·∇²f, shape (k, d + 2, d + 2): the Hessian is 2·gram plus these blocks."""
        k, width = self.nodes.shape
        blocks = np.zeros((k, width, width))
        for x, s, r in self._chunks():
            weight = torch.addcmul(s, s, s, value=-1).mul_(r).mul_(0.5 - s)  # r·tanh″z / 16
            blocks[:, :-1, :-1] += host((weight[:, None] * x) @ x.T)
        blocks *= 8 / self.error.n * self.nodes[:, -1, None, None]
        blocks[:, -1, :-1] = blocks[:, :-1, -1] = self._scores[:, :-1]
        return blocks

    def correlations(self, units: Array) -> Array:
        """mean r·tanh z over all rows, for each row (u, b) of `units`."""
        pairs = zip(self.error.sigmoids(units), self.residuals, strict=True)
        total = np.sum([host(torch.mv(s, r)) for s, r in pairs], axis=0)
        return 2 * total / self.error.n - self.mean_residual

    def tangent(self, rows: int, units: Array | None = None) -> Tangent:
        """The moments over the first `rows` rows; centred, unless b₂ is held by the box."""
        error, (k, width) = self.error, self.nodes.shape
        p, rows = k * width, min(rows, error.n)
        others = error.tensor(np.empty((0, width - 1)) if units is None else units)
        v = error.tensor(self.nodes[:, -1:])
        size = p + len(others)
        products, sums, squares = np.zeros((size, p)), np.zeros(size), np.zeros(len(others))
        for first, (x, s, _) in zip(range(0, rows, CHUNK), self._chunks(), strict=False):
            x, s = x[:, : rows - first], s[:, : rows - first]
            halves = x.new_empty((size, x.shape[1]))  # J / 2 above t / 2
            jacobian = halves[:p].view(k, width, x.shape[1])
            torch.mul(torch.addcmul(s, s, s, value=-1).mul_(v)[:, None], x, out=jacobian[:, :-1])
            torch.sub(s, 0.5, out=jacobian[:, -1])
            if len(others):
                torch.mm(others, x, out=halves[p:]).sigmoid_().sub_(0.5)
                squares += host(halves[p:].square().sum(1))
            products += torch.mm(halves, halves[:p].T).cpu().numpy()
            sums += halves.sum(1).cpu().numpy()
        means = sums * (0 if self.mean_residual else 2 / rows)
        products *= 4 / rows
        products -= np.outer(means, means[:p])
        return Tangent(products[:p], products[p:], squares * (4 / rows) - means[p:] ** 2)
