"""Checks on what a user hands to the group Lasso solvers."""

import numpy as np
import torch
from numpy.typing import ArrayLike

from asymptotics.arrays import Array, checked_xy, real
from asymptotics.errors import InputError, whole
from asymptotics.networks.tanh import TanhNetwork

LARGEST_VALUE = 1e50  # products of four such values must fit in float64
MOST_PARAMETERS = 10_000  # the Newton system is dense


def number(name: str, value: float, *, zero: bool = False) -> float:
    """A finite number above 0, or from 0 if `zero`."""
    array = real(value, name)
    if array.ndim or not 0 <= array <= LARGEST_VALUE or not (zero or array):
        bound = "0 or more" if zero else "above 0"
        raise InputError(f"{name} must be one finite number, {bound}: got {value!r}")
    return float(array)


def data(X: ArrayLike, y: ArrayLike, device: str = "cpu") -> tuple[Array, Array]:
    try:
        torch.zeros(1, dtype=torch.float64, device=device).item()
    except (RuntimeError, AssertionError, TypeError, ImportError) as error:
        raise InputError(f"torch cannot compute in float64 on the device {device!r}") from error
    return checked_xy(X, y, (0, LARGEST_VALUE))


def node_weights(weights: ArrayLike | None, hidden: int, inputs: int) -> Array:
    hidden = whole("hidden", hidden, 0)
    if hidden * (inputs + 2) > MOST_PARAMETERS:
        raise InputError(
            f"{hidden} nodes on {inputs} inputs exceed the limit of {MOST_PARAMETERS:,} parameters"
        )
    array = np.ones(hidden) if weights is None else real(weights, "weights")
    if array.shape != (hidden,) or not (array >= 0).all():
        raise InputError(f"weights must be {hidden} numbers from 0 to infinity, one a node")
    return array


def network(name: str, value: TanhNetwork) -> TanhNetwork:
    if not isinstance(value, TanhNetwork):
        raise InputError(f"{name} must be a TanhNetwork, such as fit.network")
    if not (np.abs(value.nodes) <= LARGEST_VALUE).all():
        raise InputError(f"{name} has missing or infinite parameters")
    return value


def start_nodes(start: TanhNetwork, hidden: int, inputs: int) -> Array:
    """The nodes of `start`, padded with zeros to shape (hidden, inputs + 2)."""
    if network("start", start).inputs != inputs:
        raise InputError(f"the starting network has {start.inputs} inputs but X has {inputs}")
    if start.hidden > hidden:
        raise InputError(f"the starting network has {start.hidden} nodes but hidden is {hidden}")
    return start.padded(hidden).nodes
