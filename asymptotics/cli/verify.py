"""`asymptotics verify`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from asymptotics.cli.options import Jobs, Json, Pdf, Scheduler, assignments, prepare, present


def verify(
    *claims: str,
    profile: Literal["quick", "full"] = "quick",
    seed: int = 0,
    jobs: Jobs = -1,
    out: Path = Path("reports/latest"),
    changes: Annotated[list[str] | None, Parameter(name="--set")] = None,
    store: Path | None = None,
    scheduler: Scheduler = None,
    pdf: Pdf = False,
    json: Json = False,
    list_only: Annotated[bool, Parameter(name="--list")] = False,
) -> int:
    """Check the papers' claims and write a report.

    Parameters
    ----------
    claims
        Claim ids, papers or files, such as ho-dinh/lemma-3.2 or my_paper.py. By default, all.
    profile
        The full profile has larger samples and more replicates.
    seed
        Every random number derives from it.
    out
        The folder for index.html, errata.html and results.json.
    changes
        NAME=VALUE changes a setting, as in hidden=8 or "noise=t(3)". --list names them.
    store
        A file that keeps the simulations, so that a run resumes. The full profile has one in --out.
    list_only
        List the claims without running them.
    """
    from asymptotics.claims import discovery, runner
    from asymptotics.claims.settings import names
    from asymptotics.cli.listing import Page
    from asymptotics.cli.progress import progress_bars
    from asymptotics.reporting import files
    from asymptotics.reporting.document import Link, Table
    from asymptotics.studies.workers import connected

    # As when Python runs a script, a claims file may import its neighbours.
    sys.path += [str(Path(name).absolute().parent) for name in claims if ".py" in name]
    chosen = discovery.find_claims(*claims)
    if list_only:
        listed = [{"id": c.id, "title": c.title, "settings": names(c.settings)} for c in chosen]
        rows = [(Link(c.id, c.id), c.title, ", ".join(names(c.settings))) for c in chosen]
        table = Table(["Claim", "Title", "Settings"], rows)
        present(Page("Claims", [table], {"claims": listed}), None, False, json)
        return 0
    prepare(out, pdf)
    files.prepare(out, ["errata.html", *["errata.pdf"] * pdf])
    store = store or (out / "simulations.db" if profile == "full" else None)
    with connected(scheduler, jobs) as pool, redirect_stdout(sys.stderr), progress_bars() as bars:
        audit = runner.verify(
            *chosen,
            seed=seed,
            profile=profile,
            jobs=pool,
            store=store,
            changes=assignments(changes),
            progress=bars,
        )
    present(audit, out, pdf, json)
    return int(any(claim.verdict == "error" for claim in audit.claims))
