"""Least squares for a ReLU network of any size, by local descents from many starts at once."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike

from asymptotics.arrays import Array, checked_xy
from asymptotics.errors import InputError, whole
from asymptotics.fitting import checks
from asymptotics.fitting.multistart.descent import Batch, Networks, descend, objective
from asymptotics.fitting.multistart.starts import CANDIDATES, reseeded, with_jump
from asymptotics.networks.relu import Kinks, Patch, ReluNetwork, Units, allowed_kinks, shown
from asymptotics.reporting import Figure, Plot, Points
from asymptotics.reporting.document import Block, Text
from asymptotics.torch_defaults import torch_defaults
from asymptotics.verdicts.evidence import Result

BATCH = 2**20  # numbers in the largest array
MAX_SIZE = 10**8  # of that array, for one start
SIZES = 1e-30, 1e30  # of the data
FREE = Patch(0, -np.inf, np.inf)


@dataclass(frozen=True, eq=False, repr=False)
class MultistartFit(Result):
    """The best of `starts` descents, of which `agreeing` came within 1% of a residual variance."""

    heading = "A multistart ReLU fit"

    network: ReluNetwork
    rss: float
    objective: float
    starts: int
    agreeing: int
    converged: bool
    objectives: Array  # of every start

    def gain_at_least(self, errors: ArrayLike, sigma: float = 1.0) -> float:
        """(Σ errors² − RSS)/σ², for errors = y − f₀(X): a lower bound on the least-squares gain."""
        return (float(np.square(errors).sum()) - self.rss) / checks.number("sigma", sigma) ** 2

    @property
    def summary(self) -> str:
        return (
            f"RSS {shown(self.rss)}, objective {shown(self.objective)}, reached by "
            f"{self.agreeing} of {self.starts} starts{', NOT CONVERGED' * (not self.converged)}."
        )

    @property
    def warnings(self) -> list[str]:
        return [] if self.converged else ["The best descent did not converge."]

    def facts(self) -> dict[str, Any]:
        return vars(self) | {"network": self.network.to_dict(), "objectives": [*self.objectives]}

    def describe(self) -> list[Block]:
        text = f"{self.summary} A better fit may exist, so the gain is a lower bound."
        ranked = Points(np.arange(self.starts) + 1, np.sort(self.objectives))
        plot = Plot([ranked], "starts, best first", "objective")
        return [Text(text), *self.network.describe(), Figure([plot])]


def fit_relu_multistart(
    X: ArrayLike, y: ArrayLike, units: Units = 1, **options: Any
) -> MultistartFit:
    """Minimise Σᵢ (yᵢ − f(xᵢ))² + l2·‖θ‖₂² + l1·‖θ‖₁ over ReLU networks, with θ = (w, b, a).

    Nothing certifies the minimum: without a penalty, the gain found is a lower bound.

    Parameters
    ----------
    X, y
        Of shapes (n, d) or (n,), and (n,). For several responses, use `fit_relu_batch`.
    units
        Up to 20 free units, or a `Kinks` for each.
    **options
        The penalties `l2` and `l1` (0), the number of `starts` (32) and their `seed` (0).

    Examples
    --------
    >>> asy.fit_relu_multistart([0, 1, 2, 3], [0, 0, 1, 3]).rss < 1e-6
    True
    """
    X, y = checked_xy(X, y)
    return fit_relu_batch(X, y[None], units, **options)[0]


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
    """`fit_relu_multistart` for each row of Y, of shape (B, n), on X of shape (n, d) or (B, n, d).

    `warm` has a network for each row. Its units begin every start, and only the rest are random.
    """
    (X, Y), allowed = checked_xy(X, Y, SIZES, batch=True), allowed_kinks(units)
    if Y.ndim != 2 or not Y.size:
        raise InputError(f"Y must have shape (B, n) with B ≥ 1, not {Y.shape}")
    X = np.broadcast_to(X, (*Y.shape, X.shape[-1]))
    l2, l1 = checks.number("l2", l2, zero=True), checks.number("l1", l1, zero=True)
    starts, (n, d) = whole("starts", starts, 1), X.shape[1:]
    size = n * max(CANDIDATES, len(allowed) * (d + 2))
    if size > MAX_SIZE or starts > 10_000 or len(allowed) * (d + 2) > 1000:
        raise InputError("too large: the limits are 10,000 starts, 1,000 weights, 10⁸ n × weights")
    fitting = all(g.inputs == d and allowed[: g.hidden] == [Kinks()] * g.hidden for g in warm)
    if not fitting or len(warm) not in (0, len(Y)):
        raise InputError("give a warm network for each response, with its inputs, for free units")
    seed = seed if isinstance(seed, np.random.Generator) else whole("seed", seed, 0)
    rng = np.random.default_rng(seed)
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
    return MultistartFit(network, rss, value, len(values), agreeing, bool(converged[best]), values)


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
    # A greedy choice misses units that are good only together, so half the starts are random.
    random = torch.from_numpy(rng.random(len(Y)) < 0.5 * (len(new) > 1))
    for unit in new:
        f = reseeded(batch, f, unit, patches[unit], rng, random)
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
