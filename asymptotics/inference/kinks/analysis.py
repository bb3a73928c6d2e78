"""Is a bend real? With no kink, its place means nothing, so the F test does not apply."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import get_args

from numpy.typing import ArrayLike
from scipy.special import fdtrc

from asymptotics.errors import InputError
from asymptotics.inference.kinks.cautions import cautions, dependence
from asymptotics.inference.kinks.lines import BrokenLine, best_line, is_perfect
from asymptotics.inference.kinks.noise import Errors
from asymptotics.inference.kinks.profile import profile
from asymptotics.inference.kinks.result import KinkTest
from asymptotics.inference.kinks.rise import Rise
from asymptotics.inference.kinks.rival import smooth_rival
from asymptotics.inference.kinks.sample import Sample, counted
from asymptotics.inference.kinks.significance import exceedances, tube_bound
from asymptotics.inference.kinks.slopes import slope_uncertainty
from asymptotics.studies.seeds import derive, generator

MIN_DRAWS, MAX_DRAWS, MAX_WORK = 99, 10**6, 10**10  # the last is draws × rows


def kink_test(
    x: ArrayLike,
    y: ArrayLike,
    covariates: ArrayLike | None = None,
    *,
    kinks: int = 1,
    errors: Errors = "robust",
    draws: int = 2000,
    level: float = 0.95,
    seed: int = 0,
    names: Sequence[str] | None = None,
    notes: Sequence[str] = (),
) -> KinkTest:
    """Test y = a + b·x + Σⱼ cⱼ·(x − kinkⱼ)₊ + z·γ + error against the model with a kink fewer.

    x and y have shape (n,), and the covariates z shape (n, p). Errors are independent: "robust"
    lets their variances differ, and "gaussian" takes them to be normal with one variance. `level`
    is that of the intervals. `names` (of x, y and each covariate) and `notes` go to the report.
    """
    sample = Sample.of(x, y, covariates, kinks, names)
    _check_options(errors, draws, level, len(sample.x))
    rng, profile_seed = generator(derive(seed, "p-value")), derive(seed, "profile")
    fit, null = best_line(sample, kinks), best_line(sample, kinks - 1)
    if is_perfect(sample, null):
        shape = "a line with one kink" if null.kinks else "a straight line"
        raise InputError(
            f"{shape} is a perfect fit to {sample.y_name}: no noise is left to test a kink against"
        )
    exceeded = exceedances(sample, null.kinks, errors, draws, rng)
    warnings = [*notes, *cautions(sample, fit, errors)]
    perfect = is_perfect(sample, fit)
    if perfect:
        warnings.append(
            f"The line with {counted(kinks)} is a perfect fit: with no noise there is no interval."
        )
    else:
        warnings += dependence(sample, fit)
    rises = [] if perfect else [Rise(sample, fit, index) for index in range(kinks)]
    profiles = tuple(profile(rise, errors, level, draws, profile_seed) for rise in rises)
    intervals = [found.interval for found in profiles]
    pieces = range(0 if perfect else kinks + 1)
    slopes = tuple(slope_uncertainty(piece, rises, intervals, errors, level) for piece in pieces)
    naive, rival = _naive_p_value(sample, fit, null), smooth_rival(sample, fit)
    exact = errors == "gaussian" and kinks == 1
    bound = tube_bound(sample, min(fit.rss / null.rss, 1)) if exact else None
    return KinkTest(
        fit=fit,
        null=null,
        errors=errors,
        naive_p_value=naive,
        p_bound=bound,
        level=level,
        warnings=tuple(warnings),
        rival=rival,
        profiles=profiles,
        uncertainties=slopes,
        exceeded=exceeded,
        sample=sample,
    )


def _naive_p_value(sample: Sample, fit: BrokenLine, null: BrokenLine) -> float:
    """The F test for one more column, as if the kinks had been chosen before seeing y."""
    df = len(sample.x) - len(sample.line) - len(fit.kinks)
    return float(fdtrc(1, df, df * max(null.rss / fit.rss - 1, 0))) if fit.rss else 0.0


def _check_options(errors: str, draws: int, level: float, n: int) -> None:
    if errors not in get_args(Errors):
        raise InputError(f"errors must be 'robust' or 'gaussian', not {errors!r}")
    most = min(MAX_DRAWS, MAX_WORK // n)
    if not isinstance(draws, Integral) or not MIN_DRAWS <= draws <= most:
        raise InputError(
            f"draws must be a whole number from {MIN_DRAWS} to {most:,}, not {draws!r}"
        )
    if not isinstance(level, Real) or not 0.5 <= level < 1:
        raise InputError(f"the level must be from 0.5 to below 1, such as 0.95, not {level!r}")
    if (1 - level) * (draws + 1) < 1 - 1e-9:
        raise InputError(f"{draws:,} draws are too few for the level {level}")
