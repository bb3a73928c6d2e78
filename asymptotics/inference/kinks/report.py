"""A test for a kink, in words, tables and figures."""

import math
from collections.abc import Iterator

from asymptotics.inference.kinks.pictures import fit_plot, profile_plot
from asymptotics.inference.kinks.result import KinkTest
from asymptotics.inference.kinks.sample import counted
from asymptotics.inference.kinks.slopes import Uncertainty
from asymptotics.reporting.document import Block, Bullets, Figure, Table, Text, literal

SIZE = 0.05
SHAPES = {
    "kink": "The broken line also fits better than the smooth curves tried.",
    "smooth": "But a smooth curve fits better still, which suggests curvature rather than {}.",
    "neither": "But a smooth curve fits about as well, so the bend need not be a kink.",
}
VARIANCES = {"robust": "for unequal variances", "gaussian": "take the errors to have one variance"}
METHODS = {
    "robust": "wild bootstrap, unequal variances allowed",
    "gaussian": "simulated, normal errors of one variance",
}


def summary(test: KinkTest) -> str:
    """The finding at the 5% level, in plain text."""
    null = "A single kink" if test.null.kinks else "A straight line"
    p = f"p {'=' if test.exceeded.any() else '≤'} {test.p_value:.2g}"
    places = " and ".join(_place(test, kink) for kink in test.kinks)
    subject = "kinks are" if test.null.kinks else "kink is"
    best = f"The best {subject} at {test.sample.x_name} = {places}"
    if _borderline(test):
        return (
            f"{null} is on the edge of rejection at 5% ({p}): more draws would settle it. {best}."
        )
    if test.p_value > SIZE:
        return f"{null} is not rejected ({p}). {best}, but noise could well explain the gain."
    shape = SHAPES[test.rival.favoured].format("two kinks" if test.null.kinks else "a kink")
    return f"{null} is rejected ({p}). {best}. {shape}"


def blocks(test: KinkTest) -> list[Block]:
    clear = test.p_estimate.high < SIZE and test.rival.favoured == "kink"
    plots = [fit_plot(test), *([profile_plot(test)] if test.profiles else [])]
    caption = "The fits" + ", and the RSS with the kink held at each place" * bool(test.profiles)
    return [
        Text(literal(summary(test)), "good" if clear else "unsure"),
        *([Bullets([literal(warning) for warning in test.warnings])] if test.warnings else []),
        Figure(plots, caption + "."),
        *([_estimates(test)] if test.profiles else test.fit.describe()),
        _p_values(test),
        _models(test),
    ]


def _borderline(test: KinkTest) -> bool:
    return test.p_estimate.low < SIZE < test.p_estimate.high


def _rounded(value: float, width: float) -> str:
    """Enough digits to tell the ends of an interval of this width apart, however large they are."""
    digits = math.ceil(math.log10(max(abs(value) / width, 1))) + 3
    return f"{float(f'{value:.{digits}g}'):.15g}".replace("-", "−")


def _place(test: KinkTest, value: float) -> str:
    x = test.sample.x
    return _rounded(value, min(high - low for low, high in test.intervals) or (x[-1] - x[0]) / 1000)


def _estimates(test: KinkTest) -> Table:
    kinks = [
        ("kink", _place(test, kink), "", f"[{_place(test, low)}, {_place(test, high)}]")
        for kink, (low, high) in zip(test.kinks, test.intervals, strict=True)
    ]
    slopes = map(_slope_row, test.fit.slope_names, test.slopes, test.uncertainties)
    rows = [*kinks, *slopes, *((*row, "", "") for row in test.fit.other_rows())]
    header = ["", "estimate", "standard error", f"{100 * test.level:g}% interval"]
    return Table(header, rows, " ".join(_remarks(test)))


def _slope_row(name: str, slope: float, uncertainty: Uncertainty) -> tuple[str, str, str, str]:
    error, (low, high) = uncertainty.standard_error, uncertainty.interval
    ends = (_rounded(end, high - low) for end in (low, high))
    return (
        name,
        _rounded(slope, 4 * error),
        _rounded(error, error) if math.isfinite(error) else "unbounded",
        f"[{', '.join(ends)}]" if math.isfinite(low) else "unbounded",
    )


def _remarks(test: KinkTest) -> Iterator[str]:
    yield f"Global least squares on {len(test.sample.x):,} rows."
    subject = "both kinks are" if test.null.kinks else "the kink is"
    doubt = ", which the data do not show" * (test.p_value > SIZE)
    yield f"Standard errors and intervals presume that {subject} real{doubt}."
    yield f"Those of the slopes allow for the bend's unknown place, and {VARIANCES[test.errors]}."
    if any(u.interval[1] - u.interval[0] > 6 * u.standard_error for u in test.uncertainties):
        yield (
            "Where an interval is wider than its standard error suggests, trust the interval: a "
            "kink elsewhere would change the slope."
        )
    if any(math.isinf(low) for low, _ in test.slope_intervals):
        yield "A slope is unbounded if its piece may hold too few rows to fix it."
    ends = [end for profile in test.profiles for end in (profile.low, profile.high)]
    error = max(max(end.high - end.value, end.value - end.low) for end in ends)
    if error > 1e-6 * min(high - low for low, high in test.intervals):
        yield f"Simulation error may move an end of a kink's interval by {error:.2g}."


def _p_values(test: KinkTest) -> Table:
    rows = [
        (METHODS[test.errors], str(test.p_estimate)),
        *([] if test.p_bound is None else [("Hotelling's upper bound", f"{test.p_bound:.3g}")]),
        ("naive F test: not valid, it ignores the search", f"{test.naive_p_value:.2g}"),
    ]
    caption = (
        f"{test.exceeded.sum():,} of {len(test.exceeded):,} draws were as extreme as the data. "
        "The bracket is the 95% Monte Carlo interval."
    )
    question = f"{counted(len(test.kinks))} against {('none', 'one')[len(test.null.kinks)]}"
    return Table([question, "p-value"], rows, caption)


def _models(test: KinkTest) -> Table:
    rows = [(counted(len(f.kinks)), f"{f.rss:.6g}") for f in (test.null, test.fit)]
    gap = test.rival.gap
    caption = (
        f"The AIC of the best smooth curve is {abs(gap):.1f} {'above' if gap > 0 else 'below'} "
        "that of the broken line. This is a guide, not a test."
    )
    return Table(["model", "RSS"], [*rows, (test.rival.name, f"{test.rival.rss:.6g}")], caption)
