"""The rounds of a probe. Each has more work than the last, and spends it on what is lacking.

A round looks at every n that it can afford, and then brings the largest n at which it can afford
to up to the precision that would decide. No choice depends on the clock.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from asymptotics.convergence.probing.drawing import FEWEST, WHOLE, Source
from asymptotics.convergence.probing.reduction import TOO_NOISY, Case, Draws
from asymptotics.convergence.rule import Decision, Gap, decide, support_margin
from asymptotics.convergence.slopes import SlopeGap
from asymptotics.verdicts.verdict import Verdict

FIRST_WORK, GROWTH = 6_000_000, 3  # random numbers in the first round, and their ratio in the next
LOOKING = 0.25  # the share of a round's work for sizes that are only looked at
LEAST_SPAN = 30  # the ratio of sizes that a verdict on a limit rests on, unless the user lists them
DECISIVE = 3  # the largest sizes, whose cost says whether a design is within reach
LOWER = 4  # the smaller sizes, which show the trend, get at least so many times fewer
CONTRADICTION = 0.001  # the level at which a larger n overrules what the precise ones show
HALF_SPENT = 6  # rounds that take half of the error rates; the rest share the other half


def share(number: int) -> float:
    """Of the error rates, for round 1, 2, …. The shares sum to 1."""
    return HALF_SPENT / ((number + HALF_SPENT - 1) * (number + HALF_SPENT))


@dataclass
class Ladder:
    """`top` is the largest n that is known precisely. The sizes are `listed` by the user or not."""

    source: Source
    listed: bool
    top: int = 0
    decision: Decision | None = None

    @property
    def decided(self) -> bool:
        return self.decision is not None and self.decision.verdict is not Verdict.INCONCLUSIVE

    @property
    def stuck(self) -> bool:
        """The draws themselves are at fault, as when they are infinite or fail."""
        return (
            self.decision is not None
            and self.decision.lack == "validity"
            and TOO_NOISY not in self.decision.reason
        )

    def climb(self, number: int, part: float, deadline: float) -> None:
        """Run one round, with this `part` of its share of the error rates."""
        source, work, spent = self.source, FIRST_WORK * GROWTH ** (number - 1), part * share(number)
        design = self._looks(LOOKING * work)
        top = self.top
        if source.draws:
            top, precise = self._precise(work, spent)
            design |= {n: max(count, design.get(n, 0)) for n, count in precise.items()}
        source.extend(design, f"round {number}", deadline)
        self.top = top or max(source.draws)
        self.decision = judged(source.case, source.draws, self.top, spent)
        if (
            self.decided
            and not self.listed
            and self.top < LEAST_SPAN * min(source.draws) <= max(source.costs)
            and not self.decision.gap.exact
        ):
            self.decision = replace(
                self.decision,
                verdict=Verdict.INCONCLUSIVE,
                reason="larger n is needed",
                lack="sizes",
            )

    def _looks(self, work: float) -> dict[int, int]:
        costs, count = self.source.costs, FEWEST * (4 if self.source.sampler.vectorised else 1)
        sizes = [n for k, n in enumerate(costs) if k < 3 or self.listed or costs[n] * count <= work]
        while count < WHOLE and self.source.work(dict.fromkeys(sizes, 4 * count)) <= work:
            count *= 4
        return dict.fromkeys(sizes, count)

    def _precise(self, work: float, spent: float) -> tuple[int, dict[int, int]]:
        source, sizes = self.source, [*self.source.draws]
        gaps = source.case.gaps(source.draws)
        sizes = [n for n in sizes if n <= max(gap.curve.n[-1] for gap in gaps)] or sizes
        tops = (
            sizes[-1:]
            if self.listed
            else [n for n in sizes if n >= LEAST_SPAN * sizes[0]] or sizes[-1:]
        )
        for top in reversed(tops):
            design = _design(gaps, [n for n in sizes if n <= top], spent)
            if source.work(dict([*design.items()][-DECISIVE:]), per_row=0) <= work:
                break
        # What is left, or lacking, scales the design: an undecided statement gets all the work.
        repeated = top <= self.top or source.work(design) > work
        low, high = 0.0, 1e6 if repeated else 1.0
        for _ in range(60):
            middle = (low + high) / 2
            scaled = {n: math.ceil(count * middle) for n, count in design.items()}
            low, high = (middle, high) if source.work(scaled) <= work else (low, middle)
        return top, {n: math.ceil(count * low) for n, count in design.items()}


def _design(gaps: list[Gap], sizes: list[int], spent: float) -> dict[int, int]:
    """The replicates at each size that would resolve every gap at the largest ones."""
    design = dict.fromkeys(sizes, 1.0)
    for gap in gaps:
        curve, scale = gap.curve, (support_margin(spent) / gap.resolution) ** 2
        known = np.flatnonzero(curve.n <= sizes[-1])
        if isinstance(gap, SlopeGap):
            upper = sizes[min(len(sizes) // 2, max(len(sizes) - 3, 0)) :]
            seen = curve.own * curve.counts
            # Past the sizes that stand clear of the noise, it is at least as large as at the last.
            noise = np.interp(np.log(upper), curve.x, seen).mean() * max(sizes[-1] / curve.n[-1], 1)
            count = scale * noise / (np.var(np.log(upper)) * len(upper) or 1)
        elif len(known):
            upper = [int(curve.n[0])] if gap.exact else sizes[-2:]
            last = int(known[-1])
            count = scale * gap.design_error(last, last + 1) ** 2 * curve.counts[last] / len(upper)
        else:
            continue
        for n in upper if gap.exact else sizes:
            design[n] = max(
                design[n], min(count if n in upper else count / max(LOWER, len(sizes) / 2), 1e15)
            )
    return {n: math.ceil(count) for n, count in design.items()}


def judged(case: Case, draws: Mapping[int, Draws], top: int, spent: float) -> Decision:
    """By the sizes up to `top`, unless those beyond refute the statement or contradict them."""
    gaps = case.gaps(draws)
    if top >= max(draws):
        return decide(gaps, spent)
    if (everywhere := decide(gaps, spent / 2)).verdict is Verdict.REFUTED:
        return everywhere
    near = case.gaps({n: each for n, each in draws.items() if n <= top})
    decision = decide(near, spent / 2)
    if decision.verdict is Verdict.INCONCLUSIVE or decision.gap.exact:
        return decision
    for gap in (gap for gap in gaps if decision.verdict.holds or gap.name == decision.gap.name):
        expected = 0 if decision.verdict.holds else decision.estimate.value
        starts = np.flatnonzero(gap.curve.n[:-1] >= top)
        for beyond in (gap.pooled(int(k), int(k) + 2) for k in starts):
            radius = beyond.radius(1 - CONTRADICTION / (len(starts) * len(gaps)))
            least, most = gap.excess(beyond.value - radius, beyond.value + radius)
            if least > gap.resolution if decision.verdict.holds else most < abs(expected) / 2:
                reason = "larger n contradicts that, and needs more replicates"
                return replace(decision, verdict=Verdict.INCONCLUSIVE, reason=reason, lack="sizes")
    return decision
