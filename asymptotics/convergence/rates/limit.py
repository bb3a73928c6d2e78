"""The limiting slope s of error = C·nˢ·(1 + c·n^(−δ)), profiled over c and δ."""

import numpy as np
from scipy.special import stdtrit

from asymptotics.convergence.rates.curve import Curve
from asymptotics.verdicts.estimate import Estimate

DECAYS = np.geomspace(0.2, 2, 31)  # δ; 1/5 is the slowest in common use
FACTORS = np.linspace(-2, 6, 401)  # log(1 + c·n^(−δ)) at the smallest n
USUAL_DECAY = 0.5
MISFIT = 1e-3  # no model of a real curve is better than this, in log error
BINS = 64


def limiting_slope(curve: Curve, confidence: float = 0.975) -> Estimate:
    """By generalised least squares on the curve's first four polynomial components.

    The lower-order term must be the smaller one at the largest n. Of the δ that fit, the value
    is for the one nearest ½; the interval covers them all.
    """
    weights = curve.polynomials[1:]
    covariance = curve.covariance(weights) + MISFIT**2 * np.eye(len(weights))
    whitened = np.linalg.solve(np.linalg.cholesky(covariance), weights)
    x = curve.x - curve.x[0]
    _, bins = np.unique(np.round(x / x[-1] * BINS), return_inverse=True)
    nodes = np.bincount(bins, x) / np.bincount(bins)
    shares = np.expm1(FACTORS)[:, None] * np.exp(-DECAYS[:, None, None] * nodes)
    binned = np.array([np.bincount(bins, row) for row in whitened])
    rest, line = whitened @ curve.y - np.log1p(shares) @ binned.T, whitened @ x
    slopes = rest @ line / (line @ line)
    misfit = np.sum((rest - slopes[..., None] * line) ** 2, axis=-1)
    misfit[shares[..., -1] > 1] = np.inf

    freedom = curve.contrast(weights[1]).freedom
    allowed = stdtrit(freedom, confidence) ** 2 * max(misfit.min() / 2, 1)
    room = misfit.min() + allowed - misfit
    radii = np.sqrt(room[room >= 0] / (line @ line))
    fitting = np.flatnonzero(room.max(axis=1) >= allowed / 2)
    decay = fitting[np.argmin(np.abs(np.log(DECAYS[fitting] / USUAL_DECAY)))]
    value, inside = slopes[decay, misfit[decay].argmin()], slopes[room >= 0]
    return Estimate(value, np.min(inside - radii), np.max(inside + radii))
