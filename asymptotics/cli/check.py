"""`asymptotics check`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from asymptotics.cli.options import Json, Pdf, assignments, prepare, present

Hyphened = Parameter(allow_leading_hyphen=True)


def check(
    claim: Annotated[str, Hyphened],
    /,
    *,
    var: list[str] | None = None,
    given: Annotated[list[str] | None, Hyphened] = None,
    seconds: float = 8.0,
    seed: int = 0,
    out: Path | None = None,
    pdf: Pdf = False,
    json: Json = False,
) -> None:
    """Try to break an inequality, and failing that to prove it.

    Parameters
    ----------
    claim
        Such as "log(1 + x) <= x". Powers are ^ or **.
    var
        A variable's range: x=0..1, "x=(0, 1]", x=0..inf or n=1..9:int. One for each variable.
    given
        A condition on the variables, such as "x <= y" or "x + y = 1".
    seconds
        The time limit on the search and the proofs together.
    seed
        For the search.
    out
        A folder for index.html and results.json.
    """
    from asymptotics.proving.inequalities.check import check

    prepare(out, pdf)
    result = check(claim, assignments(var), given=given or (), seed=seed, seconds=seconds)
    present(result, out, pdf, json)
