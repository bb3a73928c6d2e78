"""A test for a kink, in words, tables and figures."""

import math
from collections.abc import Iterator

from asymptotics.inference.kinks.axis import rounded
from asymptotics.inference.kinks.findings import Findings
from asymptotics.inference.kinks.pictures import fit_plot, profile_plot
from asymptotics.inference.kinks.sample import counted
from asymptotics.inference.kinks.shapes import DECISIVE, Jump
from asymptotics.inference.kinks.significance import SIZE
from asymptotics.inference.kinks.slopes import Uncertainty
from asymptotics.reporting.document import Block, Bullets, Figure, Table, Text, literal

SHAPES = {
    "kink": "The broken line also fits better than the smooth curves tried.",
    "smooth": "But a smooth curve fits better still, which suggests curvature rather than {}.",
    "neither": "But a smooth curve fits about as well, so the bend need not be a kink.",
}
DRIFT = (
    " A smooth curve fits clearly better, and so would noise that drifts. If you know the errors "
    "to be independent, set errors to independent."
)
METHODS = {
    "robust": "wild bootstrap",
    "independent": "wild bootstrap, independent errors",
    "gaussian": "simulated, normal errors of one variance",
}


def summary(test: Findings) -> str:
    """The finding at the 5% level, in plain text. A jump that fits best comes first."""
    places = " and ".join(_place(test, knot) for knot in test.fit.knots)
    subject, bend = ("kinks are", "two kinks") if test.null.knots else ("kink is", "a kink")
    best = f"The best {subject} at {test.sample.x_name} = {places}"
    jump, rejected = test.jump, test.p_value <= SIZE and not _borderline(test)
    if jump and jump.gap < min(0, test.rival.gap) and (rejected or jump.null_gap < -DECISIVE):
        margin = "" if jump.gap <= -DECISIVE else ", though not decisively"
        moves = f"{'rises' if jump.size > 0 else 'falls'} by {rounded(abs(jump.size), math.inf)}"
        found = f"{test.sample.y_name} {moves} {_between(test, jump)}"
        return (
            f"A {jump.name} fits better than {bend}{margin}: {found}. "
            f"{_decision(test, ' by the test for a kink')} {best}."
        )
    if not rejected:
        noise = ", but noise could well explain the gain"
        drift = test.dependence.allowed_for and not test.withheld and test.favoured == "smooth"
        return f"{_decision(test)} {best}{noise * (test.p_estimate.low > SIZE)}.{DRIFT * drift}"
    shapes = SHAPES[test.rival.favoured].format(bend)
    if jump and jump.gap < DECISIVE:
        fits = "about as well as" if jump.gap > -DECISIVE else "better than"
        shapes += f" A jump {_between(test, jump)} fits {fits} {bend}."
    return f"{_decision(test)} {best}. {shapes}"


def _decision(test: Findings, by: str = "") -> str:
    if test.withheld:
        return f"The p-value is withheld: {test.withheld}."
    null = "A single kink" if test.null.knots else "A straight line"
    p = f"p {'=' if test.significance.exceeded.any() else '≤'} {test.p_value:.2g}"
    if test.dependence.allowed_for:
        p += f", allowing for {'possible ' * (not test.dependence.evident)}dependence"
    if _borderline(test):
        return f"{null} is on the edge of rejection at 5% ({p}): more draws would settle it."
    return f"{null} is {'not ' * (test.p_value > SIZE)}rejected{by} ({p})."


def _between(test: Findings, jump: Jump) -> str:
    width = jump.ends[1] - jump.ends[0]
    before, after, low, high = (test.sample.axis.text(x, width) for x in (*jump.ends, *jump.reach))
    doubt = f" (places from {low} to {high} fit about as well)" * (jump.reach != jump.ends)
    return f"between {test.sample.x_name} = {before} and {after}{doubt}"


def blocks(test: Findings) -> list[Block]:
    plots = [fit_plot(test), *([profile_plot(test)] if test.profiles else [])]
    caption = "The fits" + ", and the RSS with the kink held at each place" * bool(test.profiles)
    return [
        Text(literal(summary(test)), test.verdict.tone),
        *([Bullets([literal(warning) for warning in test.warnings])] if test.warnings else []),
        Figure(plots, caption + "."),
        _estimates(test) if test.profiles else test.fit.table(),
        _p_values(test),
        _models(test),
    ]


def _borderline(test: Findings) -> bool:
    return test.p_estimate.low < SIZE < test.p_estimate.high


def _place(test: Findings, value: float) -> str:
    x = test.sample.x
    width = min(high - low for low, high in test.knot_intervals) or (x[-1] - x[0]) / 1000
    return test.sample.axis.text(value, width)


