"""Keep the user's torch settings out of our own arithmetic."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch

DEVICES = ("cpu", "cuda", "mps", "xpu")


@contextmanager
def torch_defaults() -> Iterator[None]:
    """Within this, a new tensor is on the CPU unless it says otherwise, and autocast is off."""
    with ExitStack() as stack:
        # A default device is a mode that slows every operation, so add ours only to undo one.
        if torch.overrides.has_torch_function((torch.empty(0, device="cpu"),)):
            stack.enter_context(torch.device("cpu"))
        for device in DEVICES:
            if torch.is_autocast_enabled(device):
                stack.callback(torch.set_autocast_enabled, device, True)
                torch.set_autocast_enabled(device, False)
        yield
