"""The quasi-Newton steps between two factorisations, compiled. They never see the data.

A node that dies stays in the arrays as a row of zeros, with zeros in its part of the inverse.

The network is linear in v·δu, not in δu, so its valleys bend where v changes. The steps are
therefore straight in a chart (q, v) about the starting nodes: u = u₀ + φ(v)·q, φ ≈ |v₀/v|^bend.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from asymptotics.arrays import Array
from asymptotics.fitting.compiled import compiled

LONGEST_STEP = 1.0  # of any one node; longer steps kill nodes that would have been useful
OPTIMISM = 10  # a trial is abandoned when this many times its promised gain would not do

OUTCOME = np.dtype(
    [
        ("steps", int),  # that led lower
        ("radius", float),  # the longest step that a node may take next
        ("overshot", bool),  # the first try on a new inverse was not lower
        ("failed", bool),  # three tries in a row were not
        ("new_face", bool),  # the box now holds other coordinates
        ("settled", bool),  # the goal is met, or no step promises enough
    ]
)


class Goal(NamedTuple):
    """Stop at a small residual, a small promised gain, or with no hope of beating `bar`."""

    steps: int
    residual: float = 0.0
    gain: float = 0.0
    bar: float = np.inf


@compiled
def squared_error(nodes: Array, sums: Array) -> tuple[float, Array, Array]:
    """From a workspace's sums: mean r², 2·mean r·(sech²z·(x, 1), tanh z), and the gradient."""
    k, width = nodes.shape
    scores, gradient = np.empty((k, width)), np.empty((k, width))
    for i in range(k):
        for a in range(width - 1):
            scores[i, a] = sums[a * k + i]
            gradient[i, a] = nodes[i, -1] * scores[i, a]
        scores[i, -1] = gradient[i, -1] = sums[(width - 1) * k + i] - 2 * sums[-1]
    value = 0.0
    for part in sums[k * width : -2]:
        value += part
    return value, scores, gradient


@compiled
def penalised(
    nodes: Array, error: float, slope: Array, costs: Array, box: float
) -> tuple[float, Array, NDArray[np.bool_]]:
    """The objective, its flat gradient, and the coordinates where the box makes that zero."""
    k, width = nodes.shape
    value, gradient, held = error, np.zeros(k * width), np.zeros(k * width, np.bool_)
    for i in range(k):
        size = _norm(nodes[i])
        if size > 0:
            value += costs[i] * size
            for a in range(width):
                derivative = slope[i, a] + costs[i] / size * nodes[i, a]
                if abs(nodes[i, a]) >= box and nodes[i, a] * derivative <= 0:
                    held[i * width + a] = True
                else:
                    gradient[i * width + a] = derivative
    return value, gradient, held


