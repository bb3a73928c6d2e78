"""What an experiment is given: the profile, seeded randomness and workers."""

import warnings
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, TypeVar

import numpy as np

from asymptotics.studies import seeds, workers
from asymptotics.studies.study import Study
from asymptotics.studies.sweeps import EditedTrial, Progress, sweep
from asymptotics.studies.trials import Trial

Profile = Literal["quick", "full"]
T = TypeVar("T")


@dataclass(frozen=True)
class Run:
    """Every random stream derives from the seed and a name, never from what ran before."""

    seed: int = 0
    profile: Profile = "quick"
    jobs: workers.Jobs = 1
    progress: Progress | None = None
    store: Path | None = None
    settings: Any = None  # the claim's, with the user's changes
    _shared: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    def pick(self, *, quick: T, full: T) -> T:
        return quick if self.profile == "quick" else full

    def rng(self, name: str) -> np.random.Generator:
        """A fresh generator; the same name gives the same stream."""
        return seeds.generator(seeds.derive(self.seed, name))

    def sweep(
        self, name: str, trial: Trial, n: Iterable[int], reps: int | Iterable[int], **options: Any
    ) -> Study:
        """`asymptotics.sweep` on this run's workers, with a seed derived from `name`."""
        seed = seeds.derive(self.seed, name)
        options = {"jobs": self.jobs, "progress": self.progress, "store": self.store, **options}
        with warnings.catch_warnings():  # a claim and its control share a trial, in two versions
            warnings.simplefilter("ignore", EditedTrial)
            return sweep(trial, n, reps, seed=seed, **options)

    def map(self, function: Callable[[Any], T], items: Iterable[Any]) -> list[T]:
        """[function(item) for item in items], on this run's workers."""
        tasks, done = list(items), []
        for result in workers.results(function, tasks, self.jobs):
            done.append(result)
            if self.progress:
                self.progress(len(done), len(tasks))
        return done

    def shared(self, function: Callable[..., T], *args: Hashable) -> T:
        """function(run, *args), computed once for all the claims and controls that ask.

        Their settings may differ, so a function that needs them must take them among `args`.
        """
        if (function, args) not in self._shared:
            self._shared[function, args] = function(replace(self, settings=_Withheld()), *args)
        return self._shared[function, args]


class _Withheld:
    def __getattr__(self, name: str) -> Any:
        raise AttributeError(
            "a shared function must be given the settings: run.shared(function, run.settings)"
        )
