"""The inputs behind a `functools.cache` that was filled before the sweep.

A forked worker inherits the values, and so never reads what they came from. Emptying the cache
could change results, so each entry is instead computed again in a worker of its own.
"""

import functools
import gc
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from asymptotics.studies import inputs, serving
from asymptotics.studies.fingerprints import Reach, fingerprint
from asymptotics.studies.processes import Worker, WorkerDied, can_fork


def hidden(reach: Reach) -> tuple[set[inputs.Input], list[str]]:
    """What the entries read, and the digests of those that reading it again does not give."""
    modules = filter(inputs.is_users, list(sys.modules.values()))
    helpers = [m for m in modules if {m.__name__, m.__name__.partition(".")[0]} & reach.texts]
    values = [*reach.objects.values(), *(v for m in helpers for v in vars(m).values())]
    caches = {v for v in values if type(v) is functools._lru_cache_wrapper and v.cache_info()[-1]}
    if not (caches and can_fork()):
        return set(), []
    outdated: list[str] = []
    with Worker.forked(_recomputed, caches) as worker, suppress(WorkerDied):
        outdated += worker.items()
    return worker.read, sorted(outdated) if worker.read else []


def _recomputed(caches: set[Any]) -> Iterator[str]:
    assert serving.reads
    serving.reads.watch()
    for cache in caches:
        for args, named in _calls(cache):
            held = fingerprint(cache(*args, **named))
            with suppress(Exception):
                if held == fingerprint(cache.__wrapped__(*args, **named)):
                    continue
            yield held
    serving.reads.settle()


def _calls(cache: Any) -> Iterator[tuple[Any, dict[str, Any]]]:
    """The arguments of each entry. A key holds positional ones, a marker, named ones and types."""
    *_, entries = (v for v in gc.get_referents(cache) if type(v) is dict and v is not vars(cache))
    for key in list(entries):
        parts = list(key) if isinstance(key, tuple) else [key]
        while cache.cache_parameters()["typed"] and parts and isinstance(parts[-1], type):
            parts.pop()
        marker = [*map(type, parts), object].index(object)
        yield parts[:marker], dict(zip(parts[marker + 1 :: 2], parts[marker + 2 :: 2], strict=True))
