"""The one error that means "the input is at fault"."""


class InputError(ValueError):
    """Bad input. The message is one line that names the cause; commands exit with status 2."""