@compiled
def quasi_newton(
    nodes: Array,
    start: tuple[float, Array, NDArray[np.bool_]],
    costs: Array,
    box: float,
    inverse: Array,
    metric: Array,
    bend: float,
    rounding: float,
    goal: Goal,
    age: int,
    radius: float,
    trial: Array,
    sums: Array,
    outcome: NDArray[np.void],
) -> Iterator[int]:
    """Move `nodes` downhill from `start`, their `penalised`, on an inverse of `age` earlier steps.

    At each yield the caller must fill `sums` for the nodes in the columns of `trial`.
    """
    value, gradient, held = start
    origin, residual = nodes.copy(), _norm(gradient)
    steps, rejected, reach = 0, 0, radius
    overshot = new_face = settled = False
    while steps < goal.steps and rejected < 3 and not new_face:
        direction = _newton_step(inverse, gradient)
        promise = -_dot(direction, gradient)
        settled = not rejected and (
            not residual > goal.residual
            or (age + steps > 0 and promise < goal.gain)
            or (age + steps > 1 and value - OPTIMISM * promise > goal.bar)
        )
        if settled:
            break
        longest = _longest(direction, metric)
        length = min(reach / longest, 1.0)
        new, step, deaths = _moved(origin, bend, nodes, direction, length, costs, box)
        _copy(new, trial.T)
        yield steps
        error, _, slope = squared_error(new, sums)
        new_value, new_gradient, new_held = penalised(new, error, slope, costs, box)
        same_face, new_residual = _equal(held, new_held), _norm(new_gradient)
        _into_chart(origin, bend, new, new_gradient)
        if same_face and not len(deaths):
            learn(inverse, step, new_gradient - gradient, gradient, length)
        if abs(new_value - value) <= _resolution(nodes, value, rounding):  # so integrate gradients
            lower = len(deaths) > 0 or _dot(step, new_gradient) + _dot(step, gradient) < 0
        else:
            lower = new_value < value
        if lower:
            _copy(new, nodes)
            value, gradient, residual = new_value, new_gradient, new_residual
            radius = reach = min(max(1.4 * reach, 0.08), LONGEST_STEP)
            steps, rejected, new_face = steps + 1, 0, not same_face
            for node in deaths:
                eliminate(inverse, node, nodes.shape[1])
        else:
            reach, rejected = 0.3 * length * longest, rejected + 1
            overshot = overshot or age + steps == 0
    end = outcome[0]
    end["steps"], end["radius"], end["overshot"] = steps, radius, overshot
    end["failed"], end["new_face"], end["settled"] = rejected == 3, new_face, settled


@compiled
def learn(inverse: Array, s: Array, y: Array, gradient: Array, length: float) -> None:
    """The BFGS update for s = −length·inverse·gradient, which changed the gradient by y."""
    found, modelled = _dot(s, y), -length * _dot(s, gradient)
    if found < 0.2 * modelled and modelled > 0:  # Powell's damping keeps the inverse definite
        share = 0.8 * modelled / (modelled - found)
        y, found = share * y - (1 - share) * length * gradient, 0.2 * modelled
    if found > 1e8 * np.finfo(inverse.dtype).tiny:
        back = _newton_step(inverse, y)
        other = (back + (0.5 - 0.5 * _dot(y, back) / found) * s) / found
        left, right = s.astype(inverse.dtype), other.astype(inverse.dtype)
        for i in range(len(s)):
            a, b = left[i], right[i]
            for j in range(len(s)):
                inverse[i, j] += a * right[j] + b * left[j]


@compiled
def eliminate(inverse: Array, node: int, width: int) -> Array:
    """Turn A⁻¹ into the inverse of A without this node, padded with zeros: the Schur complement.

    Returns the cheapest step, in the form A, that adds 1 to the node's v and keeps its u and b.
    """
    first, size = node * width, len(inverse)
    rows = inverse[first : first + width].astype(np.float64)
    scale = _whiten(rows, first)
    explained = rows.T @ rows
    for i in range(size):
        for j in range(size):
            inverse[i, j] -= explained[i, j]
    inverse[first : first + width] = 0
    inverse[:, first : first + width] = 0
    return scale * rows[-1]


