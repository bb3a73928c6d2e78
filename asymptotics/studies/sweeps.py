"""Run a trial over sample sizes, factors and replicates."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, nullcontext
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from asymptotics.errors import InputError, whole
from asymptotics.studies import workers
from asymptotics.studies.faults import Opening, check_randomness
from asymptotics.studies.inputs import forget_edited_imports
from asymptotics.studies.replicates import Chunk, Runner
from asymptotics.studies.reuse import EditedTrial as EditedTrial
from asymptotics.studies.reuse import recorded
from asymptotics.studies.study import Study
from asymptotics.studies.trials import RESERVED, Experiment, Outcome, Trial, cell_key

CHUNK_SECONDS = 0.2  # work sent to a worker at once, and so the most that a kill can lose
MAX_REPLICATES = 20_000_000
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
    store: str | Path | None = None,
    retry: bool = False,
    timeout: float | None = None,
    isolate: bool = True,
    progress: Progress | None = None,
) -> Study:
    """Monte Carlo replicates of `trial(n, rng, **levels)` at each n and each level of `factors`.

    Parameters
    ----------
    trial
        Returns a number or a dict of numbers. `rng` derives from (seed, cell, replicate) alone.
    n, reps
        The sample sizes, and the number of replicates: one count, or one for each n.
    seed, jobs
        The seed, and a number of processes or a Dask client, on which no result depends.
    factors
        The levels of further arguments of the trial, by name.
    batch
        For a vectorised `trial(n, rng, size, **levels)`, the replicates that one call returns.
    store, retry
        A file that keeps results, so that only missing ones are run, and with `retry` failed ones.
    timeout, isolate
        A call that crashes its worker or lasts over `timeout` seconds is one failure. With
        `isolate=False` the trial runs in this process.
    progress
        Called with the numbers of replicates done and to be done in all.

    Examples
    --------
    >>> asy.sweep(lambda n, rng: rng.normal(size=n).mean(), n=[10, 100], reps=50)
    <Study: 100 replicates in 2 cells, of which 0 failed.>
    """
    seed, batch = whole("the seed", seed, 0), None if batch is None else whole("batch", batch, 1)
    if not callable(trial):
        raise InputError(f"the trial must be a function of (n, rng), not {type(trial).__name__}")
    if timeout is not None and not (isinstance(timeout, Real) and timeout > 0):
        raise InputError(f"the timeout must be a positive number of seconds, not {timeout!r}")
    forget_edited_imports()
    experiment = Experiment(trial, seed, batch)
    wanted, width = _cells(n, reps, factors or {}), experiment.width
    with (
        Runner(experiment, jobs, timeout, isolate=isolate, watch=store is not None) as runner,
        nullcontext() if store is None else recorded(runner, store, wanted) as record,
    ):
        done = {key: record.outcomes.get(key, {}) if record else {} for key in wanted}
        retry = retry or bool(record and record.mended)
        calls = {key: _missing(done[key], wanted[key], width, retry) for key in wanted}
        total, finished = sum(map(len, calls.values())) * width, 0
        opening, seconds = Opening({} if any(done.values()) else calls), dict[str, float]()
        with closing(runner.pieces(_chunks(opening, calls, seconds, runner.count))) as pieces:
            for piece in opening.checked(pieces, width) if total else ():
                if record:
                    record.add(piece)
                seconds[piece.key] = piece.seconds
                done[piece.key] |= piece.outcomes
                finished += len(piece.outcomes)
                if progress:
                    progress(finished, total)
        kept = {key: {index: done[key][index] for index in range(wanted[key])} for key in wanted}
        check_randomness(runner, kept)
    return Study.of(kept, experiment, frozenset(runner.generators))


def _missing(done: Mapping[int, Outcome], reps: int, width: int, retry: bool) -> list[int]:
    """The calls that give the replicates still wanted."""
    wanted = (i for i in range(reps) if i not in done or (retry and done[i].failure))
    return sorted({index // width for index in wanted})


def _chunks(
    opening: Opening, calls: Mapping[str, list[int]], seconds: Mapping[str, float], workers: int
) -> Iterator[Chunk]:
    """Cut the calls into chunks, sized by the `seconds` a call took so far in each cell.

    After the opening, large n goes first and chunks shrink, so that workers finish together.
    """
    yield from opening.chunks()
    calls = {key: [c for c in calls[key] if (key, c) not in opening.sent] for key in calls}
    left, pace = sum(map(len, calls.values())), CHUNK_SECONDS
    for key in reversed(list(calls)):
        start = 0
        while start < len(calls[key]):
            pace = seconds.get(key, pace)
            size = min(int(CHUNK_SECONDS / max(pace, 1e-6)), 3 * start, left // (2 * workers))
            chunk = calls[key][start : start + max(size, 1)]
            yield Chunk(key, chunk)
            start, left = start + len(chunk), left - len(chunk)


def _cells(
    n: Iterable[int], reps: int | Iterable[int], factors: Mapping[str, Iterable[Any]]
) -> dict[str, int]:
    """The replicates wanted in each cell, by increasing n."""
    sizes = [whole("n", size, 1) for size in (n if isinstance(n, Iterable) else [n])]
    given = reps if isinstance(reps, Iterable) else [reps] * len(sizes)
    counts = [whole("reps", count, 1) for count in given]
    if not sizes or len(counts) != len(sizes):
        raise InputError("give at least one n, and reps as one count or one for each n")
    levels = [_levels(name, values) for name, values in factors.items()]
    if sum(counts) * math.prod(map(len, levels)) > MAX_REPLICATES:
        raise InputError(f"a sweep holds at most {MAX_REPLICATES:,} replicates")
    return {
        cell_key({"n": size, **dict(zip(factors, cell, strict=True))}): count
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
