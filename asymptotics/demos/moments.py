"""Moments of a scipy law, where scipy's own answers cannot be trusted."""

from typing import Any

import numpy as np
from scipy import integrate

CELLS = 100_000  # the most terms in a sum over a lattice


def has_variance(law: Any) -> bool:
    """Some formulas give a number for an infinite variance, so Chebyshev's inequality checks it."""
    with np.errstate(all="ignore"):
        variance, far = law.var(), law.ppf([1e-3, 1 - 1e-3]) - law.mean()
    return bool(0 <= variance < np.inf and 1e-3 * max(far**2) <= variance * (1 + 1e-9))


def centre(law: Any) -> float:
    """The mean of a law that has one, and otherwise its median."""
    (low, high), mean = law.support(), law.mean()
    return mean if np.isfinite(mean) and low <= mean <= high else law.median()


def third_absolute_moment(law: Any) -> float:
    """E|Z|³ for the standardised law, as E Z³ + 2·E max(−Z, 0)³. It may be infinite.

    `law.expect` stops early on a wide lattice, and can miss a density that lies far from 0.
    """
    if not has_variance(law) or not np.isfinite(skewness := float(law.stats("s"))):
        return np.inf
    mu, sigma = law.mean(), law.std()

    def shortfall(x: Any) -> Any:
        return np.maximum((mu - x) / sigma, 0) ** 3

    if hasattr(law.dist, "pdf"):
        lower = integrate.quad(lambda u: shortfall(law.ppf(u)), 0, law.cdf(mu), full_output=True)[0]
    elif hasattr(law.dist, "xk"):  # a table of values, which need not be whole
        lower = shortfall(law.dist.xk + law.support()[0] - law.dist.a) @ law.dist.pk
    else:
        start = law.ppf(1e-14) - 0.5
        step = np.ceil((mu - start) / CELLS)
        edges = np.arange(start, mu + 2 * step, step)
        lower = shortfall(edges[:-1] + step / 2) @ np.diff(law.cdf(edges))
    moment = skewness + 2 * lower
    return moment if moment > 1 - 1e-6 else np.inf  # below Lyapunov's 1, the skewness is spurious
