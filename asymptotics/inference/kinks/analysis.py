"""Is a bend real? With no kink, its place means nothing, so the F test does not apply."""

from collections.abc import Sequence
from numbers import Real
from typing import get_args

from numpy.typing import ArrayLike

from asymptotics.errors import InputError, whole
from asymptotics.inference.kinks.bootstrap import Errors
from asymptotics.inference.kinks.cautions import cautions
from asymptotics.inference.kinks.dependence import weigh_dependence
from asymptotics.inference.kinks.lines import best_line
from asymptotics.inference.kinks.profile import Rise, profile
from asymptotics.inference.kinks.result import KinkTest
from asymptotics.inference.kinks.sample import Sample
from asymptotics.inference.kinks.shapes import competitors, rivals
from asymptotics.inference.kinks.significance import significance
from asymptotics.inference.kinks.slopes import slope_uncertainty
from asymptotics.studies.seeds import derive

MIN_DRAWS, MAX_DRAWS, MAX_WORK = 99, 10**6, 10**10  # the last is draws × rows


def kink_test(
    x: ArrayLike,
    y: ArrayLike,
    covariates: ArrayLike | None = None,
    *,
    kinks: int = 1,
    errors: Errors = "robust",
    cluster: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    draws: int = 2000,
    level: float = 0.95,
    seed: int = 0,
    names: Sequence[str] | None = None,
    notes: Sequence[str] = (),
) -> KinkTest:
    """Test y = a + b·x + Σⱼ cⱼ·(x − kinkⱼ)₊ + z·γ + error against the model with a kink fewer.

    The result's `p_value` is NaN where no valid one can be had, and `withheld` then says why.

    Parameters
    ----------
    x, y, covariates, kinks, weights
        As for `fit_kink`.
    errors
        "robust" allows for unequal variances and for dependence, "independent" for unequal
        variances alone, and "gaussian" for neither.
    cluster
        A label for each row. Errors with the same label may be correlated in any way.
    draws, seed, level
        The number of simulated samples, their seed, and the level of the intervals.
    names, notes
        For the report. The names are those of x, y and each covariate.

    Examples
    --------
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 100))
    >>> test = asy.kink_test(x, abs(x) + 0.1 * noise, draws=199)
    >>> test.verdict, test.p_value < 0.01, test.interval[0] < 0 < test.interval[1]
    ('supported', True, True)
    """
    sample = Sample.of(x, y, covariates, kinks, names, weights, cluster)
    draws = whole("draws", draws, MIN_DRAWS, min(MAX_DRAWS, MAX_WORK // len(sample.x)))
    if errors not in get_args(Errors):
        raise InputError(f"errors must be 'independent', 'robust' or 'gaussian', not {errors!r}")
    if cluster is not None and errors != "robust":
        raise InputError(f"errors = {errors} takes the rows to be independent: it has no clusters")
    if not isinstance(level, Real) or not 0.5 <= level < 1:
        raise InputError(f"the level must be from 0.5 to below 1, such as 0.95, not {level!r}")
    if (1 - level) * (draws + 1) < 1 - 1e-9:
        raise InputError(f"{draws:,} draws are too few for the level {level}")
    fit, null = best_line(sample, sample.kinks), best_line(sample, sample.kinks - 1)
    if null.is_perfect:
        shape = "a line with one kink" if null.knots else "a straight line"
        raise InputError(
            f"{shape} is a perfect fit to {sample.y_name}: no noise is left to test a kink against"
        )
    shapes = competitors(sample, fit.knots, null.knots)
    dependence = weigh_dependence(fit, shapes)
    if errors != "robust":
        dependence = dependence.ignored()
    found = significance(sample, null.knots, errors, dependence, draws, derive(seed, "p-value"))
    rises = [] if fit.is_perfect else [Rise(fit, index) for index in range(sample.kinks)]
    profiles = [
        profile(rise, errors, dependence, level, draws, derive(seed, "profile")) for rise in rises
    ]
    slopes = [
        slope_uncertainty(piece, rises, profiles, errors, dependence, level)
        for piece in range(len(fit.slopes) if rises else 0)
    ]
    rival, jump = rivals(sample, shapes, dependence.gains)
    warnings = (*notes, *cautions(fit, errors, dependence))
    return KinkTest(
        fit, null, errors, level, warnings, rival, jump, dependence, found, profiles, slopes
    )
