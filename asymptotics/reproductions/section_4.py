"""Run either experiment with converged fits and with the paper's recipe, on the same data."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Literal

import pandas as pd

from asymptotics.errors import InputError, whole
from asymptotics.fitting.proximal import PAPER_STEPS
from asymptotics.reproductions.designs import Boston, Design, Simulation
from asymptotics.reproductions.reproduction import Reproduction
from asymptotics.reproductions.trials import converged_trial, recipe_trial
from asymptotics.studies.sweeps import sweep
from asymptotics.studies.workers import Jobs


def design(name: str, table: pd.DataFrame | None = None) -> Design:
    """The paper's design of this name; `table` is a copy of the Boston data."""
    if name == "boston":
        return Boston.load(table)
    if name != "simulation":
        raise InputError(f"the experiments are simulation and boston, not {name!r}")
    if table is not None:
        raise InputError("the simulation draws its own data: a data file is for boston")
    return Simulation()


def reproduce(
    experiment: str | Design,
    *,
    profile: Literal["quick", "full"] = "quick",
    reps: int | None = None,
    recipe_reps: int | None = None,
    steps: int = PAPER_STEPS,
    seed: int = 0,
    jobs: Jobs = 1,
    store: str | Path | None = None,
    notes: Sequence[str] = (),
    progress: Callable[[str, int, int], None] | None = None,
) -> Reproduction:
    """Run an experiment of Ho & Dinh's Section 4, and judge its conclusions.

    Parameters
    ----------
    experiment
        "simulation", "boston", or a `Simulation` of other sizes.
    profile, reps, recipe_reps, steps
        `reps` data sets get converged fits, and the first `recipe_reps` of them also get `steps`
        proximal gradient steps. The profile gives the defaults of both counts.
    seed, jobs, store
        As in `sweep`.
    notes, progress
        Remarks on the data for the report, and a function of (stage, done, total).

    Examples
    --------
    >>> from asymptotics.reproductions.designs import Simulation
    >>> small = Simulation(n=50, inputs=1, true_nodes=1, hidden=2, penalties=(0.1,))
    >>> asy.reproduce(small, reps=2, recipe_reps=0).replicates("converged")
    2
    """
    chosen = design(experiment) if isinstance(experiment, str) else experiment
    if profile not in chosen.sizes:
        raise InputError(f"the profile must be quick or full, not {profile!r}")
    usual, usual_recipe = chosen.sizes[profile]
    if recipe_reps is not None:
        recipe_reps = whole("recipe_reps", recipe_reps, 0)
    reps = max(usual, recipe_reps or 0) if reps is None else whole("reps", reps, 1)
    recipe_reps = min(usual_recipe, reps) if recipe_reps is None else recipe_reps
    if recipe_reps > reps:
        raise InputError(f"the recipe cannot run on {recipe_reps} of only {reps} {chosen.unit}")
    steps = whole("steps", steps, 1)
    fittings = {
        "converged": (partial(converged_trial, chosen), reps),
        "recipe": (partial(recipe_trial, chosen, steps), recipe_reps),
    }
    studies = {
        name: sweep(
            trial,
            [chosen.n],
            count,
            seed=seed,
            jobs=jobs,
            store=store,
            progress=partial(progress, f"{name.capitalize()} fits") if progress else None,
        )
        for name, (trial, count) in fittings.items()
        if count
    }
    return Reproduction(chosen, studies, steps, seed, tuple(notes))
