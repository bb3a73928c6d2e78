"""The versioned records from which every output of `verify` is rendered."""

import json
from pathlib import Path
from typing import Self

from pydantic import TypeAdapter, ValidationError

from asymptotics.claims.run import Profile
from asymptotics.errors import InputError
from asymptotics.inference.evidence import Evidence, Verdict
from asymptotics.reporting import files
from asymptotics.reporting.document import (
    Block,
    Bullets,
    Code,
    Described,
    Document,
    Heading,
    Link,
    Section,
    Table,
    Text,
    literal,
)
from asymptotics.reporting.records import Many, Named, record

FORMAT = 1
FILES = ("results.json", "index.html")
LEGEND = (
    "Proved: every algebraic step was checked exactly. Supported: a test with the power to refute "
    "the claim did not. Refuted: there is an exact witness, or a rejection at a small, stated "
    "error rate. A verdict stands only if the claim's control, a nearby statement of the opposite "
    "truth, gets the opposite verdict from the same code. Brackets hold 95% Monte Carlo intervals."
)


@record
class ControlResult:
    statement: Many[Block]
    verdict: Verdict
    flipped: bool
    evidence: Evidence


@record
class ClaimResult(Described):
    """`verdict` is the evidence's, unless the control crashed or failed to flip it."""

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

    def describe(self) -> list[Block]:
        rests_on = Text(f"Its proof rests on {literal(', '.join(self.rests_on))}.")
        parts: dict[str, list[Block]] = {
            "Statement": [*self.statement, *([rests_on] if self.rests_on else [])],
            "Assumptions": [Bullets(self.assumptions)] if self.assumptions else [],
            "Design": list(self.design),
            "Evidence": self.evidence.workings(),
            "Control": [*self.control.statement, *self.control.evidence.describe()],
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
    format: int = FORMAT

    def __getitem__(self, id: str) -> ClaimResult:
        return {claim.id: claim for claim in self.claims}[id]

    def describe(self) -> list[Block]:
        rows = [
            (Link(literal(claim.id), claim.id), claim.verdict.badge, claim.summary)
            for claim in self.claims
        ]
        return [Table(["Claim", "Verdict", "Finding"], rows)]

    def document(self) -> Document:
        sections = [
            Section(claim.title, claim.describe(), claim.id, claim.verdict.badge)
            for claim in self.claims
        ]
        facts = [
            f"Seed {self.seed}, {self.profile} profile.",
            f"Started {self.started}; took {self.seconds:.0f} s on {self.workers} worker(s).",
            ", ".join(f"{name} {version}" for name, version in self.versions.items()) + ".",
        ]
        about = Section("This run", [Bullets(facts)])
        return Document(
            "Do the theorems hold?", [*self.describe(), Text(LEGEND)], [*sections, about]
        )

    def to_json(self) -> str:
        return TypeAdapter(Audit).dump_json(self).decode()

    def save(self, folder: str | Path) -> None:
        """Write results.json, then index.html, so that a drawing fault loses no result."""
        from asymptotics.reporting.html import page

        files.write(Path(folder), {FILES[0]: self.to_json()})
        files.write(Path(folder), {FILES[1]: page(self.document())})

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
