"""`asymptotics reproduce`."""

from pathlib import Path
from typing import Literal

from asymptotics.cli.options import Jobs, Json, Pdf, Scheduler, prepare, present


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
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
    store: Path | None = None,
    out: Path | None = None,
    pdf: Pdf = False,
    json: Json = False,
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
    store
        A file that keeps the fits, so that a run resumes or grows. By default it is in --out.
    out
        The folder for the report. By default, reports/latest/EXPERIMENT.
    """
    from asymptotics.cli.progress import progress_bars
    from asymptotics.errors import InputError
    from asymptotics.reproductions import section_4
    from asymptotics.studies.files import read_table
    from asymptotics.studies.workers import connected
    from asymptotics.tables.notes import Notes

    if converged_only and recipe_reps:
        raise InputError("give --converged-only or --recipe-reps, not both")
    table = None if data is None else read_table(data)
    design = section_4.design(experiment, table)
    out = out or Path("reports", "latest", experiment)
    prepare(out, pdf)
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
            notes=[] if table is None else Notes.of(table).about(table),
            progress=bars,
        )
    present(result, out, pdf, json)
    return int(any(result.failed(fitting) for fitting in result.studies))
