"""The user's default device and autocast change none of our numbers, and are left as they were."""

import numpy as np
import pytest
import torch

import asymptotics as asy
from asymptotics.fitting.proximal import fit_proximal_gradient

rng = np.random.default_rng(0)
X = rng.normal(size=(60, 2))
y = np.tanh(X[:, 0]) + 0.1 * rng.normal(size=60)
FITS = {
    "group Lasso": lambda: asy.fit_group_lasso(X, y, 2, 0.01).objective,
    "proximal": lambda: fit_proximal_gradient(X, y, 2, 0.01, steps=20).objective,
    "ReLU": lambda: asy.fit_relu_multistart(X, y, 2, starts=2).rss,
    "exponent": lambda: str(asy.lojasiewicz_exponent(lambda x: x[0] ** 4, at=[0.0])),
}


@pytest.mark.parametrize("fit", FITS)
def test_a_fit_ignores_them(fit):
    expected = FITS[fit]()
    with torch.autocast("cpu", dtype=torch.bfloat16), torch.device("meta"):
        assert FITS[fit]() == expected
        assert torch.is_autocast_enabled("cpu") and torch.zeros(1).is_meta
