"""Least squares for a ReLU network of any size, by local descents from many starts at once.

    minimise Σᵢ (yᵢ − f(xᵢ))² + l2·‖θ‖₂² + l1·‖θ‖₁,   θ = (w, b, a)

Nothing certifies the minimum: without a penalty, the gain found is a lower bound on the true one.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import ArrayLike

from asymptotics.arrays import Array
from asymptotics.errors import InputError
from asymptotics.fitting import checks
from asymptotics.fitting.multistart.descent import Batch, Networks, descend, objective
from asymptotics.fitting.multistart.starts import CANDIDATES, reseeded, with_jump
from asymptotics.fitting.relu.data import finite
from asymptotics.networks.relu import Kinks, Patch, ReluNetwork, Units, allowed_kinks, shown
from asymptotics.reporting.document import Block, Described, Text
from asymptotics.torch_defaults import torch_defaults

BATCH = 2**20  # numbers in the largest array
MAX_SIZE = 10**8  # of that array, for one start
LARGEST = 1e30  # value in the data
FREE = Patch(0, -np.inf, np.inf)


@dataclass(frozen=True, eq=False)
class MultistartFit(Described):
    """The best of `starts` descents, of which `agreeing` came within 1% of a residual variance."""

    network: ReluNetwork
    rss: float
    objective: float
    starts: int
    agreeing: int
    converged: bool

    def gain_at_least(self, errors: ArrayLike, sigma: float = 1.0) -> float:
        """(Σ errors² − RSS)/σ², for errors = y − f₀(X): a lower bound on the least-squares gain."""
        return (float(np.square(errors).sum()) - self.rss) / checks.number("sigma", sigma) ** 2

    def describe(self) -> list[Block]:
        stopped = "" if self.converged else ", NOT CONVERGED"
        text = (
            f"RSS {shown(self.rss)}, objective {shown(self.objective)}, "
            f"reached by {self.agreeing} of {self.starts} starts{stopped}. "
            "A better fit may exist, so the gain is a lower bound."
        )
        return [Text(text), *self.network.describe()]


def fit_relu_multistart(
    X: ArrayLike,
    y: ArrayLike,
    units: Units = 1,
    *,
    l2: float = 0.0,
    l1: float = 0.0,
    starts: int = 32,
    seed: int | np.random.Generator = 0,
) -> MultistartFit:
    """The best network found for X of shape (n, d) or (n,), and y of shape (n,)."""
    X, y = finite(X, "X"), finite(y, "y")
    if y.ndim != 1 or X.ndim > 2:
        raise InputError("X must have shape (n, d) and y (n,): for several, use fit_relu_batch")
    return fit_relu_batch(X, y[None], units, l2=l2, l1=l1, starts=starts, seed=seed)[0]


def fit_relu_batch(
    X: ArrayLike,
    Y: ArrayLike,
    units: Units = 1,
    *,
    l2: float = 0.0,
    l1: float = 0.0,
    starts: int = 32,
    seed: int | np.random.Generator = 0,
    warm: Sequence[ReluNetwork] = (),
) -> list[MultistartFit]:
    """A fit for each row of Y, of shape (B, n). X has shape (n, d), or (B, n, d) for one each.

    `warm` has a network for each row. Its units begin every start, and only the rest are random.
    """
    (X, Y), allowed = _checked(X, Y), allowed_kinks(units)
    l2, l1 = checks.number("l2", l2, zero=True), checks.number("l1", l1, zero=True)
    starts, (n, d) = checks.whole("starts", starts, 1), X.shape[1:]
    size = n * max(CANDIDATES, len(allowed) * (d + 2))
    if size > MAX_SIZE or starts > 10_000 or len(allowed) * (d + 2) > 1000:
        raise InputError("too large: the limits are 10,000 starts, 1,000 weights, 10⁸ n × weights")
    fitting = all(g.inputs == d and allowed[: g.hidden] == [Kinks()] * g.hidden for g in warm)
    if not fitting or len(warm) not in (0, len(Y)):
        raise InputError("give a warm network for each response, with its inputs, for free units")
    rng = np.random.default_rng(
        seed if isinstance(seed, np.random.Generator) else checks.whole("seed", seed, 0)
    )
    patches = [[FREE] if unit == Kinks() else unit.patches(d) for unit in allowed]
    # The problem is the same in standard units, unless the weights are penalised or restricted.
    plain = not l1 + l2 and all(unit == [FREE] for unit in patches)
    centres = X.mean(1) * plain
    scales = np.where(plain & (np.ptp(X, axis=1) > 0), X.std(1), 1)
    begun = np.zeros((len(Y), len(allowed), d + 2))
    for nodes, g, centre, scale in zip(begun, warm, centres, scales, strict=False):
        nodes[: g.hidden] = np.column_stack([g.w * scale, g.b + g.w @ centre, g.a])
    rows, found = np.arange(len(Y)).repeat(starts), []
    for t in np.array_split(rows, min(math.ceil(len(rows) * size / BATCH), len(rows))):
        Z = (X[t] - centres[t, None]) / scales[t, None]
        found.append(_search(Z, Y[t], begun[t], patches, l2, l1, rng))
    results = (np.split(np.concatenate(part), len(Y)) for part in zip(*found, strict=True))
    return list(map(_best, X, Y, centres, scales, *results))


def _best(
    X: Array, y: Array, centre: Array, scale: Array, nodes: Array, values: Array, converged: Array
) -> MultistartFit:
    """The best of one response's starts, back in the units of X."""
    best = values.argmin()
    w, b, a = nodes[best, :, :-2] / scale, nodes[best, :, -2], nodes[best, :, -1]
    errors = y - ReluNetwork(w, b, a)(X - centre)
    network = ReluNetwork(w, b - w @ centre, a, float(errors.mean()))
    agreeing = int((values <= values[best] * (1 + 0.01 / len(y))).sum())
    rss, value = float(len(y) * errors.var()), float(values[best])
    return MultistartFit(network, rss, value, len(values), agreeing, bool(converged[best]))


