"""The one error that means "the input is at fault"."""

import importlib
from types import ModuleType


class InputError(ValueError):
    """Bad input. The message is one line that names the cause; commands exit with status 2."""


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say which extra installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(f"this needs {module}: pip install 'nn-asymptotics[{extra}]'") from error
