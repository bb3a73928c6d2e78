"""The mean squared error of a tanh network and its gradient, in torch.

The data stay on the device; only arrays the size of the parameters travel. The output bias b₂ is
minimised out, so the error is a function of the (k, d + 2) array of live nodes. tanh z is computed
as 2σ(2z) − 1, since torch's sigmoid σ is three times faster than its tanh.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from asymptotics.arrays import Array

CHUNK = 8192  # rows handled at once, so that intermediate results stay in the cache
KEPT = 2**22  # activations kept between passes; beyond this many they are recomputed


class Chunk(NamedTuple):
    x: Tensor  # 2·(x, 1), shape (d + 1, rows); the factor is that of σ(2z)
    minus_y: Tensor  # centred
    ones: Tensor
    r: Tensor  # f − y at the latest evaluation


class SquaredError:
    """The data of mean (f(X) − y)², for X of shape (n, d) and |b₂| ≤ box, in one precision."""

    def __init__(self, X: Array, y: Array, box: float, dtype: torch.dtype, device: str) -> None:
        self.n, self.width = len(y), X.shape[1] + 2
        self.box, self.dtype, self.device = box, dtype, torch.device(device)
        self.rounding = torch.finfo(dtype).eps
        self.mean_y = float(y.mean())
        self.chunks = [
            self._chunk(X[first : first + CHUNK], y[first : first + CHUNK])
            for first in range(0, self.n, CHUNK)
        ]
        self.workspace = Workspace(self, 0)

    def _chunk(self, X: Array, y: Array) -> Chunk:
        x = self.tensor(2 * np.vstack([X.T, np.ones(len(y))]))
        return Chunk(x, self.tensor(self.mean_y - y), x.new_ones(len(y)), x.new_empty(len(y)))

    def tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(array)).to(self.device, self.dtype)


class Workspace:
    """Tensors for k nodes, and their views, made once: making them costs as much as using them."""

    def __init__(self, error: SquaredError, k: int) -> None:
        self.k, self.n, self.chunks = k, error.n, error.chunks
        self.owner: object = None  # stands for the evaluation whose numbers are in the tensors
        self._sent = torch.empty((k, error.width), dtype=error.dtype, device="cpu")
        self._received = torch.empty((error.width, k), dtype=error.dtype, device="cpu")
        self._outbox, self._inbox = self._sent.numpy(), self._received.numpy().T
        self._nodes, self._scores = self._sent.to(error.device), self._received.to(error.device)
        self._units, self._v = self._nodes[:, :-1], self._nodes[:, -1]
        self._along_units, self._along_v = self._scores[:-1], self._scores[-1]
        self._recompute = k * error.n > KEPT
        empty, sizes = self._nodes.new_empty, [len(chunk.r) for chunk in self.chunks]
        spare = {m: (empty((k, m)), empty((k, m)), empty((error.width - 1, m))) for m in set(sizes)}
        self._forward, self._backward = [], []
        for index, (x, minus_y, ones, r) in enumerate(self.chunks):
            shared, slope, weighted = spare[len(r)]
            s = shared if self._recompute or not index else empty(shared.shape)
            self._forward.append((x, minus_y, ones, r, s, s.T))
            # r multiplies whichever factor of x·slopeᵀ is the smaller.
            factors = (slope, slope, x) if k < len(x) else (x, weighted, weighted)
            self._backward.append((x, ones, r, s, slope, slope.T, *factors))

    def load(self, nodes: Array) -> float:
        """Set r to 2v·σ(2z) − (y − ȳ), and return its mean."""
        self._outbox[:] = nodes
        if self._nodes is not self._sent:
            self._nodes.copy_(self._sent)
        total = 0.0
        for x, minus_y, ones, r, s, transposed in self._forward:
            torch.mm(self._units, x, out=s).sigmoid_()
            total += torch.addmv(minus_y, transposed, self._v, alpha=2, out=r).dot(ones).item()
        return total / self.n

    def scores(self, constant: float) -> tuple[float, Array]:
        """Add a constant to r; then mean r², and 2·mean r·(sech²z·(x, 1), 1 + tanh z) by node."""
        scale, total, kept = 4 / self.n, 0.0, 0
        for x, ones, r, s, slope, transposed, smaller, weighted, left in self._backward:
            if self._recompute:
                torch.mm(self._units, x, out=s).sigmoid_()
            total += r.add_(ones, alpha=constant).dot(r).item()
            self._along_v.addmv_(s, r, beta=kept, alpha=scale)
            torch.addcmul(s, s, s, value=-1, out=slope)  # sech²z / 4
            torch.mul(smaller, r, out=weighted)
            self._along_units.addmm_(left, transposed, beta=kept, alpha=scale)
            kept = 1
        if self._scores is not self._received:
            self._received.copy_(self._scores)
        return total / self.n, self._inbox.astype(np.float64, order="C")

    def passes(self) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        """x, σ(2z) and r for each chunk."""
        for x, _, _, r, s, _ in self._forward:
            if self._recompute:
                torch.mm(self._units, x, out=s).sigmoid_()
            yield x, s, r


class Evaluation:
    """The error and its gradient at one array of nodes, by default with the best b₂."""

    def __init__(self, error: SquaredError, nodes: Array, b2: float | None = None) -> None:
        self.error, self.nodes, self._token = error, nodes, object()
        v = nodes[:, -1:]
        offset = error.mean_y + sum(v.ravel().tolist())
        best = offset - self._load()
        self.b2 = min(max(best, -error.box), error.box) if b2 is None else b2
        self.mean_residual, self._constant = self.b2 - best, self.b2 - offset
        self.value, self.scores = error.workspace.scores(self._constant)
        if self.mean_residual:
            self.scores[:, -1] -= 2 * self.mean_residual
        self.gradient = self.scores * v
        self.gradient[:, -1] = self.scores[:, -1]

    def _load(self) -> float:
        if self.error.workspace.k != len(self.nodes):
            self.error.workspace = Workspace(self.error, len(self.nodes))
        self.error.workspace.owner = self._token
        return self.error.workspace.load(self.nodes)

    def passes(self) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        """x, σ(2z) and r = f − y for each chunk; valid until the next evaluation."""
        if self.error.workspace.owner is not self._token:
            self._load()
            self.error.workspace.scores(self._constant)
        return self.error.workspace.passes()
