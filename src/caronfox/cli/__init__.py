"""The command line: it parses, calls the library and prints.

Command modules import the library inside their functions, so that `--help` is quick.
"""

import functools
import gc
import sys
import warnings
from collections.abc import Sequence
from contextlib import nullcontext
from importlib import import_module

from cyclopts import App, CycloptsError, Parameter

from caronfox._core.interrupt import orderly_termination
from caronfox._version import __version__
from caronfox.cli import output
from caronfox.cli.compiling import compiling_ahead
from caronfox.cli.measure import with_family_flags
from caronfox.errors import CaronFoxError, CaronFoxWarning

# Each is the function of that name in the module of that name.
COMMANDS = [
    "twin",
    "describe",
    "fit",
    "generate",
    "expect",
    "split",
    "check",
    "compare",
    "forecast",
    "links",
    "report",
    "reproduce",
]
_FITTING = {"twin", "fit", "check", "compare", "forecast", "links", "report"}
# Importing and compiling make millions of objects that last. Python would search them for garbage
# at every 700th.
_OBJECTS_PER_COLLECTION = 50_000


def _app(arguments: Sequence[str]) -> App:
    app = App(
        name="caronfox",
        help="Fit Caron-Fox models to sparse networks, and generate graphs like them.",
        version=__version__,
        default_parameter=Parameter(negative=()),
    )
    for position, name in enumerate(COMMANDS):
        command = getattr(import_module(f"caronfox.cli.{name}"), name)
        # The families are slow to import, so only a command that is named gets their flags.
        if name in arguments and "measure" in command.__annotations__:
            command.__annotations__["measure"] = with_family_flags() | None
        app.command(command, sort_key=position)
    return app


def run(arguments: Sequence[str]) -> int:
    """Run one command, and return its exit status."""
    with warnings.catch_warnings():
        warnings.simplefilter("always", CaronFoxWarning)
        say_once = functools.cache(output.note)
        warnings.showwarning = lambda message, *_: say_once(f"warning: {message}")
        try:
            command, bound, _ = _app(arguments).parse_args(
                list(arguments), exit_on_error=False, print_error=False
            )
            if command.__name__ not in COMMANDS:
                command(*bound.args, **bound.kwargs)
                return 0
            threads = getattr(bound.kwargs.get("running"), "threads", None)
            ahead = compiling_ahead(threads) if command.__name__ in _FITTING else nullcontext()
            with output.announce_compiling(), ahead:
                command(*bound.args, **bound.kwargs)
            sys.stdout.flush()
        except BrokenPipeError:
            return 141
        except (CaronFoxError, CycloptsError, OSError) as error:
            output.note(f"error: {error}")
            return 2
        except MemoryError:
            output.note("error: out of memory; try a smaller graph, or `fit --sample P`")
            return 2
        except KeyboardInterrupt:
            output.note("interrupted")
            return 130
    return 0


def main() -> None:
    """The `caronfox` command."""
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    with orderly_termination(), output.standard_streams():
        status = run(sys.argv[1:])
    gc.freeze()  # Python's last collections would take a quarter of a second, and free nothing.
    sys.exit(status)