@compiled
def stiffness(inverse: Array, width: int) -> Array:
    """For each node, the form A at the step that `eliminate` would return."""
    result = np.empty(len(inverse) // width)
    for i in range(len(result)):
        block = inverse[i * width : (i + 1) * width, i * width : (i + 1) * width]
        result[i] = _whiten(block.astype(np.float64), 0) ** 2
    return result


@compiled
def _whiten(rows: Array, first: int) -> float:
    """Apply L⁻¹, where LLᵀ is the square block from column `first`; return its last entry.

    A pivot that rounding or the box has made null gives a row of zeros.
    """
    width, size = rows.shape
    floors = [1e-12 * abs(rows[a, first + a]) for a in range(width)]
    scale = 0.0
    for a in range(width):
        scale = rows[a, first + a] ** -0.5 if rows[a, first + a] > floors[a] else 0.0
        for j in range(size):
            rows[a, j] *= scale
        for b in range(a + 1, width):
            overlap = rows[a, first + b]
            for j in range(size):
                rows[b, j] -= overlap * rows[a, j]
    return scale


@compiled
def _newton_step(inverse: Array, gradient: Array) -> Array:
    return -(inverse @ gradient.astype(inverse.dtype)).astype(np.float64)


@compiled
def _longest(direction: Array, metric: Array) -> float:
    """The length, in the metric, of the step of the node that moves most."""
    width, most = len(metric), 0.0
    for first in range(0, len(direction), width):
        step, square = direction[first : first + width], 0.0
        for a in range(width):
            square += step[a] * _dot(metric[a], step)
        most = max(most, square)
    return most**0.5 + 1e-300


@compiled
def _stretch(origin: Array, bend: float, v: float) -> tuple[float, float]:
    """φ(v) and φ′/φ in the chart about one node."""
    floor = 0.01 * _dot(origin, origin) + 1e-300  # keeps the chart smooth through v = 0
    return ((origin[-1] ** 2 + floor) / (v * v + floor)) ** (bend / 2), -bend * v / (v * v + floor)


@compiled
def _into_chart(origin: Array, bend: float, nodes: Array, gradient: Array) -> None:
    k, width = nodes.shape
    for i in range(k):
        stretch, rate = _stretch(origin[i], bend, nodes[i, -1])
        part = gradient[i * width : (i + 1) * width]
        for a in range(width - 1):
            part[-1] += rate * (nodes[i, a] - origin[i, a]) * part[a]
            part[a] *= stretch


@compiled
def _moved(
    origin: Array,
    bend: float,
    nodes: Array,
    direction: Array,
    length: float,
    costs: Array,
    box: float,
) -> tuple[Array, Array, NDArray[np.intp]]:
    """The new nodes, the step in the chart, and the penalised nodes that it stopped at zero."""
    k, width = nodes.shape
    new, step, deaths, dead = np.zeros((k, width)), np.zeros(k * width), np.empty(k, np.intp), 0
    for i in range(k):
        old, node, first = nodes[i], new[i], i * width
        if _norm(old) == 0:
            continue
        node[-1] = min(max(old[-1] + length * direction[first + width - 1], -box), box)
        before, _ = _stretch(origin[i], bend, old[-1])
        after, _ = _stretch(origin[i], bend, node[-1])
        for a in range(width - 1):
            q = (old[a] - origin[i, a]) / before
            node[a] = origin[i, a] + after * (q + length * direction[first + a])
            node[a] = min(max(node[a], -box), box)
            step[first + a] = (node[a] - origin[i, a]) / after - q
        step[first + width - 1] = node[-1] - old[-1]
        if costs[i] > 0 and _dot(node, old) <= 0.01 * _dot(old, old):
            node[:], deaths[dead], dead = 0, i, dead + 1
    return new, step, deaths[:dead]


@compiled
def _resolution(nodes: Array, value: float, rounding: float) -> float:
    """The change that rounding hides. A residual is a difference of terms as large as the nodes."""
    total = 0.0
    for i in range(len(nodes)):
        total += _norm(nodes[i])
    return max(16 * rounding, 1e-12) * (value + 0.1 * value**0.5 * total)


# numpy's own forms of the rest cost more to call, or seconds to compile.


@compiled
def _dot(a: Array, b: Array) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@compiled
def _norm(a: Array) -> float:
    return np.sqrt(_dot(a, a))


@compiled
def _equal(a: NDArray[np.bool_], b: NDArray[np.bool_]) -> bool:
    differences = 0
    for i in range(len(a)):
        differences += a[i] != b[i]
    return differences == 0


@compiled
def _copy(source: Array, target: Array) -> None:
    for i in range(source.shape[0]):
        for a in range(source.shape[1]):
            target[i, a] = source[i, a]
