"""The log-log curve of an error, with its Monte Carlo noise."""

from dataclasses import replace

import numpy as np
from scipy.special import fdtrc

from asymptotics.convergence.curve import Curve
from asymptotics.convergence.rates.samples import MAX_RESAMPLED_SIZES, Samples, Statistic
from asymptotics.errors import InputError


def error_curve(samples: Samples, statistic: Statistic, rng: np.random.Generator) -> Curve:
    rows = samples.finished
    values, counts = statistic.by_size(rows), rows.groupby("n").size().to_numpy(float)
    if len(values) < 3:
        raise InputError(f"a rate needs errors at three sizes or more, not {len(values)}")
    if not values.all():
        where = f"n = {values.idxmin():g}"
        raise InputError(f"the {statistic.name} error at {where} is zero, which has no log")
    n, y, none = values.index.to_numpy(float), np.log(values.to_numpy()), 0 * counts
    curve = Curve(n, y, counts, np.zeros((0, len(n))), none, none)
    if "standard_error" in rows and counts.max() == 1:
        own = (rows["standard_error"].to_numpy(float) / values.to_numpy()) ** 2
        curve = replace(curve, own=own, counts=none + np.inf)
    elif np.median(counts) >= 2 and len(n) <= MAX_RESAMPLED_SIZES:
        curve = _resampled(curve, samples, statistic, rng)
    return _with_scatter(curve)


def _resampled(
    curve: Curve, samples: Samples, statistic: Statistic, rng: np.random.Generator
) -> Curve:
    paired, several = samples.by_replicate(), curve.counts > 1
    draws = samples.bootstrap(statistic, paired, rng)
    unbiased = curve.counts / np.maximum(curve.counts - 1, 1) / (len(draws) - 1)
    draws = (draws - draws.mean(axis=0)) * np.sqrt(unbiased)
    variances = np.sum(draws**2, axis=0)
    if statistic.level is None:
        raised = np.maximum(variances, samples.jackknife(statistic))
        draws, variances = draws * np.sqrt(raised / np.maximum(variances, 1e-30)), raised
    lone = np.where(several, 0, np.median((variances * curve.counts)[several]))
    if paired is None:
        return replace(curve, own=variances + lone)
    return replace(curve, shared=draws, own=lone)


def _with_scatter(curve: Curve) -> Curve:
    """Add the scatter about a low-degree polynomial that the known noise cannot explain."""
    size, known = len(curve.x), bool(curve.variances.any())
    if known and size < 6:
        return curve
    terms = size - 2 if known else 2 if size < 5 else 3 if size < 7 else 4
    basis = curve.polynomials[:terms]
    residuals, freedom = curve.y - basis.T @ (basis @ curve.y), size - len(basis)
    seen = residuals @ residuals
    expected = max(curve.variances.sum() - np.trace(curve.covariance(basis)), 0)
    if known and fdtrc(min(freedom, 3), 30, seen / max(expected, 1e-30)) > 0.01:
        return curve
    serial = float(residuals[1:] @ residuals[:-1] / seen) if seen > 1e-20 else 0.0
    serial = serial if serial > 2.5 / np.sqrt(size) else 0.0
    inflation = (1 + serial) / (1 - serial)
    shape = residuals**2 / seen * size if size >= 20 and seen else np.ones(size)
    return replace(
        curve,
        scatter=shape * inflation * (seen - expected) / freedom,
        scatter_freedom=max(freedom / inflation, 1),
        serial=serial if seen / size > 0.01**2 else 0.0,
    )
