"""The versioned records from which every output of `verify` is rendered."""

import json
from dataclasses import field
from pathlib import Path
from typing import Self

from pydantic import TypeAdapter, ValidationError

from asymptotics.claims.run import Profile
from asymptotics.errors import InputError
from asymptotics.reporting import files
from asymptotics.reporting.document import (
    Block,
    Bullets,
    Code,
    Described,
    Heading,
    Link,
    Table,
    Text,
    literal,
)
from asymptotics.reporting.records import Many, Named, record
from asymptotics.verdicts.evidence import Evidence
from asymptotics.verdicts.verdict import Verdict

FORMAT = 1
FILES = ("results.json", "index.html", "errata.html")
PDF_FILES = ("report.pdf", "errata.pdf")


@record
class ControlResult:
    statement: Many[Block]
    verdict: Verdict
    flipped: bool
    evidence: Evidence


@record
class ClaimResult(Described):
    """`verdict` is the evidence's, unless the control failed or a hypothesis is broken."""

    id: str
    title: str
    verdict: Verdict
    summary: str
    statement: Many[Block]
    assumptions: Many[str]
    rests_on: Many[str]
    design: Many[Block]
    evidence: Evidence
    control: ControlResult
    replay: str
    seconds: float
    paper: str = ""
    survives: Many[Block] = ()
    remarks: Many[Block] = ()
    broken_hypotheses: Many[str] = ()
    file: str = ""  # that `replay` needs, unless the claim is installed

    @property
    def finding(self) -> str:
        return f"{self.title.rstrip('.')}. {self.summary}"

    def describe(self) -> list[Block]:
        rests_on = Text(f"Its proof rests on {literal(', '.join(self.rests_on))}.")
        parts: dict[str, list[Block]] = {
            "Statement": [*self.statement, *([rests_on] if self.rests_on else [])],
            "Assumptions": [Bullets(self.assumptions)] if self.assumptions else [],
            "Design": list(self.design),
            "Evidence": self.evidence.workings(),
            "Control: the repair" if self.verdict is Verdict.REFUTED else "Control": [
                *self.control.statement,
                *self.control.evidence.describe(),
            ],
            "What survives": list(self.survives) if self.verdict is Verdict.REFUTED else [],
            "Remarks": list(self.remarks),
            "Replay": [Code(self.replay)],
        }
        return [
            Text(self.summary, self.verdict.tone),
            *(block for name, part in parts.items() if part for block in (Heading(name), *part)),
        ]


@record
class Audit(Described):
    """The results of one run. `audit["ho-dinh/lemma-3.2"]` is that claim's."""

    claims: Many[ClaimResult]
    seed: int
    profile: Profile
    started: str
    seconds: float
    workers: int
    versions: Named[str]
    changes: Named[str] = field(default_factory=dict)
    format: int = FORMAT

    def __getitem__(self, id: str) -> ClaimResult:
        return {claim.id: claim for claim in self.claims}[id]

    def describe(self) -> list[Block]:
        rows = [
            (Link(literal(claim.id), claim.id), claim.verdict.badge, claim.finding)
            for claim in self.claims
        ]
        return [Table(["Claim", "Verdict", "Finding"], rows)]

    def to_json(self) -> str:
        return TypeAdapter(Audit).dump_json(self).decode()

    def save(self, folder: str | Path, *, pdf: bool = False) -> None:
        """Write results.json first, so that a drawing fault loses no result; then the pages."""
        from asymptotics.claims import pages
        from asymptotics.reporting.html import picture
        from asymptotics.studies import workers

        files.write(Path(folder), {FILES[0]: self.to_json()})
        report = pages.report(self)
        plots = list(dict.fromkeys(report.plots()))
        # Each worker first spends about five plots' time on importing matplotlib.
        jobs = max(min(self.workers, workers.worker_count(-1), len(plots) // 10), 1)
        drawn = dict(zip(plots, workers.results(picture, plots, jobs), strict=True))
        errata = files.rendered(pages.errata(self), pdf, drawn)
        renamed = {f"errata{Path(name).suffix}": errata[name] for name in errata}
        files.write(Path(folder), {**files.rendered(report, pdf, drawn), **renamed})

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a results.json, or the one in a folder."""
        file = Path(path) / FILES[0] if Path(path).is_dir() else Path(path)
        try:
            stored = json.loads(file.read_bytes())
            if stored["format"] > FORMAT:
                raise InputError(f"{file} is from a newer release: upgrade nn-asymptotics")
            return TypeAdapter(cls).validate_python(stored)
        except OSError as error:
            raise InputError(f"cannot read {file}: {error.strerror}") from error
        except (json.JSONDecodeError, UnicodeError, ValidationError, KeyError, TypeError) as error:
            raise InputError(f"{file} is not a results file of `asymptotics verify`") from error
