"""`asymptotics verify`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter


def verify(
    *claims: str,
    profile: Literal["quick", "full"] = "quick",
    seed: int = 0,
    jobs: int = -1,
    out: Path = Path("reports/latest"),
    store: Path | None = None,
    scheduler: str | None = None,
    json: bool = False,
    list_only: Annotated[bool, Parameter(name="--list")] = False,
) -> int:
    """Check the papers' claims and write a report.

    Parameters
    ----------
    claims
        Claim ids or papers, such as ho-dinh/lemma-3.2 or rynkiewicz. By default, all.
    profile
        The full profile has larger samples and more replicates.
    seed
        Every random number derives from it.
    jobs
        Worker processes, or -1 for every core. The numbers do not depend on it.
    out
        The folder for index.html and results.json.
    store
        A file that keeps the simulations, so that a run resumes. The full profile has one in --out.
    scheduler
        The address of a Dask scheduler to run on, in place of local workers.
    json
        Print the results as one JSON object.
    list_only
        List the claims without running them.
    """
    from json import dumps

    from asymptotics.claims import discovery, results, runner
    from asymptotics.cli.progress import progress_bars
    from asymptotics.reporting import files, terminal
    from asymptotics.reporting.document import Table
    from asymptotics.studies.workers import connected

    chosen = discovery.find_claims(*claims)
    if list_only and json:
        print(dumps({"claims": [{"id": claim.id, "title": claim.title} for claim in chosen]}))
    elif list_only:
        terminal.show([Table(["Claim", "Title"], [(claim.id, claim.title) for claim in chosen])])
    if list_only:
        return 0
    files.prepare(out, results.FILES)
    store = store or (out / "simulations.db" if profile == "full" else None)
    with connected(scheduler, jobs) as pool, redirect_stdout(sys.stderr), progress_bars() as bars:
        audit = runner.verify(
            *chosen, seed=seed, profile=profile, jobs=pool, store=store, progress=bars
        )
    if json:
        print(audit.to_json())
    else:
        terminal.show(audit.describe())
    audit.save(out)
    print(f"Report: {out / 'index.html'}", file=sys.stderr)
    return int(any(claim.verdict == "error" for claim in audit.claims))
