"""`asymptotics reproduce`."""

import sys
from pathlib import Path
from typing import Literal


def reproduce(
    experiment: Literal["simulation", "boston"],
    /,
    *,
    profile: Literal["quick", "full"] = "quick",
    reps: int | None = None,
    recipe_reps: int | None = None,
    converged_only: bool = False,
    steps: int = 10_000,
    data: Path | None = None,
    seed: int = 0,
    jobs: int = -1,
    scheduler: str | None = None,
    store: Path | None = None,
    out: Path | None = None,
    pdf: bool = False,
    json: bool = False,
) -> int:
    """Run the experiments of Ho & Dinh's Section 4 again.

    Parameters
    ----------
    experiment
        simulation is Figure 1; boston is Figures 2 and 3.
    profile
        full has the paper's 100 data sets or 50 splits. quick has fewer, and changes nothing else.
    reps
        The number of data sets or splits, in place of the profile's.
    recipe_reps
        How many of them also get the paper's slow recipe.
    converged_only
        Skip the paper's recipe.
    steps
        The recipe's proximal gradient steps. The paper takes 10,000.
    data
        Your copy of the Boston data, in place of the one in the extra "boston".
    seed
        Every random number derives from it.
    jobs
        Worker processes, or -1 for every core. The numbers do not depend on it.
    scheduler
        The address of a Dask scheduler to run on, in place of local workers.
    store
        A file that keeps the fits, so that a run resumes or grows. By default it is in --out.
    out
        The folder for the report. By default, reports/simulation or reports/boston.
    pdf
        Also write the report as a PDF.
    json
        Print the results as one JSON object.
    """
    from asymptotics.cli.progress import progress_bars
    from asymptotics.cli.reading import read_table
    from asymptotics.errors import InputError, require
    from asymptotics.reporting import files, terminal
    from asymptotics.reproductions import section_4
    from asymptotics.studies.workers import connected

    if converged_only and recipe_reps:
        raise InputError("give --converged-only or --recipe-reps, not both")
    if pdf:
        require("typst", "pdf")
    design = section_4.design(experiment, None if data is None else read_table(data))
    out = out or Path("reports", experiment)
    files.prepare(out, ["index.html", "results.json", *["report.pdf"] * pdf])
    with connected(scheduler, jobs) as pool, progress_bars() as bars:
        result = section_4.reproduce(
            design,
            profile=profile,
            reps=reps,
            recipe_reps=0 if converged_only else recipe_reps,
            steps=steps,
            seed=seed,
            jobs=pool,
            store=store or out / "simulations.db",
            progress=bars,
        )
    result.save(out, pdf)
    if json:
        print(result.to_json())
    else:
        terminal.show(result.describe())
    print(f"Report: {out / 'index.html'}", file=sys.stderr)
    return int(any(result.failed(fitting) for fitting in result.studies))
