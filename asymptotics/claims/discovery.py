"""Find claims: in the packages named by the `asymptotics.papers` entry points."""

import difflib
import importlib
import pkgutil
import re
from collections.abc import Iterable, Iterator
from importlib.metadata import entry_points

from asymptotics.claims.claim import Claim, Control
from asymptotics.claims.run import Run
from asymptotics.errors import InputError
from asymptotics.inference.evidence import Evidence


def find_claims(*names: str | Claim) -> list[Claim]:
    """The claims with these ids, or of these papers; with no name, all that are installed.

    An id may leave out its paper where that is unambiguous.
    """
    needed = not names or any(isinstance(name, str) for name in names)
    installed = list(_installed()) if needed else []
    chosen = [claim for name in names for claim in _named(name, installed)] if names else installed
    by_id = {claim.id: claim for claim in chosen}
    for claim in chosen:
        if by_id[claim.id] is not claim:
            raise InputError(f"two claims have the id {claim.id!r}")
    return list(by_id.values())


def _named(name: str | Claim, installed: list[Claim]) -> list[Claim]:
    if isinstance(name, Claim):
        return [name]
    wanted = name.lower().strip("/")
    found = [claim for claim in installed if wanted in (claim.id, claim.id.partition("/")[0])]
    short = [claim for claim in installed if wanted == claim.id.partition("/")[2]]
    if not found and len(short) > 1:
        raise InputError(f"{name!r} could be {' or '.join(claim.id for claim in short)}")
    if not found and not short:
        ids = [claim.id for claim in installed]
        close = difflib.get_close_matches(wanted, ids, n=1, cutoff=0.4)
        hint = f"did you mean {close[0]}?" if close else "see `asymptotics verify --list`"
        raise InputError(f"there is no claim or paper called {name!r}: {hint}")
    return found or short


def _installed() -> Iterator[Claim]:
    for paper in sorted(entry_points(group="asymptotics.papers"), key=lambda entry: entry.name):
        package = paper.load()
        claims = {
            id(claim): claim
            for module in pkgutil.iter_modules(package.__path__)
            for claim in _in_module(paper.name, package.__name__, module.name)
        }
        yield from sorted(claims.values(), key=_reading_order)


def _in_module(paper: str, package: str, name: str) -> Iterable[Claim]:
    try:
        module = importlib.import_module(f"{package}.{name}")
    except Exception as error:
        return [_unloadable(f"{paper}/{name.replace('_', '-')}", error)]
    return [value for value in vars(module).values() if isinstance(value, Claim)]


def _unloadable(id: str, error: Exception) -> Claim:
    """A claim that reports why its file could not be imported, so that the others still run."""

    def fail(run: Run) -> Evidence:
        raise error

    return Claim(id=id, title=id, statement=(), experiment=fail, control=Control((), fail))


def _reading_order(claim: Claim) -> tuple[bool, list[int], str]:
    """By the number in the title, as in the paper; unnumbered claims come last."""
    numbers = [int(number) for number in re.findall(r"\d+", claim.title)]
    return not numbers, numbers, claim.id
