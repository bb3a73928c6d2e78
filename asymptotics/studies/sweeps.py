"""Run a trial over sample sizes, factors and replicates."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from asymptotics.errors import InputError
from asymptotics.studies import seeds, workers
from asymptotics.studies.study import Study
from asymptotics.studies.trials import RESERVED, Experiment, Outcome, Trial, cell_key

CHUNK_SECONDS = 0.2  # work sent to a worker at once, and so the most that a kill can lose
Progress = Callable[[int, int], None]  # replicates done, and in all


def sweep(
    trial: Trial,
    n: Iterable[int],
    reps: int | Iterable[int],
    *,
    seed: int = 0,
    jobs: workers.Jobs = 1,
    factors: Mapping[str, Iterable[Any]] | None = None,
    batch: int | None = None,
    progress: Progress | None = None,
) -> Study:
    """Run `trial(n, rng, **levels)` `reps` times at each n and each combination of `factors`.

    A trial returns a number (the column "value") or a dict of numbers. Its generator derives from
    (seed, cell, replicate) alone. `reps` is one count, or one for each n. With `batch`, the trial
    is vectorised: `trial(n, rng, size, **levels)` returns `size` = `batch` replicates as arrays.
    """
    seeds.derive(seed, "")
    experiment = Experiment(trial, seed, None if batch is None else _count(batch, "batch"))
    wanted = _cells(n, reps, factors or {})
    done: dict[str, dict[int, Outcome]] = {key: {} for key in wanted}
    calls = {key: list(range(math.ceil(count / experiment.width))) for key, count in wanted.items()}
    total, finished = sum(map(len, calls.values())) * experiment.width, 0
    seconds: dict[str, float] = {}
    tasks = _chunks(calls, seconds, workers.worker_count(jobs))
    for key, outcomes, seconds[key] in workers.results(experiment.run, tasks, jobs, ordered=False):
        done[key] |= outcomes
        finished += len(outcomes)
        if progress:
            progress(finished, total)
    kept = {key: {index: done[key][index] for index in range(wanted[key])} for key in wanted}
    return Study.of(kept, experiment)


def _chunks(
    calls: Mapping[str, list[int]], seconds: Mapping[str, float], workers: int
) -> Iterator[tuple[str, list[int]]]:
    """Cut the calls into chunks, sized by the `seconds` a call took so far in each cell.

    Large n goes first, and chunks shrink towards the end, so that workers finish together.
    """
    left, pace = sum(map(len, calls.values())), CHUNK_SECONDS
    for key in reversed(list(calls)):
        start = 0
        while start < len(calls[key]):
            pace = seconds.get(key, pace)
            size = min(int(CHUNK_SECONDS / max(pace, 1e-6)), 3 * start, left // (2 * workers))
            chunk = calls[key][start : start + max(size, 1)]
            yield key, chunk
            start, left = start + len(chunk), left - len(chunk)


def _cells(
    n: Iterable[int], reps: int | Iterable[int], factors: Mapping[str, Iterable[Any]]
) -> dict[str, int]:
    """The replicates wanted in each cell, by increasing n."""
    sizes = [_count(size, "n") for size in (n if isinstance(n, Iterable) else [n])]
    counts = list(reps) if isinstance(reps, Iterable) else [reps] * len(sizes)
    if not sizes or len(counts) != len(sizes):
        raise InputError("give at least one n, and reps as one count or one for each n")
    levels = [_levels(name, values) for name, values in factors.items()]
    return {
        cell_key({"n": size, **dict(zip(factors, cell, strict=True))}): _count(count, "reps")
        for size, count in sorted(zip(sizes, counts, strict=True))
        for cell in itertools.product(*levels)
    }


def _levels(name: str, values: Iterable[Any]) -> list[Any]:
    if name in RESERVED:
        raise InputError(f"a factor cannot be called {name!r}")
    given = [values] if isinstance(values, str) or not isinstance(values, Iterable) else values
    levels = [level.item() if isinstance(level, np.generic) else level for level in given]
    if not levels or not all(isinstance(level, str | int | float) for level in levels):
        raise InputError(
            f"the levels of {name!r} must be numbers or strings: name each one, "
            "and look the name up in the trial"
        )
    return levels


def _count(value: Any, name: str) -> int:
    if not isinstance(value, int | float | np.number) or not value >= 1 or value % 1 != 0:
        raise InputError(f"{name} must be a whole number, 1 or more, not {value}")
    return int(value)
