"""A digest of what a trial computes: its code, and the user's code and data that it refers to.

Comments, line numbers and file names do not count. Installed packages count by name alone, except
the trial's own and this one.
"""

import copyreg
import dis
import functools
import hashlib
import importlib.util
import os
import random
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from asymptotics.studies.inputs import INSTALLED, OURS, importing_for_trial

ATOMS = (type(None), bool, int, float, complex, str, bytes, type(...), range, np.generic)
BOOKKEEPING = ("__module__", "__doc__", "__dict__", "__weakref__", "__firstlineno__", "_abc_impl")
CLASS_CACHES = ("__slotnames__", "__annotat", "__dataclass_fields__", "__dataclass_params__")
# These hold the state of this process's workers, on which no result rests.
WORKER_STATE = tuple(
    os.path.join(OURS, "studies", name) for name in ("processes", "pool", "serving", "inputs")
)
# sympy adds these to a class, and its is_… attributes, in an order that differs in every process.
SYMPY_TABLES = ("default_assumptions", "_prop_handler", "_explicit_class_assumptions")
LINE_NUMBER = ("STORE_NAME", "__firstlineno__")
BUILT_ON_USE = ("__pydantic", "__signature__")


def fingerprint(trial: Any, *more: Any) -> str:
    """Stores keep this, so a change to how it is computed would make their sweeps start afresh."""
    return _Digest(trial).of((trial, *more)).hex()


class _Digest:
    def __init__(self, trial: Any) -> None:
        module = getattr(getattr(trial, "func", trial), "__module__", None) or ""
        package = module.partition(".")[0]
        homes = (_file(name).removesuffix("__init__.py") for name in (package, "asymptotics"))
        self.own = tuple(home for home in homes if os.path.isabs(home))
        self.open: set[int] = set()
        self.known: dict[int, tuple[Any, bytes]] = {}  # holds each value, so that ids stay unique
        self.opaque = False  # whether some object, such as an open file, keeps its state hidden
        self.attributes: set[tuple[str, str]] = set()  # looked up in a module of the user's

    def of(self, value: Any) -> bytes:
        if isinstance(value, ATOMS):
            return hashlib.blake2b(repr(value).encode(errors="replace"), digest_size=16).digest()
        if id(value) in self.open:
            return b"cycle"
        if id(value) not in self.known:
            self.open.add(id(value))
            digest = hashlib.blake2b(type(value).__name__.encode(), digest_size=16)
            for part in self.parts(value):
                digest.update(part if isinstance(part, memoryview) else self.of(part))
            self.open.remove(id(value))
            self.known[id(value)] = value, digest.digest()
        return self.known[id(value)][1]

    def parts(self, value: Any) -> Iterator[Any]:
        match value:
            case ModuleType():
                yield value.__name__
            case FunctionType() if self.is_users(value.__code__.co_filename):
                yield from self.function(value)
            case FunctionType():
                # A library's closure or decorator may hold the user's own values and code.
                local = "<locals>" in value.__code__.co_qualname
                yield value.__module__, value.__qualname__, _closure(value) if local else None
            case CodeType():
                yield from _instructions(value)
            case MethodType():
                yield value.__func__, value.__self__
            case type() if self.is_users(_file(value.__module__)):
                skipped = (*BOOKKEEPING, *CLASS_CACHES, *BUILT_ON_USE, *SYMPY_TABLES)
                names = [name for name in vars(value) if not name.startswith(skipped)]
                if SYMPY_TABLES[0] in vars(value):
                    names.sort()
                yield value.__bases__, {name: vars(value)[name] for name in names}
            case type():
                yield value.__module__, value.__qualname__
            case property():
                yield value.fget
            case functools.cached_property():
                yield value.func
            case staticmethod() | classmethod() | functools._lru_cache_wrapper():
                yield value.__wrapped__
            case _ if type(value).__module__.startswith("numba.") and hasattr(value, "py_func"):
                yield value.py_func, value.targetoptions  # the rest differs in every process
            case np.ndarray() if not value.dtype.hasobject:
                yield str(value.dtype), value.shape, getattr(value, "mask", None)
                yield np.ascontiguousarray(value).reshape(-1).view(np.uint8).data
            case np.random.RandomState() if value is np.random.mtrand._rand:
                yield "numpy's global generator, which scipy's laws hold but a trial must not use"
            case _ if isinstance(value, generator_types()):
                yield type(value)  # a sweep seeds it for each replicate, whatever its state
            case os._Environ():
                yield "the environment, of which only what the trial reads is an input"
            case set() | frozenset():
                yield from sorted(map(self.of, value))
            case Mapping():
                yield type(value)
                yield from (part for item in value.items() for part in item)
            case list() | tuple():
                yield type(value)
                yield from value
            case _:
                yield from self.state(value)

    def function(self, function: FunctionType) -> Iterator[Any]:
        yield function.__code__, function.__defaults__, function.__kwdefaults__, vars(function)
        codes = list(nested(function.__code__))
        steps = [
            s for code in codes for s in dis.get_instructions(code) if s.opname != "EXTENDED_ARG"
        ]
        loaded = sorted({step.argval for step in steps if step.opname == "LOAD_GLOBAL"})
        used = [function.__globals__[name] for name in loaded if name in function.__globals__]
        if "globals" in loaded:
            used += self.definitions(function.__globals__)
        used += _closure(function)
        yield from used
        imported = [
            self.imported("." * steps[k - 2].argval + step.argval, steps[k - 1].argval, function)
            for k, step in enumerate(steps)
            if step.opname == "IMPORT_NAME"
        ]
        modules = [value for value in (*used, *imported) if isinstance(value, ModuleType)]
        names = sorted({name for code in codes for name in code.co_names})
        for module in modules:  # grows as the user's submodules turn up
            if self.is_users(_file(module.__name__)):
                present = [name for name in names if name in dir(module)]
                self.attributes.update((module.__name__, name) for name in present)
                found = [getattr(module, name) for name in present]
                if {"getattr", "vars", "__dict__"}.intersection(names):
                    found += self.definitions(vars(module))
                modules += [v for v in found if isinstance(v, ModuleType) and v not in modules]
                yield from found

    def definitions(self, namespace: Mapping[str, Any]) -> list[Any]:
        """The functions and classes that a look-up by name could reach."""
        kinds = (FunctionType, type, functools.partial, np.ufunc)
        return [
            item for item in namespace.items() if isinstance(item[1], kinds) and item[0][0] != "_"
        ]

    def imported(self, name: str, wanted: Any, function: FunctionType) -> ModuleType | None:
        """What an import inside `function` would give, if that is the user's code."""
        with suppress(ImportError, ValueError):
            name = importlib.util.resolve_name(name, function.__globals__.get("__package__"))
            spec = importlib.util.find_spec(name.partition(".")[0])
            if (
                spec
                and spec.origin not in ("built-in", "frozen")
                and self.is_users(spec.origin or "")
            ):
                with importing_for_trial():
                    return __import__(name, fromlist=wanted or ())
        return None

    def state(self, value: Any) -> Iterator[Any]:
        yield type(value), value.__name__ if isinstance(value, np.ufunc) else None
        if _is_tensor(value):
            unknown_to_numpy = str(value.dtype) == "torch.bfloat16"
            yield value.detach().cpu().tolist() if unknown_to_numpy else value.numpy(force=True)
            return
        try:
            reducer = copyreg.dispatch_table.get(type(value))
            reduced = reducer(value) if reducer else value.__reduce_ex__(4)
        except Exception:
            self.opaque = True
            return
        if isinstance(reduced, str):
            yield reduced
        else:
            yield from (list(part) if isinstance(part, Iterator) else part for part in reduced)

    def is_users(self, file: str) -> bool:
        if file.startswith(WORKER_STATE):
            return False
        return file.startswith(self.own) or not file.startswith(INSTALLED)


