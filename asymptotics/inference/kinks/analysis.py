"""Is a bend real? With no kink, its place means nothing, so the F test does not apply."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import get_args

from numpy.typing import ArrayLike
from scipy.special import fdtrc

from asymptotics.errors import InputError
from asymptotics.inference.kinks.cautions import about_dependence, cautions
from asymptotics.inference.kinks.dependence import Dependence, weigh_dependence
from asymptotics.inference.kinks.lines import BrokenLine, best_line, is_perfect
from asymptotics.inference.kinks.noise import Errors
from asymptotics.inference.kinks.profile import profile
from asymptotics.inference.kinks.result import KinkTest
from asymptotics.inference.kinks.rise import Rise
from asymptotics.inference.kinks.rival import Contest
from asymptotics.inference.kinks.sample import Sample, counted
from asymptotics.inference.kinks.significance import Significance, significance, tube_bound
from asymptotics.inference.kinks.slopes import slope_uncertainty
from asymptotics.studies.seeds import derive, generator

MIN_DRAWS, MAX_DRAWS, MAX_WORK = 99, 10**6, 10**10  # the last is draws × rows


@dataclass(frozen=True, eq=False)
class Examination:
    """All of a test but its intervals, which cost the most."""

    fit: BrokenLine
    null: BrokenLine
    contest: Contest
    dependence: Dependence
    significance: Significance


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

    Parameters
    ----------
    x, y
        Of shape (n,). If x holds dates, so do the kinks, and slopes are per day.
    covariates
        z, of shape (n, p).
    errors
        "robust" allows for unequal variances and for dependence, "independent" for unequal
        variances alone, and "gaussian" for neither.
    cluster
        A label for each row. Errors with the same label may be correlated in any way.
    weights
        Inverse variances, such as 1/sd², up to a common factor. They are not counts of rows.
    level
        That of the intervals.
    names, notes
        For the report. The names are those of x, y and each covariate.

    The result's `p_value` is NaN where no valid one can be had, and `withheld` then says why.
    """
    sample = Sample.of(x, y, covariates, kinks, names, weights, cluster)
    _check_options(errors, draws, level, len(sample.x))
    if cluster is not None and errors != "robust":
        raise InputError(f"errors = {errors} takes the rows to be independent: it has no clusters")
    found = examine(sample, kinks, errors, draws, seed)
    fit, null, dependence = found.fit, found.null, found.dependence
    warnings = [*notes, *cautions(sample, fit, errors), *about_dependence(dependence, errors)]
    perfect = is_perfect(sample, fit)
    if perfect:
        warnings.append(
            f"The line with {counted(kinks)} is a perfect fit: with no noise there is no interval."
        )
    rises = [] if perfect else [Rise(sample, fit, index) for index in range(kinks)]
    profile_seed = derive(seed, "profile")
    profiles = [profile(rise, errors, dependence, level, draws, profile_seed) for rise in rises]
    intervals = [one.interval for one in profiles]
    slopes = [
        slope_uncertainty(piece, rises, intervals, errors, dependence, level)
        for piece in range(0 if perfect else kinks + 1)
    ]
    exact = errors == "gaussian" and kinks == 1
    return KinkTest(
        fit=fit,
        null=null,
        errors=errors,
        naive_p_value=_naive_p_value(sample, fit, null),
        p_bound=tube_bound(sample, min(fit.rss / null.rss, 1)) if exact else None,
        level=level,
        warnings=tuple(warnings),
        rival=found.contest.smooth(dependence),
        jump=found.contest.jump(dependence),
        dependence=dependence,
        profiles=tuple(profiles),
        uncertainties=tuple(slopes),
        significance=found.significance,
        sample=sample,
    )


def examine(sample: Sample, kinks: int, errors: Errors, draws: int, seed: int) -> Examination:
    fit, null = best_line(sample, kinks), best_line(sample, kinks - 1)
    if is_perfect(sample, null):
        shape = "a line with one kink" if null.knots else "a straight line"
        raise InputError(
            f"{shape} is a perfect fit to {sample.y_name}: no noise is left to test a kink against"
        )
    contest = Contest(sample, fit, null)
    dependence = weigh_dependence(sample, fit, contest.shapes, contest.null)
    if errors != "robust":
        dependence = dependence.ignored()
    rng = generator(derive(seed, "p-value"))
    found = significance(sample, null.knots, errors, dependence, draws, rng)
    return Examination(fit, null, contest, dependence, found)


def _naive_p_value(sample: Sample, fit: BrokenLine, null: BrokenLine) -> float:
    """The F test for one more column, as if the kinks had been chosen before seeing y."""
    df = len(sample.x) - len(sample.line) - len(fit.knots)
    return float(fdtrc(1, df, df * max(null.rss / fit.rss - 1, 0))) if fit.rss else 0.0


def _check_options(errors: str, draws: int, level: float, n: int) -> None:
    if errors not in get_args(Errors):
        raise InputError(f"errors must be 'independent', 'robust' or 'gaussian', not {errors!r}")
    most = min(MAX_DRAWS, MAX_WORK // n)
    if not isinstance(draws, Integral) or not MIN_DRAWS <= draws <= most:
        raise InputError(
            f"draws must be a whole number from {MIN_DRAWS} to {most:,}, not {draws!r}"
        )
    if not isinstance(level, Real) or not 0.5 <= level < 1:
        raise InputError(f"the level must be from 0.5 to below 1, such as 0.95, not {level!r}")
    if (1 - level) * (draws + 1) < 1 - 1e-9:
        raise InputError(f"{draws:,} draws are too few for the level {level}")
