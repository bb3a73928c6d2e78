"""Run the code of claims in a worker process, so that one which kills it stops no other.

One worker serves claim after claim and keeps what they share. After a death another takes over,
and computes again whatever it needs.
"""

import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from asymptotics.claims.claim import Claim, blocks, evidence_of
from asymptotics.claims.run import Run
from asymptotics.claims.settings import broken_hypotheses
from asymptotics.errors import InputError
from asymptotics.reporting.document import Code, literal
from asymptotics.studies import serving, workers
from asymptotics.studies.pool import Pool, Way
from asymptotics.studies.sweeps import Progress
from asymptotics.threads import one_thread
from asymptotics.verdicts.evidence import Evidence
from asymptotics.verdicts.verdict import Verdict

Part = Literal["design", "experiment", "control"]


@contextmanager
def attempts(claims: Sequence[Claim], run: Run) -> Iterator[Callable[[int, Progress, Part], Any]]:
    """Yield the function that runs one part of the claim with a given number."""
    ways: list[Way] | None = None
    if not isinstance(run.jobs, int):  # the worker connects for itself, which a fork cannot
        ways = ["here"] if run.jobs.scheduler.address.startswith("inproc") else ["spawn", "here"]
    work = _Work(claims, run)

    def attempt(number: int, progress: Progress, part: Part) -> Any:
        """Evidence, or for a design its broken hypotheses and its prose. A crash is Evidence."""
        work.progress, result = progress, None
        for _, kind, value in pool.run([(number, part)]):
            if kind == "lost":
                result = _crash(str(value))
            elif isinstance(value, _Advance):
                progress(*value)
            elif kind == "item":
                result = value
        return result

    with Pool(work, 1, ways) as pool:
        yield attempt


class _Advance(NamedTuple):
    done: int
    total: int


def _advance(done: int, total: int) -> None:
    if serving.held and isinstance(serving.held[0], _Work):  # and not on a worker's own workers
        serving.emit(_Advance(done, total))


@dataclass
class _Work:
    claims: Sequence[Claim]
    run: Run
    cluster: tuple[str, Any] | None = None  # its address and security
    progress: Progress | None = None
    own_control: tuple[str, Any] = ("", None)  # the last experiment's, with its claim's id

    def __reduce__(self) -> tuple[Any, ...]:
        if isinstance(client := self.run.jobs, int):
            return _Work, (self.claims, self.run)
        cluster = client.scheduler.address, client.security
        return _Work, (self.claims, replace(self.run, jobs=1), cluster)

    @contextmanager
    def on_worker(self) -> Iterator[None]:
        self.progress = _advance
        if self.cluster is None:
            yield
            return
        with workers.connected(self.cluster[0], 1, security=self.cluster[1]) as client:
            self.run = replace(self.run, jobs=client)
            yield

    def __call__(self, task: tuple[int, Part]) -> Iterator[Any]:
        try:
            result = self._part(self.claims[task[0]], task[1])
        except (Exception, SystemExit) as error:
            cause = f"{type(error).__name__}: {error}".splitlines()[0]
            result = _crash(cause, Code(traceback.format_exc()))
        yield result

    def _part(self, claim: Claim, part: Part) -> Any:
        if part == "design":
            design = claim.design(claim.settings) if callable(claim.design) else claim.design
            return broken_hypotheses(claim.settings), blocks(design)
        run = replace(self.run, progress=self.progress, settings=claim.settings)
        with one_thread():
            if part == "experiment":
                result = claim.experiment(run)
                self.own_control = claim.id, getattr(result, "control", None)
                return evidence_of(result)
            if claim.control:
                return evidence_of(claim.control.experiment(run))
        if self.own_control[0] != claim.id or not isinstance(self.own_control[1], Evidence):
            raise InputError("the claim needs a control, unless its experiment returns a probe")
        return self.own_control[1]


def _crash(cause: str, *details: Code) -> Evidence:
    return Evidence(Verdict.ERROR, f"The check crashed ({literal(cause)}).", details=details)
