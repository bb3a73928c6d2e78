"""Which groups a user's names mean, and what a paper's figure and table call them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from asymptotics.errors import InputError
from asymptotics.reporting import literal
from asymptotics.tables import columns
from asymptotics.tables.levels import folded

Levels = Mapping[str, Sequence[str]]  # each group's label, with the levels that it joins


def meanings(name: object, groups: Levels) -> list[str]:
    """The labels and levels that a name means: exactly, or else but for case and form.

    The level "k = 2" is also called 2.
    """
    known = dict.fromkeys(part for label, levels in groups.items() for part in (label, *levels))
    names = {part: (part, *part.split(" = ", 1)[1:]) for part in known}
    exact = [part for part in known if str(name) in names[part]]
    return exact or [part for part in known if folded(name) in map(folded, names[part])]


def resolved(names: Iterable[object], groups: Levels) -> dict[object, list[str]]:
    found = {name: meanings(name, groups) for name in names}
    if unknown := [name for name in found if not found[name]]:
        known = columns.listed(groups) or "there is one"
        raise InputError(f"no group is called {columns.listed(unknown)}: {known}")
    return found


@dataclass(frozen=True)
class Labels:
    """These are the user's choice, so `$…$` in them is mathematics. Names from data stay text."""

    x: str | None = None
    y: str | None = None
    names: Mapping[str, str] = field(default_factory=dict)  # by the group's label

    @classmethod
    def checked(
        cls, groups: Levels, x: str | None, y: str | None, names: Mapping[str, str]
    ) -> Self:
        """A name may stand for a whole group, or for one level of several."""
        meant = resolved(names, groups)
        given = {part: names[name] for name in names for part in meant[name]}
        for text in (x, y, *names.values()):
            if text and "$" in text:
                from asymptotics.reporting.drawing import check_label

                check_label(text)
        joined = {
            label: ", ".join(given.get(level, literal(level)) for level in levels)
            for label, levels in groups.items()
        }
        return cls(x, y, joined | {label: given[label] for label in groups if label in given})

    def of(self, group: str) -> str:
        return self.names.get(group, literal(group))
