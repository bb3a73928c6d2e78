"""Run a trial over sample sizes, factors and replicates."""

import itertools
import math
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from asymptotics.errors import InputError
from asymptotics.studies import seeds, workers
from asymptotics.studies import store as stores
from asymptotics.studies.fingerprints import fingerprint
from asymptotics.studies.study import Study
from asymptotics.studies.trials import RESERVED, Experiment, Outcome, Trial, cell_key

CHUNK_SECONDS = 0.2  # work sent to a worker at once, and so the most that a kill can lose
MAX_REPLICATES = 20_000_000
Progress = Callable[[int, int], None]  # replicates done, and in all


class EditedTrial(UserWarning):
    """The store holds results of another version of the trial."""


def sweep(
    trial: Trial,
    n: Iterable[int],
    reps: int | Iterable[int],
    *,
    seed: int = 0,
    jobs: workers.Jobs = 1,
    factors: Mapping[str, Iterable[Any]] | None = None,
    batch: int | None = None,
    store: str | Path | None = None,
    retry: bool = False,
    progress: Progress | None = None,
) -> Study:
    """Run `trial(n, rng, **levels)` `reps` times at each n and each combination of `factors`.

    A trial returns a number (the column "value") or a dict of numbers. Its generator derives from
    (seed, cell, replicate) alone. `reps` is one count, or one for each n. With `batch`, the trial
    is vectorised: `trial(n, rng, size, **levels)` returns `size` = `batch` replicates as arrays.

    `jobs` is a number of processes or a Dask client. With a `store`, only the replicates that it
    lacks are run, and with `retry` also those that failed, on the same seeds.
    """
    seeds.derive(seed, "")
    if not callable(trial):
        raise InputError(f"the trial must be a function of (n, rng), not {type(trial).__name__}")
    experiment = Experiment(trial, seed, None if batch is None else _count(batch, "batch"))
    wanted, count = _cells(n, reps, factors or {}), workers.worker_count(jobs)
    with _remembered(experiment, store) as (stored, keep):
        done = {key: stored.get(key, {}) for key in wanted}
        calls = {key: _missing(done[key], wanted[key], experiment.width, retry) for key in wanted}
        total, finished = sum(map(len, calls.values())) * experiment.width, 0
        seconds: dict[str, float] = {}
        results = workers.results(
            experiment.run, _chunks(calls, seconds, count), jobs, ordered=False
        )
        for key, outcomes, seconds[key] in results if total else ():
            keep(key, outcomes)
            done[key] |= outcomes
            finished += len(outcomes)
            if progress:
                progress(finished, total)
    kept = {key: {index: done[key][index] for index in range(wanted[key])} for key in wanted}
    return Study.of(kept, experiment)


@contextmanager
def _remembered(
    experiment: Experiment, path: str | Path | None
) -> Iterator[tuple[dict[str, dict[int, Outcome]], Callable[[str, dict[int, Outcome]], None]]]:
    """What the store has of this experiment, and the function that adds to it."""
    if path is None:
        yield {}, lambda key, outcomes: None
        return
    identity = (experiment.trial, int(experiment.seed), experiment.batch)
    function = getattr(experiment.trial, "func", experiment.trial)
    name = str(getattr(function, "__qualname__", type(function).__name__))
    with stores.opened(path, create=True) as store:
        earlier = [row for row in store.experiments() if row[1:3] == (name, str(experiment.seed))]
        number = store.experiment(fingerprint(*identity), name, experiment.seed, experiment.batch)
        if earlier and number not in [row[0] for row in earlier]:
            warnings.warn(
                f"{name} or something it uses has changed, so it starts afresh; the old results "
                f"stay in {path} as experiment {earlier[-1][0]}",
                EditedTrial,
                stacklevel=4,
            )
        try:
            yield store.outcomes(number), partial(store.add, number)
        finally:
            # A trial that counts its calls or fills a cache changes itself, and is no edit.
            store.alias(fingerprint(*identity), number)


def _missing(done: Mapping[int, Outcome], reps: int, width: int, retry: bool) -> list[int]:
    """The calls that give the replicates still wanted."""
    wanted = (i for i in range(reps) if i not in done or (retry and done[i].failure))
    return sorted({index // width for index in wanted})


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
    if (
        sum(_count(count, "reps") for count in counts) * math.prod(map(len, levels))
        > MAX_REPLICATES
    ):
        raise InputError(f"a sweep holds at most {MAX_REPLICATES:,} replicates")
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
    if not isinstance(value, int | float | np.number) or not value >= 1 or float(value) % 1 != 0:
        raise InputError(f"{name} must be a whole number, 1 or more, not {value}")
    return int(value)
