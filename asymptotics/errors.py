"""The one error that means "the input is at fault", and the checks that raise it everywhere."""

import importlib
import math
from numbers import Real
from types import ModuleType
from typing import Any


class InputError(ValueError):
    """Bad input. The message is one line that names the cause; commands exit with status 2."""


def whole(name: str, value: Any, least: int, most: float = math.inf) -> int:
    """A whole number in this range, which may be written as 1e4."""
    number = isinstance(value, Real) and not isinstance(value, bool)
    if not (number and least <= value <= most and value % 1 == 0):
        span = f", {least:,} or more" if most == math.inf else f" from {least:,} to {most:,}"
        raise InputError(f"{name} must be a whole number{span}, not {value!r}")
    return int(value)


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say which extra installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(f"this needs {module}: pip install 'nn-asymptotics[{extra}]'") from error
