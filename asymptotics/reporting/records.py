"""Immutable records that convert their fields and round-trip through JSON."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, TypeVar, dataclass_transform

from frozendict import frozendict
from pydantic import AfterValidator, ConfigDict
from pydantic.dataclasses import dataclass

T = TypeVar("T")

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    Many = Sequence
    Numbers = ArrayLike
else:
    Many = Annotated[tuple[T, ...], "any iterable, kept as a tuple"]
    Numbers = tuple[float, ...]

Named = Annotated[Mapping[str, T], AfterValidator(lambda named: frozendict(named))]


@dataclass_transform(frozen_default=True)
def record(cls: type[T]) -> type[T]:
    """Make `cls` a frozen dataclass whose lists and arrays become tuples."""
    config = ConfigDict(
        ser_json_inf_nan="strings", extra="forbid", validate_default=True, defer_build=True
    )
    plain = cls.__repr__ is object.__repr__
    return dataclass(cls, frozen=True, repr=plain, config=config)  # type: ignore[return-value]
