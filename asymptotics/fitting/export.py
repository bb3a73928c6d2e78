"""A fitted network as a torch module."""

import numpy as np
import torch

from asymptotics.arrays import Array
from asymptotics.networks.tanh import TanhNetwork


def to_torch(network: TanhNetwork, dtype: torch.dtype = torch.float64) -> torch.nn.Sequential:
    """Linear, Tanh, Linear on the non-zero nodes: it maps shape (n, d) to shape (n, 1)."""
    live = network.pruned()
    return torch.nn.Sequential(
        _linear(live.u, live.b1, dtype),
        torch.nn.Tanh(),
        _linear(live.v[None], np.array([live.b2]), dtype),
    )


def _linear(weight: Array, bias: Array, dtype: torch.dtype) -> torch.nn.Linear:
    layer = torch.nn.Linear(1, 1, device="meta")  # draws nothing from the user's generator
    layer.out_features, layer.in_features = weight.shape
    layer.weight = torch.nn.Parameter(torch.tensor(weight, dtype=dtype))
    layer.bias = torch.nn.Parameter(torch.tensor(bias, dtype=dtype))
    return layer
