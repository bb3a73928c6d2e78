"""The `asymptotics` command. Exit status: 0 it ran, 1 a check crashed, 2 bad input."""

import atexit
import gc
import io
import logging
import os
import sys
from collections.abc import Sequence

import cyclopts

from asymptotics.cli.check import check
from asymptotics.cli.demo import demo
from asymptotics.cli.exponent import exponent
from asymptotics.cli.kink import kink
from asymptotics.cli.probe import probe
from asymptotics.cli.rate import rate
from asymptotics.cli.reproduce import reproduce
from asymptotics.cli.select import select
from asymptotics.cli.verify import verify
from asymptotics.errors import InputError


def _version() -> str:
    from importlib.metadata import version

    return version("nn-asymptotics")


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:  # as a program: a last collection would take a tenth of its time
        atexit.register(gc.freeze)
        logging.getLogger("bs4").setLevel(logging.ERROR)  # the reader reports what it warns of
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    app = cyclopts.App(
        name="asymptotics",
        help="Is the theorem true, and how fast does the estimator really converge?",
        version=_version,
        help_format="plaintext",
        default_parameter=cyclopts.Parameter(negative=()),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    for command in (verify, probe, rate, check, exponent, select, kink, reproduce, demo):
        app.command(command)
    try:
        return app(arguments, exit_on_error=False, print_error=False) or 0
    except (InputError, cyclopts.CycloptsError) as error:
        print("asymptotics:", *str(error).split(), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if os.environ.get("ASYMPTOTICS_DEBUG"):
            raise
        cause = f"{type(error).__name__}: {error}"[:300].split()
        print("asymptotics:", *cause, "(ASYMPTOTICS_DEBUG=1 shows where)", file=sys.stderr)
        return 1
