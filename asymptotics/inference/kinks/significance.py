"""One more kink against none more, by a statistic that is a maximum over the kink's place.

With e the residuals of the smaller model and h̃ₜ the part of (x − t)₊ outside it, the statistic is

    gaussian:  max (h̃ₜ·e)² / ‖e‖²,                                    on normal draws;
    robust:    max (h̃ₜ·e)² / Σᵢ (h̃ₜᵢ²·eᵢ²/(1 − hᵢ)² + 4·h̃ₜᵢ⁴·‖e‖²/n),  on draws ±eᵢ/√(1 − hᵢ),

where ‖h̃ₜ‖ = 1 and hᵢ is the leverage. A hinge rests on about 1/Σh̃ₜᵢ⁴ rows, so the last term adds
four rows of average variance to them. Without it, skewed errors near an edge reject too often.
Each draw is refitted, searched and studentised as the data are. A kink of the smaller model enters
through its tangent space.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import betainc

from asymptotics.arrays import Array
from asymptotics.errors import InputError
from asymptotics.fitting.relu.spans import freedom, residuals, span
from asymptotics.inference.kinks.bends import direction, tangents
from asymptotics.inference.kinks.noise import Errors, noise
from asymptotics.inference.kinks.sample import Sample
from asymptotics.inference.kinks.scan import Scan

PLACES = 48  # of the kink, in the robust statistic
POOLED = 4  # rows
Statistic = Callable[[Array], Array]


def exceedances(
    sample: Sample, held: Sequence[float], errors: Errors, draws: int, rng: np.random.Generator
) -> Array:
    """Whether each draw from the model with the kinks `held` is as extreme as the data."""
    x = sample.x
    basis = span(x, sample.z, *tangents(x, held)) if held else sample.line
    scan = Scan(x, basis)
    if not scan.pieces:
        raise InputError(
            f"every bend in {sample.x_name} is collinear with the covariates"
            f"{' and the first kink' * len(held)}: there is no kink left to test"
        )
    e = residuals(sample.centred, basis)
    robust = errors == "robust"
    statistic = _robust_score(sample, basis) if robust else _share_explained(scan)
    observed = statistic(e[None])[0] * (1 - 1e-9)  # a tie counts against the kink
    # Matrix products are fast only on several rows at once.
    batches = noise(errors, e / np.sqrt(freedom(basis)), draws, rng, least=16 if robust else 1)
    return np.concatenate([~(statistic(residuals(rows, basis)) < observed) for rows in batches])


def tube_bound(sample: Sample, left: float) -> float:
    """Hotelling's bound on the exact Gaussian p-value for one kink: Davies's, on the sphere.

    `left` is the share of the straight line's RSS that the kink leaves. The bound is close when it
    is small, and reaches p-values that no simulation can.
    """
    scan, m = Scan(sample.x, sample.line), len(sample.x) - len(sample.line)
    ends = scan.pieces * betainc((m - 1) / 2, 0.5, left)
    return float(min(ends + scan.length / np.pi * left ** (m / 2 - 1), 1))


def _share_explained(scan: Scan) -> Statistic:
    return lambda e: scan.largest(e) / np.vecdot(e, e)


def _robust_score(sample: Sample, basis: Array) -> Statistic:
    grid = sample.places(PLACES)
    directions = np.empty((len(grid), len(sample.x)))
    for row, kink in zip(directions, grid, strict=True):
        row[:] = direction(sample.x, kink, basis)
    weights = directions / freedom(basis)
    weights *= weights
    weights += POOLED / len(sample.x) * np.array([[row**2 @ row**2] for row in directions])

    def statistic(e: Array) -> Array:
        variances = (e * e) @ weights.T + np.finfo(float).tiny  # a hinge in the basis scores 0
        return ((e @ directions.T) ** 2 / variances).max(axis=1)

    return statistic
