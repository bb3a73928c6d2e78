"""The limiting slope s of error = C·nˢ·(1 + c·n^(−δ)), profiled over c and δ."""

import numpy as np
from scipy.special import stdtrit

from asymptotics.convergence.curve import Curve
from asymptotics.convergence.slopes import DECAYS, relative_terms, whitened
from asymptotics.verdicts.estimate import Estimate

USUAL_DECAY = 0.5


def limiting_slope(curve: Curve, confidence: float = 0.975) -> Estimate:
    """By generalised least squares on the curve's first four polynomial components.

    The lower-order term must be the smaller one at the largest n. Of the δ that fit, the value
    is for the one nearest ½; the interval covers them all.
    """
    rest, line = whitened(curve, lambda n: np.log1p(relative_terms(n)))
    slopes = rest @ line / (line @ line)
    misfit = np.sum((rest - slopes[..., None] * line) ** 2, axis=-1)
    misfit[relative_terms(curve.n[[0, -1]])[..., -1] > 1] = np.inf

    freedom = curve.contrast(curve.polynomials[2]).freedom
    allowed = stdtrit(freedom, confidence) ** 2 * max(misfit.min() / 2, 1)
    room = misfit.min() + allowed - misfit
    radii = np.sqrt(room[room >= 0] / (line @ line))
    fitting = np.flatnonzero(room.max(axis=1) >= allowed / 2)
    decay = fitting[np.argmin(np.abs(np.log(DECAYS[fitting] / USUAL_DECAY)))]
    value, inside = slopes[decay, misfit[decay].argmin()], slopes[room >= 0]
    return Estimate(value, np.min(inside - radii), np.max(inside + radii))