class Reach(_Digest):
    """The objects that a trial refers to, found as for its fingerprint but without hashing."""

    def __init__(self, trial: Any) -> None:
        super().__init__(trial)
        self.objects: dict[int, Any] = {}
        self.texts: set[str] = set()
        self.mentioned: set[str] = set()  # strings and paths that code itself refers to
        waiting = [trial]
        while waiting:
            value = waiting.pop()
            if isinstance(value, ATOMS):
                self.texts.update([value] if isinstance(value, str) else ())
                continue
            if id(value) in self.objects:
                continue
            self.objects[id(value)] = value
            before = len(waiting)
            ours = isinstance(value, FunctionType) and value.__code__.co_filename.startswith(OURS)
            if ours:
                waiting += _closure(value)
            elif isinstance(value, CodeType):
                waiting += value.co_consts
            elif not isinstance(value, np.ndarray) and not _is_tensor(value):
                with suppress(Exception):  # an import that fails is for the trial to report
                    waiting += (p for p in self.parts(value) if not isinstance(p, float | int))
            if isinstance(value, FunctionType | CodeType):
                self.mentioned |= {str(p) for p in waiting[before:] if isinstance(p, str | Path)}

    def instances(self, *kinds: type) -> list[Any]:
        return [value for value in self.objects.values() if isinstance(value, kinds)]


def generator_types() -> tuple[type, ...]:
    torch = [sys.modules["torch"].Generator] if "torch" in sys.modules else []
    return np.random.Generator, np.random.RandomState, random.Random, *torch


def _is_tensor(value: Any) -> bool:
    torch = sys.modules.get("torch")
    return bool(torch) and isinstance(value, getattr(torch, "Tensor", ()))


def _file(module: str) -> str:
    """Where a module's code lies; a notebook's or a script's counts as the user's."""
    if module in sys.builtin_module_names:
        return "<frozen>"
    return getattr(sys.modules.get(module), "__file__", None) or ""


def _closure(function: FunctionType) -> list[Any]:
    contents = []
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # not assigned yet
            contents.append(cell.cell_contents)
    return contents


def nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


def _instructions(code: CodeType) -> Iterator[Any]:
    """The bytecode with its operands, which leaves out the docstring and the layout."""
    yield code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    steps = [s for s in dis.get_instructions(code) if s.opname not in ("NOP", "EXTENDED_ARG")]
    for step, following in zip(steps, [*steps[1:], None], strict=True):
        # From Python 3.13, the body of a class stores the number of its line.
        if not (following and (following.opname, following.argval) == LINE_NUMBER):
            yield step.opname
            yield code.co_consts[step.arg or 0] if step.opcode in dis.hasconst else step.argval
