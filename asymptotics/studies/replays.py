"""Run a few finished replicates again, to learn whether the trial still gives the same numbers."""

import functools
import itertools
import json
import math
import statistics
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from asymptotics.studies.inputs import Input
from asymptotics.studies.replicates import CRASHED, TIMED_OUT, Chunk, Runner
from asymptotics.studies.trials import Outcome, Outcomes, Unusable, failure_kind, place

Call = tuple[str, int]
ROUND_OFF = 1e-9  # relative: above what another BLAS changes, far below any Monte Carlo error
SECONDS = 2.0  # after which only the essential calls are replayed
AFFORDABLE = 10  # a cell with this many calls can always spare one for a replay
SHARE = 0.05  # of a cell's calls, that may be replayed for their extreme values
FAILURE = "failure"  # stands among the columns for whether the replicate failed


class Replay:
    """Compares the trial, as it runs now, with finished outcomes."""

    def __init__(self, runner: Runner, done: Outcomes) -> None:
        self.runner, self.done, self.width = runner, done, runner.experiment.width
        self.inputs: set[Input] = set()
        self.mended = False  # whether a replicate that failed now works
        self._scale = functools.cache(self._median_size)

    def difference(self, at_least: int = 0, **options: Any) -> str | None:
        """Where a number has changed, if one has. `options` are those of a Chunk.

        A column that differs between two runs made now, such as a running time, is no evidence.
        """
        try:
            first = self._run(self._chosen(at_least), **options)
        except Unusable:
            return "what it returns"
        changed = {call: self._differing(call, first[call], self.done[call[0]]) for call in first}
        unstable: set[str] = set()
        for delayed in (False, True):
            suspects = [call for call in changed if changed[call] - unstable]
            if suspects:
                self.runner.rest()
                covered = {name: call for call in suspects for name in changed[call] - unstable}
                calls = sorted(set(covered.values()))
                again = self._run(iter(calls), delayed=delayed, **options)
                for call in again:
                    differing = self._differing(call, again[call], first[call])
                    unstable |= {FAILURE} if FAILURE in differing else differing
        for (key, number), columns in changed.items():
            if columns - unstable:
                return f"its {min(columns - unstable)} at {place(key, number * self.width)}"
        return None

    def _run(self, calls: Iterator[Call], **options: Any) -> dict[Call, dict[int, Outcome]]:
        found, limit = {}, self.runner.timeout
        self.runner.timeout = None if options.get("delayed") else limit  # it has ended before
        try:
            for piece in self.runner.pieces(Chunk(key, [call], **options) for key, call in calls):
                self.inputs.update(piece.inputs)
                if not (next(iter(piece.outcomes.values())).failure or "").startswith(TIMED_OUT):
                    found[piece.key, min(piece.outcomes) // self.width] = piece.outcomes
        finally:
            self.runner.timeout = limit
        return found

    def _chosen(self, at_least: int) -> Iterator[Call]:
        """A call in each cell, by increasing n; a failure of each kind; then extreme values."""
        good = {
            key: [index for index, outcome in self.done[key].items() if not outcome.failure]
            for key in sorted(self.done, key=lambda key: json.loads(key)["n"])
        }
        good = {key: indices for key, indices in good.items() if indices}
        deadline = math.inf
        for number, (key, indices) in enumerate(good.items()):
            if len(indices) >= AFFORDABLE * self.width or time.monotonic() < deadline:
                yield key, min(indices) // self.width
            deadline = time.monotonic() + SECONDS if number == 0 else deadline
        yield from {
            (key, failure_kind(failure)): (key, index // self.width)
            for key, cell in self.done.items()
            for index, (_, failure) in cell.items()
            if failure and not failure.startswith((CRASHED, TIMED_OUT))
        }.values()
        for key, indices in good.items():
            if time.monotonic() > deadline:
                return
            most = max(int(SHARE * len(indices) / self.width), at_least)
            for call in self._extremes(key, indices, at_least)[:most]:
                if time.monotonic() < deadline:
                    yield key, call

    def _extremes(self, key: str, indices: Sequence[int], more: int) -> list[int]:
        rows, chosen = [self.done[key][index].values for index in indices], []
        for name in dict.fromkeys(itertools.chain.from_iterable(rows)):
            column = np.array([row.get(name, np.nan) for row in rows])
            chosen += [indices[int(pick(column))] for pick in (np.nanargmax, np.nanargmin)]
        calls = dict.fromkeys(index // self.width for index in (*chosen, *indices[:more]))
        calls.pop(min(indices) // self.width, None)
        return list(calls)

    def _differing(
        self, call: Call, now: Mapping[int, Outcome], then: Mapping[int, Outcome]
    ) -> set[str]:
        columns = set()
        for index in now.keys() & then.keys():
            new, old = now[index], then[index]
            if old.failure and then is self.done[call[0]]:
                self.mended |= not new.failure
                continue
            if bool(new.failure) != bool(old.failure):
                columns.add(FAILURE)
                continue
            columns |= new.values.keys() ^ old.values.keys()
            for name in new.values.keys() & old.values.keys() if not new.failure else ():
                a, b, scale = new.values[name], old.values[name], self._scale(call[0], name)
                if not math.isclose(a, b, rel_tol=ROUND_OFF, abs_tol=ROUND_OFF * scale):
                    columns.add(name)
        return columns

    def _median_size(self, key: str, name: str) -> float:
        """A value that happens to lie near zero has the round-off of a typical one."""
        sizes = [abs(outcome.values.get(name, math.inf)) for outcome in self.done[key].values()]
        return statistics.median(list(filter(math.isfinite, sizes)) or [0])
