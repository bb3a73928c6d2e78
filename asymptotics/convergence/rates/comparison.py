"""Does the curve agree with a claimed rate g(n)? Everything is read from log(error / g(n))."""

from dataclasses import dataclass, replace

import numpy as np

from asymptotics.convergence.rates.curve import Contrast, Curve
from asymptotics.convergence.rates.limit import MISFIT, limiting_slope
from asymptotics.convergence.rates.theory import Theory
from asymptotics.reporting.document import Block, Described, Text, literal
from asymptotics.verdicts.estimate import Estimate
from asymptotics.verdicts.verdict import Verdict

ALLOWANCE = np.log(1.3)  # what unseen lower-order terms may do to log(error / g) over the range
RESOLUTION = 0.15  # support must rule out an exponent wrong by this much
TOLERANCE = 0.01  # exponents this close are the same
MIN_RANGE = 8  # the least ratio of largest to smallest n that can support a rate


@dataclass(frozen=True)
class Comparison(Described):
    """`gap` is the slope of the errors less `slope`, the theory's over the same sizes."""

    theory: Theory
    verdict: Verdict
    reason: str
    slope: float
    gap: Estimate

    def describe(self) -> list[Block]:
        finding = (
            f"The slope less that of {literal(self.theory.text)} is {self.gap}: {self.reason}."
        )
        return [Text(f"{self.verdict.capitalize()}. {finding}", self.verdict.tone)]


def compare(curve: Curve, theory: Theory) -> Comparison:
    order = theory.log(curve.n)
    ratio = replace(curve, y=curve.y - order)
    gap = ratio.contrast(curve.slope_weights())
    verdict, reason = _judge(ratio, gap, theory.upper_bound)
    return Comparison(theory, verdict, reason, float(curve.slope_weights() @ order), gap.estimate())


def _judge(ratio: Curve, gap: Contrast, bound: bool) -> tuple[Verdict, str]:
    margin = ALLOWANCE / np.ptp(ratio.x)
    tail = ratio.contrast(ratio.slope_weights(ratio.middle))
    bend = ratio.contrast(ratio.polynomials[2])
    bend = replace(bend, error=np.hypot(bend.error, MISFIT))
    closing = -np.sign(gap.value) * bend.value > bend.radius(0.98)
    bent = abs(bend.value) > bend.radius(0.999)

    def excess(value: float) -> float:
        return value if bound else abs(value)

    def beyond(c: Contrast) -> bool:
        return excess(c.value) > max(margin + c.radius(0.98), c.radius(0.9975))

    def resolved(c: Contrast) -> bool:
        wide = ratio.n[-1] >= MIN_RANGE * ratio.n[0]
        return wide and excess(c.value) + c.radius(0.975) <= RESOLUTION

    def missed(limit: Estimate) -> float:
        return limit.low if bound else max(limit.low, -limit.high)

    def pace(c: Contrast) -> str:
        return "more slowly" if c.value > 0 else "faster"

    if beyond(gap) and not closing:
        return Verdict.REFUTED, f"the error falls {pace(gap)}, with no sign that the gap closes"
    # A gap that closes fast, and is not slowing down, may well close just beyond the data.
    cubic = ratio.contrast(ratio.polynomials[min(3, len(ratio.n) - 1)])
    slowing = -np.sign(bend.value) * cubic.value > cubic.radius(0.95)
    closing_fast = (
        closing and not slowing and 0 < tail.value / (gap.value - tail.value or np.inf) < 8
    )
    if beyond(tail) and not closing_fast and missed(limiting_slope(ratio, 0.995)) > margin:
        return Verdict.REFUTED, f"the error falls {pace(tail)}, even allowing a lower-order term"
    agrees = excess(gap.value) <= TOLERANCE + 1.6 * gap.radius(0.975)
    if agrees and resolved(gap) and not bent:
        within = np.ceil(100 * (abs(gap.value) + gap.radius(0.975))) / 100 or 0.01
        agreement = f"the slopes agree to within {within:.2f}"
        return Verdict.SUPPORTED, "the error falls at least as fast" if bound else agreement
    last = ratio.contrast(ratio.slope_weights(ratio.start_of_last(1 / 4)))
    diverging = excess(last.value) > TOLERANCE + last.radius(0.95)
    returning = not diverging or (closing and last.value * gap.value > 0)
    if (
        (bent or closing)
        and returning
        and resolved(tail)
        and missed(limiting_slope(ratio)) <= TOLERANCE
    ):
        consistent = "the error falls at least as fast, in the limit too"
        bending = "the curve bends, but its limiting slope is consistent with it"
        return Verdict.SUPPORTED, consistent if bound and agrees else bending
    if bent or closing:
        return Verdict.INCONCLUSIVE, "the slope is still changing, so larger n is needed"
    if agrees:
        return Verdict.INCONCLUSIVE, "deciding needs more replicates or a wider range of n"
    return Verdict.INCONCLUSIVE, (
        f"the error falls {pace(gap)}, but a lower-order term could explain that, "
        "so larger n is needed"
    )


def separating_size(curve: Curve, first: Theory, second: Theory) -> float:
    """The largest n needed to refute one rate, nine times in ten, when the other is true.

    The study is imagined to go on with the same noise and the same number of sizes a decade.
    """
    span, error = np.ptp(curve.x), curve.contrast(curve.slope_weights()).error
    for top in [curve.n[-1], *10.0 ** np.arange(np.floor(np.log10(curve.n[-1])) + 1, 16)]:
        n = np.geomspace(curve.n[0], top, 20)
        with np.errstate(all="ignore"):
            difference = np.log(first.order(n) / second.order(n) + 0 * n)
        x = np.log(n) - np.log(n).mean()
        needed = ALLOWANCE / np.ptp(x) + 3.6 * error * (span / np.ptp(x)) ** 1.5
        if abs(x @ difference / (x @ x)) >= needed:
            return float(top)
    return np.inf
