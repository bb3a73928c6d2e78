"""Monte Carlo p-values, from whether each draw under the null is as extreme as the data."""

import numpy as np
from numpy.typing import ArrayLike

from asymptotics.verdicts.estimate import Estimate


def p_value(exceeded: ArrayLike) -> float:
    """The data count as one more draw, which makes the test exact for any number of draws."""
    return float((1 + np.count_nonzero(exceeded)) / (1 + np.size(exceeded)))


def p_estimate(exceeded: ArrayLike) -> Estimate:
    """The p-value, with a 95% interval for what endless draws would give."""
    return Estimate(p_value(exceeded), *Estimate.proportion(exceeded).interval)
