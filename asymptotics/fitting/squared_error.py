"""The passes over the data that give a tanh network's squared error and its gradient, in torch.

The data stay on the device. The output bias b₂ is minimised out, so the error is a function of the
(k, d + 2) array of live nodes. tanh z is computed as 2σ(2z) − 1, with σ the logistic function.
"""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from asymptotics.arrays import Array
from asymptotics.fitting import steps

LOG2_E = 1 / math.log(2)
CHUNK = 8192  # rows handled at once, so that intermediate results stay in the cache
KEPT = 2**22  # activations, or products of inputs, kept between passes; more are recomputed


class Chunk(NamedTuple):
    x: Tensor  # 2·(x, 1), shape (d + 1, rows); the factor is that of σ(2z)
    minus_y: Tensor  # centred
    shares: Tensor  # 1/n, shape (1, rows)
    r: Tensor  # f − y at the latest evaluation


def logistic(units: Tensor, x: Tensor, one: Tensor, out: Tensor) -> Tensor:
    """σ(units·x). torch's exp2 makes this faster than its sigmoid, and thrice as fast as tanh."""
    return out.addmm_(units, x, beta=0, alpha=-LOG2_E).exp2_().add_(one).reciprocal_()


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
        self._workspaces: dict[int, Workspace] = {}
        self._latest: Workspace | None = None
        self._memory = self.chunks[0].r.new_empty(0)

    def _chunk(self, X: Array, y: Array) -> Chunk:
        x = self.tensor(2 * np.vstack([X.T, np.ones(len(y))]))
        shares = x.new_full((1, len(y)), 1 / self.n)
        return Chunk(x, self.tensor(self.mean_y - y), shares, x.new_empty(len(y)))

    def tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(array)).to(self.device, self.dtype)

    def workspace(self, k: int) -> "Workspace":
        """The one for k nodes. They all share their memory, so it evicts the one before."""
        if k not in self._workspaces:
            needed = Workspace.memory(self, k)
            if needed > len(self._memory):
                self._memory, self._workspaces = self._memory.new_empty(needed), {}
            self._workspaces[k] = Workspace(self, k, self._memory)
        if self._workspaces[k] is not self._latest:
            self._latest = self._workspaces[k]
            self._latest.forget()
        return self._latest

    def pairs(self, index: int) -> Tensor:
        """The products of two rows of a chunk's x, in the order of `numpy.triu_indices`."""
        if self.n * self.width**2 <= 2 * KEPT:
            return self._all_pairs[index]
        return _pairs(self.chunks[index].x)

    @cached_property
    def _all_pairs(self) -> list[Tensor]:
        return [_pairs(chunk.x) for chunk in self.chunks]


def _pairs(x: Tensor) -> Tensor:
    return torch.cat([x[a] * x[a:] for a in range(len(x))])


