"""Whether draws have the moments that a mean and its standard error need."""

from collections.abc import Sequence

import numpy as np

from asymptotics.arrays import Array

TOP, FEWEST = 0.025, 20  # the share of the draws that show their tail, and the least number
# A tail P(X > x) ~ x^(−1/ξ) has a variance if ξ < ½. In the top 2.5%, χ²₁ shows ξ = 0.3, and the
# error of a mean that is still far from normal about 0.55.
NO_VARIANCE, HEAVY = 0.5, 0.42


def tail_index(samples: Sequence[Array]) -> tuple[float, float]:
    """Hill's ξ and its standard error, from the largest sizes that have enough draws together."""
    scaled: list[Array] = []
    for k, sample in enumerate(reversed(samples)):
        if 2 * k >= len(samples) and TOP * sum(map(len, scaled)) >= 2 * FEWEST:
            break
        positive = sample[sample > 0]
        if len(positive) >= 10:
            scaled.append(positive / np.quantile(positive, 0.75))
    draws = np.concatenate([np.zeros(0), *scaled])
    count = int(max(min(TOP * len(draws), 2 * np.sqrt(len(draws))), min(FEWEST, len(draws) // 10)))
    if count < FEWEST // 2:
        return 0.0, np.inf
    top = np.log(np.sort(np.partition(draws, -count - 1)[-count - 1 :]))
    index = float(np.mean(top[1:] - top[0]))
    return index, index / count**0.5


def tail_faults(samples: Sequence[Array], what: str) -> tuple[str, str]:
    """For the means of these non-negative draws: an obstacle to refuting, and a veto."""
    index, error = tail_index(samples)
    veto = f"the tails are so heavy that {what} may be infinite or has no standard error"
    heavy = "the tails are heavy, which can delay the limit"
    return heavy * (index > HEAVY), veto * (index - error / 2 > NO_VARIANCE)
