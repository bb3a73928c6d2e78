"""Change a claim's settings: a frozen dataclass of its true model, sizes, laws and schedules.

A value of any other kind, such as a network, reads and writes itself: `from_setting(decoded JSON)`
gives another like it, and `as_setting()` its text.
"""

import dataclasses
import json
import re
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np

from asymptotics.convergence.laws import as_law, law_name
from asymptotics.errors import InputError
from asymptotics.formulas.parser import parse
from asymptotics.reporting.document import Described

LAW = re.compile(r"\s*(?:scipy\.)?(?:stats\.)?(\w+)\s*(?:\((.*)\))?\s*")


def names(settings: Any) -> list[str]:
    return [field.name for field in dataclasses.fields(settings)] if settings else []


def changed(
    all_settings: Sequence[Any], changes: Mapping[str, Any], owners: Sequence[str] = ()
) -> list[Any]:
    """Each with the changes that name its fields. A refusal names the settings' owner.

    All get the very same object for a change, so that equal settings stay equal.
    """
    known = dict.fromkeys(name for settings in all_settings for name in names(settings))
    if unknown := changes.keys() - known.keys():
        offered = ", ".join(known) or "none"
        raise InputError(f"there is no setting {min(unknown)!r}: the settings are {offered}")
    read: dict[tuple[str, type], Any] = {}
    results = []
    for settings, owner in zip_longest(all_settings, owners):
        new = {}
        for name in changes.keys() & names(settings):
            value = read_like(getattr(settings, name), changes[name], name)
            new[name] = read.setdefault((name, type(value)), value)
        try:
            results.append(dataclasses.replace(settings, **new) if new else settings)
        except (ValueError, TypeError) as error:
            raise InputError(f"for {owner}, {error}" if owner else str(error)) from error
    return results


def broken_hypotheses(settings: Any) -> list[str]:
    """What the settings' own `broken()` method finds, if they have one."""
    return list(settings.broken()) if hasattr(settings, "broken") else []


def read_like(default: Any, value: Any, name: str) -> Any:
    """Numbers, formulas in n, scipy laws such as t(3), and JSON for anything else."""
    is_formula = hasattr(default, "free_symbols")
    if is_formula and not hasattr(value, "free_symbols"):
        value = str(value)
    if isinstance(value, list | dict) and hasattr(default, "from_setting"):
        value = json.dumps(value, default=np.ndarray.tolist)
    if not isinstance(value, str) or isinstance(default, str):
        return value
    try:
        if is_formula:
            return _sequence(value)
        if hasattr(default, "rvs"):
            return _law(value)
        if isinstance(default, float):
            return float(_number(value))
        if isinstance(default, int) and not isinstance(default, bool):
            if (number := _number(value)) % 1:
                raise ValueError("it must be a whole number")
            return int(number)
        if default and isinstance(default, tuple) and {*map(type, default)} <= {int, float}:
            return _numbers(value)
        return _structure(default, json.loads(value.lower() if type(default) is bool else value))
    except json.JSONDecodeError as error:
        like = text(default)[:200]
        raise InputError(f"cannot set {name} to {value[:60]!r}: it must be like {like}") from error
    except (ValueError, TypeError, IndexError, RecursionError) as error:
        raise InputError(f"cannot set {name} to {value[:60]!r}: {error}") from error


def text(value: Any) -> str:
    """A value as `read_like` would read it."""
    if hasattr(value, "dist"):
        return law_name(value, support=False)
    if hasattr(value, "as_setting"):
        return value.as_setting()
    if isinstance(value, bool | tuple | list | dict):
        return json.dumps(value, default=str)
    return repr(value) if isinstance(value, Described) else str(value)


def formula_latex(formula: Any) -> str:
    """A sympy formula, such as a schedule in n, as LaTeX that fits in a line of text."""
    return parse(str(formula)).latex()


def _number(text: str) -> float:
    """A whole number is an int, as the n of binom(n, p) must be."""
    term = parse(text)
    if term.variables:
        raise ValueError("it must be a number")
    value = float(term.evaluate({}))
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def _numbers(text: str) -> tuple[float, ...]:
    """1,2,10 with or without brackets."""
    listed = text.strip()
    if listed[:1] + listed[-1:] in ("[]", "()"):
        listed = listed[1:-1]
    parts = [part.strip() for part in listed.split(",") if part.strip()]
    if any(re.fullmatch("0[0-9]+", part) for part in parts):
        raise ValueError("commas separate the numbers, so write 1,000 as 1000")
    return tuple(map(_number, parts))


def _sequence(text: str) -> Any:
    from asymptotics.formulas.symbols import n

    term = parse(text, fractional_powers=True)
    if term.variables - {"n"}:
        raise ValueError("it must be a formula in n")
    return term.to_sympy({"n": n})


def _law(text: str) -> Any:
    from scipy import stats

    call = LAW.fullmatch(text)
    family = call and getattr(stats, call[1].replace("normal", "norm"), None)
    if not call or not isinstance(family, stats.rv_continuous | stats.rv_discrete):
        raise ValueError("it must be a scipy law, such as t(3) or uniform(-1, 2)")
    parts = [part.rpartition("=") for part in (call[2] or "").split(",") if part.strip()]
    law = family(
        *(_number(value) for key, _, value in parts if not key),
        **{key.strip(): _number(value) for key, _, value in parts if key},
    )
    as_law(law)
    return law


def _structure(default: Any, value: Any) -> Any:
    if hasattr(default, "from_setting"):
        return default.from_setting(value)
    if isinstance(default, tuple) and isinstance(value, list):
        return tuple(value)
    if not isinstance(value, type(default)):
        raise ValueError(f"it must be like {default!r}")
    return value
