"""Faults of a trial as a whole: it never works, or its randomness is not from `rng`."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import FunctionType

from asymptotics.errors import InputError
from asymptotics.studies.fingerprints import Reach, nested
from asymptotics.studies.inputs import OURS
from asymptotics.studies.replays import Replay
from asymptotics.studies.replicates import Chunk, Piece, Runner
from asymptotics.studies.serving import WorkerTraceback
from asymptotics.studies.trials import Outcomes, failure_cause, failure_kind

OPENING = 12  # calls. A trial that fails half the time is stopped once in 4,000 sweeps.
FEWEST = 5  # calls, below which a sweep is too small to be worth stopping
COMPARED = 8  # further calls in each cell, as a yes-or-no outcome may agree by chance
SEEDING = {"default_rng", "RandomState", "Random", "seed", "manual_seed"}


class OtherGenerator(UserWarning):
    """The trial draws from a generator other than the `rng` that it is given."""


class Opening:
    """The first calls of a new sweep, which visit every cell, as only some may be hopeless."""

    def __init__(self, calls: Mapping[str, Sequence[int]]) -> None:
        self.first = [
            (key, calls[key][k]) for k in range(OPENING) for key in calls if k < len(calls[key])
        ][: max(OPENING, len(calls))]
        self.open = len(self.first) >= FEWEST
        self.sent: set[tuple[str, int]] = set()

    def chunks(self) -> Iterator[Chunk]:
        for key, call in self.first:
            if self.open:
                self.sent.add((key, call))
                yield Chunk(key, [call])

    def checked(self, pieces: Iterable[Piece], width: int) -> Iterator[Piece]:
        """The pieces, held back until one of the first has worked or failed in another way."""
        held, causes, left = [], dict[str | None, str](), set(self.first)
        for piece in pieces:
            held.append(piece)
            if self.open and (call := (piece.key, min(piece.outcomes) // width)) in left:
                left.remove(call)
                causes |= {f and failure_kind(f): f or "" for _, f in piece.outcomes.values()}
                self.open = len(causes) == 1 and None not in causes
                if self.open and not left:
                    (failure,) = causes.values()
                    raise InputError(
                        f"the first {len(self.first) * width} replicates all failed: "
                        f"{failure_cause(failure)}"
                    ) from WorkerTraceback(f"\n{failure}")
            if not self.open:
                yield from held
                held.clear()


def check_randomness(runner: Runner, done: Outcomes) -> None:
    """Warn if another generator changes the results, or has a seed that makes them all equal."""
    if runner.generators and Replay(runner, done).difference(COMPARED, salt=1):
        warnings.warn(
            f"the trial draws from {' and '.join(sorted(runner.generators))}, not only from rng. "
            "The sweep seeded that anew for each replicate, or draws would have repeated; "
            "pass rng on instead, as in random_state=rng",
            OtherGenerator,
            stacklevel=3,
        )
    elif _constant(done) and _seeds_itself(runner):
        warnings.warn(
            "every replicate of a cell is the same, and the trial seeds a generator of its own: "
            "draw from rng instead",
            OtherGenerator,
            stacklevel=3,
        )


def _constant(done: Outcomes) -> bool:
    """Whole numbers, such as a coverage of 1 every time, may well all be equal."""
    return all(
        len(cell) > 1
        and any(value % 1 > 0 for value in cell[0].values.values())
        and all(outcome == cell[0] for outcome in cell.values())
        for cell in done.values()
    )


def _seeds_itself(runner: Runner) -> bool:
    reach = Reach(runner.experiment.trial)
    return any(
        SEEDING.intersection(code.co_names)
        for function in reach.instances(FunctionType)
        if reach.is_users(file := function.__code__.co_filename) and not file.startswith(OURS)
        for code in nested(function.__code__)
    )
