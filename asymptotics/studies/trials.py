"""Run replicates of a user's trial, recording every failure."""

import json
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from asymptotics.studies import seeds

Trial = Callable[..., Any]
RESERVED = ("n", "replicate", "failure")
VALUE = "value"  # the column of a trial that returns a bare number


class Outcome(NamedTuple):
    """What one replicate returned, and why it failed if it did."""

    values: dict[str, float]
    failure: str | None = None


def cell_key(cell: Mapping[str, Any]) -> str:
    """The name of a cell, which is its n and the level of each further factor."""
    return json.dumps(cell, sort_keys=True)


@dataclass(frozen=True)
class Experiment:
    """A trial with its seed. A vectorised trial gives `batch` replicates a call."""

    trial: Trial
    seed: int
    batch: int | None = None

    @property
    def width(self) -> int:
        return self.batch or 1

    def caller(self, key: str) -> Callable[[int], Any]:
        """The function that makes call number i of the trial in the cell named `key`."""
        factors, seed = json.loads(key), seeds.derive(self.seed, key)
        n, size = factors.pop("n"), [self.batch] if self.batch else []
        return lambda index: self.trial(n, seeds.generator(seed, index), *size, **factors)

    def run(self, task: tuple[str, Sequence[int]]) -> tuple[str, dict[int, Outcome], float]:
        """Make the given calls in one cell: its key, outcomes by replicate, and seconds a call."""
        key, calls = task
        call, taken = self.caller(key), {*RESERVED, *json.loads(key)}
        outcomes: dict[int, Outcome] = {}
        start = time.perf_counter()
        for index in calls:
            try:
                block = self._outcomes(call(index), taken)
            except Exception:
                block = [Outcome({}, traceback.format_exc())] * self.width
            outcomes.update(enumerate(block, start=index * self.width))
        return key, outcomes, (time.perf_counter() - start) / len(calls)

    def _outcomes(self, returned: Any, taken: set[str]) -> list[Outcome]:
        named = returned if isinstance(returned, Mapping) else {VALUE: returned}
        if not named or not taken.isdisjoint(named):
            raise ValueError(f"a trial must return numbers under names other than {sorted(taken)}")
        if self.batch is None:
            return [_checked({str(name): float(value) for name, value in named.items()})]
        columns = [np.asarray(value, dtype=float) for value in named.values()]
        if any(column.shape != (self.batch,) for column in columns):
            raise ValueError(f"a vectorised trial must return arrays of shape ({self.batch},)")
        names = [str(name) for name in named]
        rows = np.column_stack(columns).tolist()
        return [_checked(dict(zip(names, row, strict=True))) for row in rows]


def _checked(values: dict[str, float]) -> Outcome:
    missing = [name for name, value in values.items() if value != value]
    return Outcome(values, f"the trial returned NaN for {', '.join(missing)}" if missing else None)
