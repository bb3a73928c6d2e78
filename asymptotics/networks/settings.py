"""A network from the JSON of a claim's setting."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any


def built(build: Callable[..., Any], value: Any, like: Any) -> Any:
    """`build(value)`, where a dict holds keyword arguments. A refusal shows the network `like`."""
    with suppress(IndexError, TypeError):
        network = build(**value) if isinstance(value, dict) else build(value)
        if network.inputs:
            return network
    raise ValueError(f"it must be like {like.as_setting()}")
