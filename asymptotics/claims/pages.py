"""The report and the errata of an audit."""

from asymptotics.claims import dependencies
from asymptotics.claims.results import Audit, ClaimResult
from asymptotics.inference.evidence import Verdict
from asymptotics.reporting import Block, Bullets, Code, Figure, Heading, Text, literal
from asymptotics.reporting.document import Document, Section

LEGEND = (
    "Proved: every algebraic step was checked exactly. Supported: a test with the power to refute "
    "the claim did not. Refuted: there is an exact witness, or a rejection at a small, stated "
    "error rate. A verdict stands only if the claim's control, a nearby statement of the opposite "
    "truth, gets the opposite verdict from the same code. Brackets hold 95% Monte Carlo "
    "intervals, unless a caption says otherwise."
)
ARROWS = (
    "An arrow leads from a claim to one whose proof uses it. * marks a claim that rests on one "
    "that is false as written, and so needs its repair."
)


def report(audit: Audit) -> Document:
    results = {claim.id: claim for claim in audit.claims}
    graphs = [
        plot
        for paper, claims in _by_paper(audit).items()
        if (plot := dependencies.graph(results, [claim.id for claim in claims], literal(paper)))
    ]
    sections = [Section("What rests on what", [Figure(graphs, ARROWS)])] if graphs else []
    for claim in audit.claims:
        first, *rest = claim.describe()
        false = literal(", ".join(dependencies.repaired(results, claim.id)))
        note = [Text(f"Its proof needs the repair of {false}.", "unsure")] if false else []
        paper = Text(literal(f"{claim.paper} ({claim.id})" if claim.paper else claim.id))
        sections.append(
            Section(claim.title, [paper, first, *note, *rest], claim.id, claim.verdict.badge)
        )
    facts = [
        f"Seed {audit.seed}, {audit.profile} profile.",
        *(literal(f"Changed: {name} = {value}.") for name, value in audit.changes.items()),
        f"Started {audit.started}; took {audit.seconds:.0f} s on {audit.workers} worker(s).",
        ", ".join(f"{name} {version}" for name, version in audit.versions.items()) + ".",
    ]
    about = Section("This run", [Bullets(facts)])
    return Document("Do the theorems hold?", [*audit.describe(), Text(LEGEND)], [*sections, about])


def errata(audit: Audit) -> Document:
    """Each refuted statement with its witness, its checked repair and what survives."""
    blocks: list[Block] = []
    sections = []
    for paper, claims in _by_paper(audit).items():
        false = [claim for claim in claims if claim.verdict is Verdict.REFUTED]
        holding = sum(claim.verdict.holds for claim in claims)
        count = f"Of the {len(claims)} statements checked, {holding} held and {len(false)} did not."
        listed = [f"{claim.title}. {claim.summary}" for claim in false]
        blocks += [Heading(literal(paper or "Claims")), Text(count), Bullets(listed)]
        sections += [Section(claim.title, _erratum(claim), claim.id) for claim in false]
    blocks.append(
        Text(
            "Each statement below fails as we read it, in the example given. A repair follows, "
            "checked by the same program. We would be glad to hear of any that we have misread."
        )
    )
    return Document("Errata", blocks, sections)


def _erratum(claim: ClaimResult) -> list[Block]:
    control = claim.control
    return [
        Heading("As written"),
        *claim.statement,
        *([Bullets(claim.assumptions)] if claim.assumptions else []),
        Heading("Why it fails"),
        Text(claim.summary, "bad"),
        *claim.design,
        *claim.evidence.workings(),
        Heading("Repair"),
        *control.statement,
        *control.evidence.describe(),
        *([Heading("What survives"), *claim.survives] if claim.survives else []),
        Heading("To reproduce it"),
        Code(claim.replay),
    ]


def _by_paper(audit: Audit) -> dict[str, list[ClaimResult]]:
    papers = dict.fromkeys(claim.paper for claim in audit.claims)
    return {paper: [claim for claim in audit.claims if claim.paper == paper] for paper in papers}