def _estimates(test: Findings) -> Table:
    kinks = [
        ("kink", _place(test, kink), "", f"[{_place(test, low)}, {_place(test, high)}]")
        for kink, (low, high) in zip(test.fit.knots, test.knot_intervals, strict=True)
    ]
    slopes = map(_slope_row, test.fit.slope_names, test.slopes, test.uncertainties)
    rows = [*kinks, *slopes, *((*row, "", "") for row in test.fit.other_rows())]
    header = ["", "estimate", "standard error", f"{100 * test.level:g}% interval"]
    return Table(header, rows, " ".join(_remarks(test)))


def _slope_row(name: str, slope: float, uncertainty: Uncertainty) -> tuple[str, str, str, str]:
    error, (low, high) = uncertainty.standard_error, uncertainty.interval
    ends = (rounded(end, high - low) for end in (low, high))
    return (
        name,
        rounded(slope, 4 * error),
        rounded(error, error) if math.isfinite(error) else "unbounded",
        f"[{', '.join(ends)}]" if math.isfinite(low) else "unbounded",
    )


def _remarks(test: Findings) -> Iterator[str]:
    weighted = ", weighted as inverse variances" * (test.sample.weights is not None)
    yield f"Global least squares on {len(test.sample.x):,} rows{weighted}."
    subject = "both kinks are" if test.null.knots else "the kink is"
    doubt = ", which the data do not show" * (not test.p_value <= SIZE)
    yield f"Standard errors and intervals presume that {subject} real{doubt}."
    variances = "take one variance" if test.errors == "gaussian" else "for unequal variances"
    yield f"Those of the slopes allow for the bend's unknown place, and {variances}."
    if test.dependence.allowed_for or test.sample.cluster_count:
        yield "All are widened for dependence."
    if any(u.interval[1] - u.interval[0] > 6 * u.standard_error for u in test.uncertainties):
        yield (
            "Where an interval is wider than its standard error suggests, trust the interval: a "
            "kink elsewhere would change the slope."
        )
    if any(math.isinf(low) for low, _ in test.slope_intervals):
        yield "A slope is unbounded if its piece may hold too few rows to fix it."
    ends = [end for profile in test.profiles for end in (profile.low, profile.high)]
    error = max(max(end.high - end.value, end.value - end.low) for end in ends)
    unit = " days" * test.sample.axis.dated
    if error > 1e-6 * min(high - low for low, high in test.knot_intervals):
        yield f"Simulation error may move an end of a kink's interval by {error:.2g}{unit}."


def _allowances(test: Findings) -> Iterator[str]:
    """What was assumed of the noise."""
    dependence = test.dependence
    if clusters := test.sample.cluster_count:
        yield f"Rows may be correlated within each of the {clusters:,} clusters."
    if dependence.presumed:
        yield f"The test allows for {dependence.description}, which so few values cannot rule out."
    elif dependence.allowed_for:
        yield (
            f"The test weighs independence against dependence, whose probability is "
            f"{dependence.probability:.2f}. The likeliest kind is {dependence.description}."
        )
    elif test.errors == "robust":
        yield "The residuals give no reason to allow for dependence."


def _p_values(test: Findings) -> Table:
    rows = [
        (METHODS[test.errors], "withheld" if test.withheld else str(test.p_estimate)),
        *([] if test.p_bound is None else [("Hotelling's upper bound", f"{test.p_bound:.3g}")]),
        ("naive F test: not valid, it ignores the search", f"{test.naive_p_value:.2g}"),
    ]
    exceeded, allowance = test.significance.exceeded, f"{test.significance.allowance:.3g}"
    factor = f", and their share is multiplied by {allowance} for dependence" * (allowance != "1")
    draws = (
        f"{exceeded.sum():,} of {len(exceeded):,} draws were as extreme as the data{factor}. "
        "The bracket is the 95% Monte Carlo interval."
    )
    caption = " ".join([*map(literal, _allowances(test)), *[draws] * (not test.withheld)])
    question = f"{counted(len(test.kinks))} against {('none', 'one')[len(test.null.knots)]}"
    return Table([question, "p-value"], rows, caption)


def _models(test: Findings) -> Table:
    rows = [(counted(len(test.null.knots)), f"{test.null.rss:.6g}", "")]
    rows += [(counted(len(test.kinks)), f"{test.rss:.6g}", "0")]
    rows += [
        (rival.name, f"{rival.rss:.6g}", f"{rival.gap:+.1f}".replace("-", "−"))
        for rival in (test.rival, test.jump)
        if rival
    ]
    credit = " Each is credited with what dependence explains." * test.dependence.allowed_for
    caption = (
        f"A lower AIC is better, and clearly so by {DECISIVE}.{credit} This is a guide, not a test."
    )
    return Table(["model", "RSS", "AIC less the broken line's"], rows, caption)
