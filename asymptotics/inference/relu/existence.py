"""Whether the gain has a finite limit, from where the spare units may bend.

It has none if they can build ever narrower functions, for these are nearly orthogonal, and the
best of many independent scores grows without bound.
"""

from collections.abc import Sequence

import numpy as np

from asymptotics.arrays import Array
from asymptotics.errors import InputError
from asymptotics.inference.relu.grids import directions
from asymptotics.inference.relu.inputs import Inputs
from asymptotics.networks.relu import Patch, ReluNetwork

Spares = Sequence[Sequence[Patch]]  # where each spare unit may bend
CLEARANCE = 0.005  # the share of the inputs that the nodes can resolve


class NoFiniteLimit(InputError):
    """The gain tends to infinity. The message says why."""


def require_limit(truth: ReluNetwork, inputs: Inputs, spares: Spares) -> None:
    """Raise NoFiniteLimit if there is none, and InputError if the case is too close to call."""
    patches = [patch for unit in spares for patch in unit]
    ways = {patch: _probes(patch, inputs) for patch in patches}
    if any(patch.low >= inputs.reach(u).max() for patch, u in ways.items()):
        raise InputError("some allowed units are 0 on all the inputs: put the kinks among them")
    if reason := _narrowing(truth, inputs, spares, ways):
        raise NoFiniteLimit(f"the gain has no finite limit: {reason}")
    if len(spares) > 1:  # together, units can build the opposite of each one
        spares = [[*unit, *(Patch(-f, -high, -low) for f, low, high in unit)] for unit in spares]
    if overlap(spares) > 2:
        raise InputError("the law is not computed if three spare kinks can meet: part their ranges")
    if min(_clearance(truth, inputs, patch) for unit in spares for patch in unit) < CLEARANCE:
        raise InputError(
            "keep 0.5% of the inputs between each spare kink and an edge or a true kink: "
            "nearer than that, the law would reflect the grid"
        )


def overlap(spares: Spares) -> int:
    """The most spare units that can be one and the same hinge."""
    return max(
        sum(any(p.facing == facing and p.low <= low <= p.high for p in unit) for unit in spares)
        for own in spares
        for facing, low, _ in own
    )


def _narrowing(truth: ReluNetwork, inputs: Inputs, spares: Spares, ways: dict[Patch, Array]) -> str:
    if any(patch.high >= inputs.reach(u).min() for patch, u in ways.items()):
        origin = ", measured from the origin" * (inputs.dimension > 1)
        return (
            "a spare unit can bend ever closer to the edge of the inputs, where its narrow hinges "
            f"are nearly orthogonal; restrict its kinks{origin}"
        )
    if any(p.low <= offset <= p.high for p in ways for _, offset in _true_units(truth, p)):
        return (
            "a spare unit can bend ever closer to a true kink, where the two make ever narrower "
            "hats; keep its kinks away"
        )
    # Count only ranges that share an interval, not just an end.
    if overlap([[p._replace(low=np.nextafter(p.low, np.inf)) for p in u] for u in spares]) > 2:
        return (
            "three spare units can bend together, and make a hat as narrow as they like, so the "
            "gain grows like log n; give them separate ranges"
        )
    return ""


def _probes(patch: Patch, inputs: Inputs) -> Array:
    """Directions in which to look for the edge: the axes, and with few inputs many between."""
    if (d := inputs.dimension) > 3:
        return np.vstack([np.eye(d), -np.eye(d)])
    return directions(patch.facing, d, 6 - d)[0]


def _true_units(truth: ReluNetwork, patch: Patch) -> list[tuple[Array, float]]:
    """The direction and offset of each true unit that faces a way that the patch allows."""
    norms = np.linalg.norm(truth.w, axis=1)
    units = zip(truth.w / norms[:, None], -truth.b / norms, strict=True)
    return [(u, offset) for u, offset in units if patch.facing * u[0] >= 0]


def _clearance(truth: ReluNetwork, inputs: Inputs, patch: Patch) -> float:
    """The least share of the inputs between a kink of the patch and the edge or a true kink."""
    shares = [inputs.beyond(_probes(patch, inputs), patch.high).min()]
    for u, offset in _true_units(truth, patch):
        nearest = np.clip(offset, patch.low, patch.high)
        shares.append(abs(inputs.beyond(u[None], offset) - inputs.beyond(u[None], nearest))[0])
    return float(min(shares))
