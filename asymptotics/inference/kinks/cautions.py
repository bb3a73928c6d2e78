"""What a reader should know before trusting the p-value or the kink."""

from collections.abc import Iterator

import numpy as np

from asymptotics.fitting.relu.spans import freedom, span
from asymptotics.inference.kinks.bootstrap import Errors
from asymptotics.inference.kinks.dependence import Dependence
from asymptotics.inference.kinks.lines import BrokenLine
from asymptotics.inference.kinks.sample import counted


def cautions(line: BrokenLine, errors: Errors, dependence: Dependence) -> Iterator[str]:
    sample, x, name = line.sample, line.sample.x, line.sample.x_name
    if line.knots[0] <= sample.distinct[1] or line.knots[-1] >= sample.distinct[-2]:
        yield (
            f"A kink has only one value of {name} beyond it. Any place up to that value fits as "
            "well, with another slope, and an outlier would look the same."
        )
    elif (beyond := min(np.sum(x < line.knots[0]), np.sum(x > line.knots[-1]))) < 5:
        yield f"A kink rests on the {beyond} rows beyond it: check that they are not outliers."
    if len(line.knots) == 2 and np.count_nonzero((line.knots[0] < x) & (x < line.knots[1])) < 2:
        yield (
            "Fewer than two rows lie between the kinks: they imitate a jump or an outlier, and "
            "the slope between them means little."
        )
    if sample.z.size and (alone := np.isinf(freedom(sample.line)).sum()):
        yield (
            f"The covariates fit {alone} of the rows exactly, which then say nothing of the kink. "
            "Is a category misspelt?"
        )
    leverage = (span(x) ** 2).sum(axis=0).max()
    if leverage > max(0.2, 10 / len(x)) and sample.weights is None:
        yield (
            f"One value of {name} is far from the rest (leverage {leverage:.2f}). If the noise is "
            "larger there, the p-value is too small."
        )
    if errors != "gaussian" and len(x) < 20:
        yield (
            f"With {len(x)} rows the robust test has little power. The Gaussian test has more, "
            "if the errors are normal with one variance."
        )
    found = f"The errors are dependent: the residuals show {dependence.description}."
    if dependence.evident and errors == "robust":
        yield f"{found} The p-value and the intervals allow for it."
    elif dependence.evident:
        yield (
            f"{found} The {errors} test ignores this, so its p-value and intervals are not valid. "
            "The default test allows for it."
        )
    if line.is_perfect:
        kinks = counted(sample.kinks)
        yield f"The line with {kinks} is a perfect fit: with no noise there is no interval."
