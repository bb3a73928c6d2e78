"""Levenberg–Marquardt on a batch of small ReLU networks.

    minimise Σᵢ (yᵢ − β − Σⱼ aⱼ·φ(wⱼ·xᵢ + bⱼ))² + l2·‖θ‖₂² + l1·‖θ‖₁,   θ = (w, b, a)

The constant β is free, and is removed by centring.
"""

from dataclasses import dataclass, replace
from typing import Self

import torch
from torch import Tensor

STEPS = 150
TOLERANCE = 1e-4  # on the fall in the objective, in units of the residual variance
STALLED = 1e3  # a damping beyond this means a corner, where a kink lies on a data point
TINY = 1e-150


@dataclass(frozen=True)
class Batch:
    """X has shape (P, d + 1, n) and ends in a row of ones; y is centred, of shape (P, n)."""

    X: Tensor
    y: Tensor
    l2: float
    l1: float

    def __getitem__(self, rows: Tensor) -> Self:
        return replace(self, X=self.X[rows], y=self.y[rows])

    def ridge(self, weights: Tensor) -> Tensor:
        """The curvature of the parabola that touches the penalty from above at these weights."""
        return self.l2 + self.l1 / (2 * weights.abs().clamp(min=1e-12))


@dataclass(frozen=True)
class Networks:
    """`inner` = (w, b) has shape (P, k, d + 1), `outer` = a (P, k), and `patches` (P, k, 3).

    A unit's patch is (facing, low, high): the sign of its one weight, or 0 if that is free, and
    the range of its offset −b/‖w‖.
    """

    inner: Tensor
    outer: Tensor
    patches: Tensor

    def __getitem__(self, rows: Tensor) -> Self:
        return type(self)(self.inner[rows], self.outer[rows], self.patches[rows])

    def __setitem__(self, rows: Tensor, other: Self) -> None:
        self.inner[rows], self.outer[rows] = other.inner, other.outer
        self.patches[rows] = other.patches


def centred(values: Tensor) -> Tensor:
    return values - values.mean(-1, keepdim=True)


def residuals(batch: Batch, f: Networks) -> Tensor:
    return batch.y - centred((f.outer[:, None] @ (f.inner @ batch.X).relu_())[:, 0])


def objective(batch: Batch, f: Networks) -> Tensor:
    theta = torch.cat([f.inner.flatten(1), f.outer], dim=1)
    penalty = batch.l2 * theta.square().sum(1) + batch.l1 * theta.abs().sum(1)
    return (residuals(batch, f).square().sum(1) + penalty).nan_to_num(torch.inf)


def solve(gram: Tensor, right: Tensor, damping: Tensor | float = 1e-13) -> Tensor:
    """(gram + damping·diag gram)⁻¹·right, where a column of zeros gets the coefficient 0."""
    extra = torch.diag_embed(damping * gram.diagonal(dim1=1, dim2=2) + TINY)
    return torch.linalg.solve_ex(gram + extra, right).result


def projected(inner: Tensor, patches: Tensor) -> Tensor:
    """The nearest units that face the allowed way and bend in the allowed range."""
    facing, low, high = patches[..., :1], patches[..., 1:2], patches[..., 2:]
    w = torch.where(facing == 0, inner[..., :-1], facing * inner[..., :-1].abs())
    norms = w.norm(dim=-1, keepdim=True).clamp(min=TINY)
    return torch.cat([w, inner[..., -1:].clamp(-high * norms, -low * norms)], dim=-1)


def with_best_outer(batch: Batch, f: Networks) -> Networks:
    """Regress y on the units. With a penalty, also move each unit towards its cheapest scale."""
    units = centred((f.inner @ batch.X).relu_())
    gram = units @ units.mT + torch.diag_embed(batch.ridge(f.outer))
    a = solve(gram, units @ batch.y[..., None])[..., 0]
    if not batch.l1 + batch.l2:
        return replace(f, outer=a)
    out = 2 * batch.l2 * a.square() + batch.l1 * a.abs()
    inward = (2 * batch.l2 * f.inner.square() + batch.l1 * f.inner.abs()).sum(-1)
    scale = ((out + TINY) / (inward + TINY)) ** 0.25
    return replace(f, inner=f.inner * scale[..., None], outer=a / scale)


def descend(batch: Batch, start: Networks) -> tuple[Networks, Tensor]:
    """Local minima from these starts, and whether each was reached within the steps allowed."""
    live = torch.arange(len(batch.y))
    best = with_best_outer(batch, start)[live]
    value = objective(batch, best)
    damping, floor = torch.full_like(value, 1e-3), 1e-14 * batch.y.square().sum(1)
    for _ in range(STEPS):
        trial = with_best_outer(batch, _stepped(batch, best[live], damping))
        fall = value[live] - objective(batch, trial)
        better = fall > 0
        best[live[better]], value[live[better]] = trial[better], (value[live] - fall)[better]
        small = fall.abs() <= TOLERANCE * value[live] / batch.y.shape[1] + floor[live]
        damping = damping * torch.where(better, 0.1, 30).to(damping)
        going = ~small & (damping < STALLED)
        if not going.all():
            live, batch, damping = live[going], batch[going], damping[going]
        if not len(live):
            break
        damping.clamp_(min=1e-10)
    return best, ~torch.isin(torch.arange(len(value)), live)


def _stepped(batch: Batch, f: Networks, damping: Tensor) -> Networks:
    z = f.inner @ batch.X
    slopes = (f.outer[..., None] * (z > 0))[:, :, None] * batch.X[:, None]
    jacobian = centred(torch.cat([slopes, z.relu_()[:, :, None]], dim=2)).flatten(1, 2)
    theta = torch.cat([f.inner, f.outer[..., None]], dim=2)
    ridge = batch.ridge(theta).flatten(1)
    downhill = jacobian @ residuals(batch, f)[..., None] - (ridge * theta.flatten(1))[..., None]
    gram = jacobian @ jacobian.mT + torch.diag_embed(ridge)
    free = _along_bounds(f, downhill.view_as(theta))
    step = free @ solve(free.mT @ gram @ free, free.mT @ downhill, damping[:, None])
    moved = theta + step.view_as(theta)
    return replace(f, inner=projected(moved[..., :-1], f.patches), outer=moved[..., -1])


def _along_bounds(f: Networks, downhill: Tensor) -> Tensor:
    """The allowed moves, as columns. Where a kink is pulled against its bound, b follows w."""
    w, b, (count, units, width) = f.inner[..., :-1], f.inner[..., -1], downhill.shape
    norms = w.norm(dim=-1).clamp(min=TINY)
    offset, slack = -b / norms, 1e-12 * (b / norms).abs()
    low, high = offset - slack <= f.patches[..., 1], offset + slack >= f.patches[..., 2]
    held = (low & (downhill[..., -2] > 0)) | (high & (downhill[..., -2] < 0))
    moves = torch.eye(width, dtype=w.dtype).repeat(count, units, 1, 1)
    moves[..., -2, :-2] = -(held * offset / norms)[..., None] * w
    moves[..., -2, -2] = ~held
    blocks = torch.einsum("pjab,jk->pjakb", moves, torch.eye(units, dtype=w.dtype))
    return blocks.reshape(count, units * width, units * width)
