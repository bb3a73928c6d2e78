"""What tanh and ReLU networks share: their weights to and from JSON."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

import numpy as np

from asymptotics.reporting.document import Described


class Network(Described):
    def to_dict(self) -> dict[str, Any]:
        """The constructor's arguments, as lists and numbers."""
        return {name: np.asarray(part).tolist() for name, part in vars(self).items()}

    def as_setting(self) -> str:
        """The JSON that `from_setting` reads, once decoded."""
        raise NotImplementedError

    def _built(self, build: Callable[..., Any], value: Any) -> Self:
        with suppress(IndexError, TypeError):
            network = build(**value) if isinstance(value, dict) else build(value)
            if network.inputs:
                return network
        raise ValueError(f"it must be like {self.as_setting()}")