@torch_defaults()
def _search(
    X: Array,
    Y: Array,
    begun: Array,
    patches: Sequence[Sequence[Patch]],
    l2: float,
    l1: float,
    rng: np.random.Generator,
) -> tuple[Array, Array, Array]:
    """One start for each row: its nodes (w, b, a), its objective, and whether it converged."""
    rows = np.concatenate([X, np.ones((*Y.shape, 1))], axis=2).transpose(0, 2, 1).copy()
    batch = Batch(torch.from_numpy(rows), torch.from_numpy(Y - Y.mean(1, keepdims=True)), l2, l1)
    nodes, free = torch.from_numpy(begun), torch.tensor(FREE, dtype=torch.float64)
    f = Networks(nodes[..., :-1], nodes[..., -1], free.repeat(*begun.shape[:2], 1))
    converged = torch.ones(len(Y), dtype=torch.bool)
    new = [unit for unit in range(len(patches)) if not begun[:, unit].any()]
    # Units that are good only together are missed by a greedy choice, so half the starts are blind.
    blind = torch.from_numpy(rng.random(len(Y)) < 0.5 * (len(new) > 1))
    for unit in new:
        f = reseeded(batch, f, unit, patches[unit], rng, blind)
    if patches:
        f, converged = descend(batch, f)
    # Then let each try another place, alone or with the one before it.
    pairs = [[i, j] for i, j in itertools.pairwise(new) if patches[i] == patches[j]]
    for moved in [*([unit] for unit in new), *pairs] if len(new) > 1 else ():
        allowed = patches[moved[0]]
        if moved in pairs:
            trial, done = descend(batch, with_jump(batch, f, moved, allowed, rng))
        else:
            trial, done = descend(batch, reseeded(batch, f, moved[0], allowed, rng))
        better = objective(batch, trial) < objective(batch, f)
        f[better], converged[better] = trial[better], done[better]
    f = _pruned(batch, f) if l1 + l2 else f
    nodes = torch.cat([f.inner, f.outer[..., None]], dim=2)
    return nodes.numpy(), objective(batch, f).numpy(), converged.numpy()


def _pruned(batch: Batch, f: Networks) -> Networks:
    """Set to exactly 0 each unit, and each weight of a free unit, that the objective can spare."""
    width = f.inner.shape[2]
    for unit, weight in np.ndindex(f.outer.shape[1], width + 1):
        trial = replace(f, inner=f.inner.clone(), outer=f.outer.clone())
        if weight:
            trial.inner[:, unit, weight - 1] *= f.patches[:, unit, 1:].isfinite().any(1)
        else:
            trial.inner[:, unit], trial.outer[:, unit] = 0, 0
        better = objective(batch, trial) <= objective(batch, f) * (1 + 1e-14)
        f[better] = trial[better]
    return f


def _checked(X: ArrayLike, Y: ArrayLike) -> tuple[Array, Array]:
    """X of shape (B, n, d), and Y of shape (B, n)."""
    X, Y = finite(X, "X", LARGEST), finite(Y, "y", LARGEST)
    X = X[:, None] if X.ndim == 1 else X
    if Y.ndim != 2 or X.shape[:-1] not in (Y.shape, Y.shape[1:]) or not X.size or not Y.size:
        raise InputError(f"X of shape {X.shape} needs a row for each value of y, shape {Y.shape}")
    return np.broadcast_to(X, (*Y.shape, X.shape[-1])), Y
