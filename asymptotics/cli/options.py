"""Options that several commands share."""

from asymptotics.errors import InputError


def assignments(given: list[str] | None) -> dict[str, str]:
    """NAME=VALUE pairs as a dict."""
    pairs = [text.partition("=") for text in given or []]
    for name, sign, _ in pairs:
        if not sign:
            raise InputError(f"write {name!r} as NAME=VALUE")
    values = {name.strip(): value.strip() for name, _, value in pairs}
    if len(values) < len(pairs):
        raise InputError("a name is given two values")
    return values
