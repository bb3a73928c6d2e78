"""Run the code of claims in a worker process, so that one which kills it stops no other.

One worker serves claim after claim and keeps what they share. After a death another takes over,
and computes again whatever it needs.
"""

import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, Self

from asymptotics.claims import settings
from asymptotics.claims.claim import Claim
from asymptotics.claims.run import Run
from asymptotics.reporting.document import Code, literal
from asymptotics.studies import serving, workers
from asymptotics.studies.pool import Pool, Way
from asymptotics.studies.sweeps import Progress
from asymptotics.threads import one_thread
from asymptotics.verdicts.evidence import Evidence
from asymptotics.verdicts.verdict import Verdict

Part = Literal["design", "experiment", "control"]


class Attempts:
    def __init__(self, claims: Sequence[Claim], run: Run) -> None:
        ways: list[Way] | None = None
        if not isinstance(run.jobs, int):  # the worker connects for itself, which a fork cannot
            ways = (
                ["here"] if run.jobs.scheduler.address.startswith("inproc") else ["spawn", "here"]
            )
        self.work = _Work(claims, run)
        self.pool = Pool(self.work, 1, ways)

    def make(self, number: int, progress: Progress, part: Part) -> Any:
        """Evidence, or for a design its broken hypotheses and its prose. A crash is Evidence."""
        self.work.progress, result = progress, None
        for _, kind, value in self.pool.run([(number, part)]):
            if kind == "lost":
                result = Evidence(Verdict.ERROR, f"The check crashed ({literal(str(value))}).")
            elif isinstance(value, _Advance):
                progress(*value)
            elif kind == "item":
                result = value
        return result

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        self.pool.__exit__()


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
        claim, part = self.claims[task[0]], task[1]
        try:
            result = _design(claim) if part == "design" else self._evidence(claim, part)
        except (Exception, SystemExit) as error:
            result = _crash(error)
        yield result

    def _evidence(self, claim: Claim, part: Part) -> Evidence:
        experiment: Callable[[Run], Any] = (
            claim.control if part == "control" else claim
        ).experiment
        with one_thread():
            evidence = experiment(
                replace(self.run, progress=self.progress, settings=claim.settings)
            )
            evidence = evidence.evidence() if hasattr(evidence, "evidence") else evidence
        if not isinstance(evidence, Evidence):
            raise TypeError(f"an experiment must return Evidence, not {type(evidence).__name__}")
        return evidence


def _design(claim: Claim) -> tuple[Sequence[str], Any]:
    design = claim.design(claim.settings) if callable(claim.design) else claim.design
    return settings.broken_hypotheses(claim.settings), design if isinstance(design, str) else [
        *design
    ]


def _crash(error: BaseException) -> Evidence:
    cause = f"{type(error).__name__}: {error}".splitlines()[0]
    details = [Code("".join(traceback.format_exception(error)))]
    return Evidence(Verdict.ERROR, f"The check crashed ({literal(cause)}).", details=details)
