"""What a claim is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from asymptotics.claims.run import Run
from asymptotics.inference.evidence import Evidence
from asymptotics.reporting.document import Block

Experiment = Callable[[Run], Evidence]
Prose = str | Sequence[str | Block]  # a string is a paragraph, with `$…$` for mathematics


@dataclass(frozen=True)
class Control:
    """A nearby statement of the opposite truth, checked by the same code as its claim."""

    statement: Prose
    experiment: Experiment


@dataclass(frozen=True, kw_only=True)
class Claim:
    """A statement with the experiment that tests it.

    The experiment's verdict stands only if the control gets the opposite one. `rests_on` names
    the claims that its proof uses, and `design` says in words what the experiment does.
    """

    id: str
    title: str
    statement: Prose
    experiment: Experiment
    control: Control
    assumptions: Sequence[str] = ()
    rests_on: Sequence[str] = ()
    design: Prose = ()
