"""Run a user's own Python file of claims or demos."""

import sys
import traceback
from pathlib import Path
from types import ModuleType

from asymptotics.errors import InputError


def run_file(path: Path) -> ModuleType:
    """The module is left unimportable, so that its functions travel to workers by value."""
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    module = ModuleType(f"claims in {path.name}".replace(".", " "))
    module.__file__, sys.modules[module.__name__] = str(path.absolute()), module
    try:
        exec(compile(path.read_bytes(), module.__file__, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == module.__file__]
        raise InputError(f"{path}{''.join(lines[-1:])}: {type(error).__name__}: {error}") from error
    finally:
        del sys.modules[module.__name__]
    return module
