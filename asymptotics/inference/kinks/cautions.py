"""What a reader should know before trusting the p-value or the kink."""

from collections.abc import Iterator

import numpy as np

from asymptotics.fitting.relu.spans import freedom, residuals, span
from asymptotics.inference.kinks.bends import hinge
from asymptotics.inference.kinks.lines import BrokenLine
from asymptotics.inference.kinks.noise import Errors
from asymptotics.inference.kinks.sample import Sample


def cautions(sample: Sample, line: BrokenLine, errors: Errors) -> Iterator[str]:
    x, name = sample.x, sample.x_name
    if line.kinks[0] <= sample.distinct[1] or line.kinks[-1] >= sample.distinct[-2]:
        yield (
            f"A kink has only one value of {name} beyond it. Any place up to that value fits as "
            "well, with another slope, and an outlier would look the same."
        )
    elif (beyond := min(np.sum(x < line.kinks[0]), np.sum(x > line.kinks[-1]))) < 5:
        yield f"A kink rests on the {beyond} rows beyond it: check that they are not outliers."
    if len(line.kinks) == 2 and np.count_nonzero((line.kinks[0] < x) & (x < line.kinks[1])) < 2:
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
    if leverage > max(0.2, 10 / len(x)):
        yield (
            f"One value of {name} is far from the rest (leverage {leverage:.2f}). If the noise is "
            "larger there, the p-value is too small."
        )
    if errors == "robust" and len(x) < 20:
        yield (
            f"With {len(x)} rows the robust test has little power. The Gaussian test has more, "
            "if the errors are normal with one variance."
        )


def dependence(sample: Sample, line: BrokenLine) -> Iterator[str]:
    """Neighbouring residuals that agree, as in a time series or under the wrong shape."""
    basis = span(sample.x, sample.z, *(hinge(sample.x, kink) for kink in line.kinks))
    starts = np.searchsorted(sample.x, sample.distinct)
    counts = np.diff(starts, append=len(sample.x))
    e = np.add.reduceat(residuals(sample.centred, basis), starts) / np.sqrt(counts)
    products = e[1:] * e[:-1]
    if products.sum() > max(0.1 * (e @ e), 2.5 * np.linalg.norm(products)):
        yield (
            f"Neighbouring residuals have correlation {products.sum() / (e @ e):.2f}. Either the "
            "shape is wrong, or the errors are dependent and the p-value is too small."
        )
