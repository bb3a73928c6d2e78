"""One estimator, fitted and tuned in one way, over all the data sets."""

from dataclasses import dataclass

import pandas as pd

from asymptotics.reproductions.trials import CRITERIA
from asymptotics.studies.study import Study
from asymptotics.verdicts.estimate import Estimate

ESTIMATORS = {"group_lasso": "group Lasso", "adaptive": "adaptive", "erm": "unpenalised"}
FITTINGS = {"recipe": "Paper's recipe", "converged": "Converged"}
MEASURES = ("nodes", "train_error", "test_error", "penalty", "residual", "converged")


@dataclass(frozen=True, eq=False)
class Method:
    """`frame` has the `MEASURES`, indexed by the replicates that did not fail."""

    fitting: str
    estimator: str
    criterion: str | None
    frame: pd.DataFrame

    @property
    def setting(self) -> str:
        return FITTINGS[self.fitting] + (f", {self.criterion.upper()}" if self.criterion else "")

    @property
    def label(self) -> str:
        return f"{self.setting}, {ESTIMATORS[self.estimator]}"


Methods = dict[tuple[str, str, str | None], Method]  # by fitting, estimator and criterion


def methods_of(studies: dict[str, Study]) -> Methods:
    kinds = [(name, rule) for rule in CRITERIA for name in ("group_lasso", "adaptive")]
    found: Methods = {}
    for fitting in (name for name in FITTINGS if name in studies):
        frame = succeeded(studies[fitting])
        for estimator, criterion in (*kinds, ("erm", None)):
            prefix = f"{estimator}/{criterion}/" if criterion else f"{estimator}/"
            if len(frame) and prefix + "nodes" in frame:
                own = pd.DataFrame({name: frame[prefix + name] for name in MEASURES})
                found[fitting, estimator, criterion] = Method(fitting, estimator, criterion, own)
    return found


def succeeded(study: Study) -> pd.DataFrame:
    return study.frame[study.frame["failure"].isna()].set_index("replicate")


def mean(values: pd.Series) -> Estimate:
    """With Student's interval. One value, or a few equal ones, say nothing of the spread."""
    if len(values) < 2 or (len(values) < 6 and values.nunique() == 1):
        return Estimate(float(values.mean()), -float("inf"), float("inf"))
    return Estimate.mean(values)
