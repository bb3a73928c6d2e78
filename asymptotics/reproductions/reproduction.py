"""The results of one experiment, as a report and as JSON."""

from collections import Counter
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from asymptotics.fitting.proximal import PAPER_STEPS
from asymptotics.reporting import Block, Code, Text, literal
from asymptotics.reporting.document import Document, Section
from asymptotics.reproductions import report
from asymptotics.reproductions.conclusions import LEAST_PAIRS, Conclusion, conclusions
from asymptotics.reproductions.designs import Design
from asymptotics.reproductions.methods import Method, Methods, mean, methods_of, succeeded
from asymptotics.studies.study import Study
from asymptotics.verdicts.evidence import Result
from asymptotics.verdicts.verdict import Verdict


@dataclass(frozen=True, eq=False, repr=False)
class Reproduction(Result):
    """`studies` has the "converged" study and, if it was run, that of the "recipe"."""

    heading = "Ho & Dinh, Section 4"

    design: Design
    studies: dict[str, Study]
    steps: int
    seed: int
    notes: tuple[str, ...] = ()  # on the data file

    @cached_property
    def methods(self) -> Methods:
        return methods_of(self.studies)

    @cached_property
    def conclusions(self) -> list[Conclusion]:
        frames = {name: succeeded(study) for name, study in self.studies.items()}
        objectives = {name: frame["objective"] for name, frame in frames.items() if len(frame)}
        return conclusions(self.design, self.methods, pd.DataFrame(objectives))

    def replicates(self, fitting: str) -> int:
        return len(self.studies[fitting].frame) if fitting in self.studies else 0

    def failed(self, fitting: str) -> int:
        return len(self.studies[fitting].failures)

    @property
    def scope(self) -> str:
        """What was run, beside what the paper ran."""
        paper, recipe = self.design.sizes["full"][0], self.replicates("recipe")
        text = (
            f"The paper has {paper} {self.design.unit}. "
            f"This run has {self.replicates('converged')} with converged fits"
        )
        if not recipe:
            return f"{text}. The paper's own recipe was not run, so nothing here tests its figures."
        text += f", and the paper's recipe on {recipe} of them."
        if recipe < LEAST_PAIRS:
            text += " That is too few for a verdict on the recipe: raise the recipe's replicates."
        if self.steps != PAPER_STEPS:
            text += f" The recipe took {self.steps:,} steps, not the paper's {PAPER_STEPS:,}."
        return text

    @property
    def summary(self) -> str:
        tally = Counter(f.verdict for one in self.conclusions if one.in_paper for f in one.findings)
        return (
            f"Of {tally.total()} checks of the paper's conclusions, "
            f"{tally[Verdict.SUPPORTED]} hold, {tally[Verdict.REFUTED]} fail and "
            f"{tally[Verdict.INCONCLUSIVE]} are not shown either way."
        )

    @property
    def warnings(self) -> list[str]:
        return [self._failure(name) for name in self.studies if self.failed(name)]

    def _failure(self, name: str) -> str:
        return f"The {name} fits failed on {self.failed(name)} of the {self.design.unit}."

    def describe(self) -> list[Block]:
        blocks: list[Block] = [Text(self.scope), *(Text(literal(note)) for note in self.notes)]
        for name, study in self.studies.items():
            if self.failed(name):
                first = study.failures["failure"].iloc[0]
                text = f"{self._failure(name)} All that follows is about the others."
                blocks += [Text(f"{text} The first failure:", "broken"), Code(first)]
        return blocks + report.findings(self.design, self.methods, self.conclusions)

    def facts(self) -> dict[str, Any]:
        return {
            "experiment": self.design.name,
            "scope": self.scope,
            "notes": self.notes,
            "seed": self.seed,
            "steps": self.steps,
            "replicates": {name: self.replicates(name) for name in ("converged", "recipe")},
            "failed": {name: self.failed(name) for name in self.studies},
            "method": report.method(self.design, self.steps),
            "methods": {
                "/".join(filter(None, key)): _facts(method) for key, method in self.methods.items()
            },
            "conclusions": [{**asdict(one), "summary": one.summary} for one in self.conclusions],
        }

    def document(self) -> Document:
        method = [Text(text) for text in report.method(self.design, self.steps)]
        sections = [Section("Method", [*method, Text(f"The seed is {self.seed}.")])]
        return Document(f"{self.heading}.{self.design.subsection}", self.describe(), sections)


def _facts(method: Method) -> dict[str, Any]:
    frame = method.frame
    return {
        "fitting": method.fitting,
        "estimator": method.estimator,
        "criterion": method.criterion,
        **{name: asdict(mean(frame[name])) for name in ("nodes", "train_error", "test_error")},
        "unconverged": int((frame["converged"] == 0).sum()),
        "each": frame.astype({"nodes": int, "converged": bool}).reset_index().to_dict("list"),
    }
