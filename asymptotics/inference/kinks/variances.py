"""How the size of the noise changes along x."""

import numpy as np
from scipy.special import ndtri

from asymptotics.arrays import Array

CLEAR = 3.5  # standard errors of a rank correlation, for independent terms; these overlap
QUIETEST = 0.2  # of the typical size: in quieter rows the slightest misfit would look like drift
STEPS = 25  # of Fisher scoring


def noise_scales(x: Array, e: Array) -> Array:
    """Relative standard deviations, log-quadratic in the normal scores of x, or all 1.

    They are fitted to the differences of neighbouring residuals `e`, which a wrong shape or a
    slow drift hardly touches. A term enters only if the ranks of their sizes clearly show it.
    """
    # Rows with one x come sorted by y, which would make neighbours too much alike.
    e = e[np.lexsort([np.random.default_rng(0).random(len(x)), x])]
    scores = ndtri(_ranks(x) / (len(x) + 1))
    terms = np.array([scores, scores**2])
    sizes, between = np.abs(np.diff(e)), (terms[:, 1:] + terms[:, :-1]) / 2
    between -= between.mean(axis=1, keepdims=True)
    ranks = (_ranks(sizes) / len(x) - 0.5) * np.sqrt(12)
    shown = np.abs(between @ ranks) > CLEAR * np.linalg.norm(between, axis=1)
    if not shown.any():
        return np.ones(len(x))
    design = np.vstack([np.ones(len(sizes)), between[shown]])
    solver, sizes = np.linalg.pinv(design), np.maximum(sizes / sizes.mean(), 1e-3)
    c = np.log(sizes) @ solver
    for _ in range(STEPS):  # a gamma regression with the log link
        c += np.minimum(sizes * np.exp(-c @ design) - 1, 10) @ solver
    logs = c[1:] @ terms[shown]
    scales = np.exp(logs - logs.max())
    return np.maximum(scales / np.sqrt(np.mean(scales**2)), QUIETEST)


def _ranks(values: Array) -> Array:
    """Ties share their mean rank. Importing scipy.stats for it would take longer than the test."""
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - (counts - 1) / 2)[inverse]