class Workspace:
    """Tensors for k nodes, and their views, made once: making them costs as much as using them.

    `evaluate` reads the nodes from the host array `columns`, and fills the host array `sums` with:
    2·mean r·(sech²z·(x, 1), 1 + tanh z), shape (d + 2, k); each chunk's part of mean r²; the
    constant taken from 2v·σ(2z) − (y − ȳ) to give r; and mean r.
    """

    def __init__(self, error: SquaredError, k: int, memory: Tensor) -> None:
        self.n, self.box, self.mean_y, width = error.n, error.box, error.mean_y, error.width
        self._sent = torch.empty((width, k), dtype=error.dtype, device="cpu")
        self._received = self._sent.new_empty(k * width + len(error.chunks) + 2)
        self.columns, self.sums = self._sent.numpy(), self._received.numpy()
        self._columns, self._sums = self._sent.to(error.device), self._received.to(error.device)
        self._units, self._v = self._columns[:-1].T, self._columns[-1]
        along_units, self._along_v, *squares, self._constant, _ = self._sums.split_with_sizes(
            [k * (width - 1), k] + [1] * (len(error.chunks) + 2)
        )
        self._along_units = along_units.view(width - 1, k)
        self._one = memory.new_ones(())
        self._recompute = k * error.n > KEPT
        self._forward, self._backward = [], []
        longest = min(error.n, CHUNK)
        for index, (x, minus_y, shares, r) in enumerate(error.chunks):
            rows, kept = len(r), 0 if self._recompute else index
            weighted = memory.as_strided(x.shape, (rows, 1))
            slope = memory.as_strided((k, rows), (rows, 1), len(x) * longest)
            s = memory.as_strided((k, rows), (rows, 1), (len(x) + k + k * kept) * longest)
            self._forward.append((x, minus_y, shares, r, s, s.T))
            # r multiplies whichever factor of x·slopeᵀ is the smaller.
            factors = (slope, slope, x) if k < len(x) else (x, weighted, weighted)
            self._backward.append((x, r, r[None], squares[index], s, slope, slope.T, *factors))
        self.forget()

    @staticmethod
    def memory(error: SquaredError, k: int) -> int:
        kept = 1 if k * error.n > KEPT else len(error.chunks)
        return (error.width - 1 + k + k * kept) * min(error.n, CHUNK)

    def forget(self) -> None:
        self._b2: float | None = np.nan  # as asked of the latest evaluation

    def evaluate(self, b2: float | None = None) -> None:
        """At `columns`, by default with the best b₂ in the box."""
        self._b2, constant, mean_residual, kept = b2, self._constant, 0.0, 0
        if self._columns is not self._sent:
            self._columns.copy_(self._sent)
        for x, minus_y, shares, r, s, transposed in self._forward:
            logistic(self._units, x, self._one, s)
            torch.addmv(minus_y, transposed, self._v, alpha=2, out=r)
            constant.addmv_(shares, r, beta=kept)
            kept = 1
        if b2 is not None or self.box < np.inf:
            mean = constant.item()
            best = self.mean_y + sum(self.columns[-1].tolist()) - mean
            if mean_residual := (min(max(best, -self.box), self.box) if b2 is None else b2) - best:
                constant.fill_(mean - mean_residual)
        scale, kept = 4 / self.n, 0
        for x, r, row, square, s, slope, transposed, smaller, weighted, left in self._backward:
            if self._recompute:
                logistic(self._units, x, self._one, s)
            square.addmv_(row, r.sub_(constant), beta=0, alpha=scale / 4)
            self._along_v.addmv_(s, r, beta=kept, alpha=scale)
            torch.addcmul(s, s, s, value=-1, out=slope)  # sech²z / 4
            torch.mul(smaller, r, out=weighted)
            self._along_units.addmm_(left, transposed, beta=kept, alpha=scale)
            kept = 1
        if self._sums is not self._received:
            self._received.copy_(self._sums)
        self.sums[-1] = mean_residual

    def hold(self, nodes: Array, b2: float | None) -> "Workspace":
        """Evaluate here, unless that was the last thing done."""
        if b2 != self._b2 or nodes.T.astype(self.columns.dtype).tobytes() != self.columns.tobytes():
            self.columns[:] = nodes.T
            self.evaluate(b2)
        return self

    def passes(self) -> Iterator[tuple[Tensor, Tensor, Tensor, Tensor]]:
        """x, σ(2z), r and a spare tensor of σ's shape, for each chunk."""
        for x, r, _, _, s, spare, *_ in self._backward:
            if self._recompute:
                logistic(self._units, x, self._one, s)
            yield x, s, r, spare


class Evaluation:
    """The error and its gradient at one array of nodes, by default with the best b₂."""

    def __init__(self, error: SquaredError, nodes: Array, b2: float | None = None) -> None:
        self.error, self.nodes, self._asked = error, nodes, b2
        sums = self._workspace().sums
        self.value, self.scores, self.gradient = steps.squared_error(nodes, sums)
        self._constant, self.mean_residual = sums[-2:].tolist()

    @property
    def b2(self) -> float:
        if self._asked is not None:
            return self._asked
        if self.mean_residual:  # the box holds it
            return self.error.box if self.mean_residual < 0 else -self.error.box
        return self.error.mean_y + float(self.nodes[:, -1].sum()) - self._constant

    def _workspace(self) -> Workspace:
        return self.error.workspace(len(self.nodes)).hold(self.nodes, self._asked)

    def passes(self) -> Iterator[tuple[Tensor, Tensor, Tensor, Tensor]]:
        """x, σ(2z), r = f − y and a spare like σ, by chunk; valid until the next evaluation."""
        return self._workspace().passes()
