"""Starting points for a ReLU unit: the best of many random hinges, given the other units."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from asymptotics.fitting.multistart.descent import TINY, Batch, Networks, centred, projected, solve
from asymptotics.networks.relu import Patch

CANDIDATES = 24


def reseeded(
    batch: Batch,
    f: Networks,
    unit: int,
    allowed: Sequence[Patch],
    rng: np.random.Generator,
    random: Tensor | bool = False,
) -> Networks:
    """A copy with this unit in the best of some random places, or where `random`, in any."""
    rows = torch.arange(len(batch.y))
    f, kept = f[rows], torch.arange(f.outer.shape[1]) != unit
    patches = _drawn(allowed, len(rows), rng)
    inner = _anywhere(batch, patches, rng)
    if kept.any():
        inner[:, ::3] = _beside(batch, f.inner[:, kept], inner[:, ::3], rng)
    inner = projected(inner, patches)
    products, squares = _regressions(batch, (inner @ batch.X).relu_(), f.inner[:, kept])
    # At its best scale, a unit of slope c costs 2·l2·|c|·‖(w, b)‖₂ or 2·l1·√(|c|·‖(w, b)‖₁).
    slope = products.sign() * (products.abs() - batch.l2 * inner.norm(dim=-1)).relu() / squares
    score = slope.square() * squares - 2 * batch.l1 * (slope.abs() * inner.abs().sum(-1)).sqrt()
    best = rows, torch.where(torch.as_tensor(random), 1, score.nan_to_num(-torch.inf).argmax(1))
    size = slope[best].abs().sqrt().clamp(min=1e-4) if batch.l1 + batch.l2 else torch.ones(1)
    f.inner[:, unit], f.outer[:, unit] = inner[best] * size[:, None], slope[best] / size
    f.patches[:, unit] = patches[best]
    return f


def with_jump(
    batch: Batch, f: Networks, pair: list[int], allowed: Sequence[Patch], rng: np.random.Generator
) -> Networks:
    """A copy with two units bent at neighbouring points: a jump, which descent seldom finds."""
    rows, kept = torch.arange(len(batch.y)), [j for j in range(f.outer.shape[1]) if j not in pair]
    f, patches = f[rows], _drawn(allowed, len(rows), rng)
    inner = projected(_anywhere(batch, patches, rng), patches)
    z = inner @ batch.X
    products, squares = _regressions(batch, (z > 0).double(), f.inner[:, kept])
    best = rows, (products.square() / squares).argmax(1)
    z = z[best]
    sides = z.masked_fill(z > 0, -torch.inf).amax(1), z.masked_fill(z <= 0, torch.inf).amin(1)
    for unit, shift in zip(pair, sides, strict=True):
        f.inner[:, unit], f.outer[:, unit], f.patches[:, unit] = inner[best], 1, patches[best]
        f.inner[:, unit, -1] -= shift.nan_to_num(0, 0, 0)
    return replace(f, inner=projected(f.inner, f.patches))


def _drawn(allowed: Sequence[Patch], count: int, rng: np.random.Generator) -> Tensor:
    picks = rng.integers(len(allowed), size=(count, CANDIDATES))
    return torch.tensor(allowed, dtype=torch.float64)[picks]


def _anywhere(batch: Batch, patches: Tensor, rng: np.random.Generator) -> Tensor:
    """Hinges in random directions: through a data point, evenly placed, or near the edge."""
    (facing, low, high), (_, width, n) = patches.unbind(-1), batch.X.shape
    w = torch.from_numpy(rng.normal(size=(*facing.shape, width - 1)))
    w = torch.where(facing[..., None] == 0, w / w.norm(dim=-1, keepdim=True), facing[..., None])
    along = w @ batch.X[:, :-1]
    low, high = low.maximum(along.amin(-1)), high.minimum(along.amax(-1))
    point = along.gather(2, torch.from_numpy(rng.integers(n, size=(*facing.shape, 1))))[..., 0]
    kind, share = torch.from_numpy(rng.random((2, *facing.shape)))
    spread = high - (high - low) * torch.where(kind < 0.65, share, float(n) ** -share)
    offset = torch.where((kind < 0.4) & (low <= point) & (point <= high), point, spread)
    return torch.cat([w, -offset[..., None]], dim=-1)


def _beside(batch: Batch, others: Tensor, default: Tensor, rng: np.random.Generator) -> Tensor:
    """Hinges close to the other units, with which they make steep ramps and narrow hats."""
    (count, size, width), n = default.shape, batch.y.shape[1]
    near = others[torch.arange(count)[:, None], rng.integers(others.shape[1], size=(count, size))]
    norms = near[..., :-1].norm(dim=-1, keepdim=True)
    jitter = rng.normal(size=(count, size, width)) * float(n) ** -rng.random((count, size, 1))
    turn, shift = torch.from_numpy(jitter).split(width - 1, dim=-1)
    x = batch.X[:, :-1]
    shift = shift * centred(x).square().mean((1, 2)).sqrt()[:, None, None]
    moves = torch.cat([turn, shift - turn @ x.mean(-1, keepdim=True)], dim=-1)
    return torch.where(norms > TINY, near / norms + moves, default)


def _regressions(batch: Batch, features: Tensor, others: Tensor) -> tuple[Tensor, Tensor]:
    """g·y and g·g, for what is left g of each feature beside a constant and the other units."""
    units = centred((others @ batch.X).relu_())
    cross, lengths = features @ units.mT, features.norm(dim=-1).square()
    loadings = solve(units @ units.mT, cross.mT).mT
    products = (features @ batch.y[..., None] - loadings @ (units @ batch.y[..., None]))[..., 0]
    squares = lengths - features.sum(-1).square() / features.shape[-1] - (loadings * cross).sum(-1)
    return products, torch.where(squares > 1e-10 * lengths, squares, torch.inf)
