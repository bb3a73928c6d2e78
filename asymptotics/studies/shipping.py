"""Send work to a fresh interpreter, and make sure that it means the same there."""

import importlib
import io
import pickle
import re
import sys
import warnings
from functools import reduce
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from asymptotics.studies import inputs
from asymptotics.studies.fingerprints import Reach, fingerprint, nested
from asymptotics.studies.generators import global_generators


class CannotTravel(Exception):
    """The message completes "the work stays in this process, as ..."."""


def packed(work: Any, *, checked: bool = True) -> bytes:
    """Functions of a script or notebook travel whole. Those of a module are imported again, so
    their digests go along to be `checked`: the file may have been edited, or the module patched."""
    reach = Reach(work)
    functions = [f for f in reach.instances(FunctionType) if reach.is_users(f.__code__.co_filename)]
    named = [(f, _named_in_text(f)) for f in functions if not _importable(f.__module__)]
    definitions = {(d.__module__, d.__qualname__) for d in (*functions, *reach.instances(type))}
    imported = [
        f"{module}:{name}"
        for module, name in (definitions | reach.attributes if checked else ())
        if _importable(module) and inputs.is_users(sys.modules[module]) and "<" not in name
    ]
    try:
        digests = {name: attribute_digest(name) for name in imported}
        _Pickler(buffer := io.BytesIO()).dump((work, named, digests, _settings()))
        return buffer.getvalue()
    except Exception as error:
        raise CannotTravel(f"it cannot be pickled ({error})") from error


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """A global generator, such as scipy's laws hold, stays the global one and is not copied."""
        for name, generator in global_generators().items():
            if value is generator:
                return _global_generator, (name,)
        return super().reducer_override(value)


def _global_generator(name: str) -> Any:
    return global_generators()[name]


def unpacked(packed: bytes) -> Any:
    try:
        work, named, digests, settings = pickle.loads(packed)
        differing = [name for name, digest in digests.items() if attribute_digest(name) != digest]
    except Exception as error:
        raise CannotTravel(f"it cannot be loaded there ({error!r})") from error
    if differing:
        raise CannotTravel(f"{differing[0].replace(':', '.')} is not what its file would make it")
    for function, names in named:
        function.__globals__.update(names)
    _apply(*settings)
    return work


def attribute_digest(name: str) -> str:
    """The fingerprint of "module:attribute", or "" if there is none."""
    module, _, path = name.partition(":")
    try:
        with inputs.importing_for_trial():
            value = reduce(getattr, path.split("."), importlib.import_module(module))
    except Exception:
        return ""
    return fingerprint(value)


def _importable(module: str | None) -> bool:
    return module != "__main__" and module in sys.modules


def _named_in_text(function: FunctionType) -> dict[str, Any]:
    """The globals that pickling would miss, such as np in the formula "y ~ np.log(x)"."""
    codes = list(nested(function.__code__))
    texts = [c for code in codes for c in code.co_consts if isinstance(c, str)]
    texts += [
        v for code in codes for n in code.co_names if type(v := function.__globals__.get(n)) is str
    ]
    words = set(re.findall(r"\w+", " ".join(text for text in texts if text != function.__doc__)))
    by_name = any({"globals", "eval"}.intersection(code.co_names) for code in codes)
    return {
        name: value
        for name, value in list(function.__globals__.items())
        if (name in words or (by_name and name[0] != "_"))
        and isinstance(value, ModuleType | FunctionType | np.ufunc | int | float)
    }


def _settings() -> tuple[Any, ...]:
    """The process-wide settings that most often change a result."""
    torch, mpmath = sys.modules.get("torch"), sys.modules.get("mpmath")
    dtype = str(torch.get_default_dtype()).removeprefix("torch.") if torch else "float32"
    filters = [entry for entry in warnings.filters if entry[2].__module__ == "builtins"]
    return np.geterr(), filters, dtype, mpmath.mp.prec if mpmath else 53


def _apply(errors: Any, filters: list[Any], dtype: str, precision: int) -> None:
    np.seterr(**errors)
    warnings.resetwarnings()
    warnings.filters.extend(filters)  # type: ignore[attr-defined]
    if dtype != "float32" or "torch" in sys.modules:
        torch = importlib.import_module("torch")
        torch.set_default_dtype(getattr(torch, dtype))
    if precision != 53 or "mpmath" in sys.modules:
        importlib.import_module("mpmath").mp.prec = precision
