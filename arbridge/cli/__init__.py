"""The command line. Each command has a module, and imports NumPy, OpenCV and numba only once it runs."""

import os
import re
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from arbridge import __version__
from arbridge.cli.bundle import bundle
from arbridge.cli.calibrate import calibrate
from arbridge.cli.cameras import cameras
from arbridge.cli.doctor import doctor
from arbridge.cli.game import tied_to_game
from arbridge.cli.install import install
from arbridge.cli.interrupts import interruptible
from arbridge.cli.kernels import compile_kernels
from arbridge.cli.objects import objects
from arbridge.cli.output import logging_to_terminal, report, say_failure
from arbridge.cli.serve import serve
from arbridge.cli.track import track
from arbridge.cli.train import train
from arbridge.errors import ArbridgeError
from arbridge.system import explain_import_error

# Read by the libraries as they load. Their idle threads would spin on cores that the game needs, and their own
# complaints would bury the one line that names the cause.
_LIBRARY_SETTINGS = {
    "OPENBLAS_NUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
    "OPENCV_LOG_LEVEL": "OFF",
}
_URL_TAIL = re.compile(r"(?<=://).*")
"""A usage error repeats what was typed, and a URL may hold a password."""

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"max_content_width": 110, "help_option_names": ["-h", "--help"]},
)


@app.callback(invoke_without_command=True)
def _overview(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
    parent: Annotated[
        int | None, typer.Option(metavar="PID", min=1, max=2**31 - 1, help="For games: stop when this process ends.")
    ] = None,
    status: Annotated[
        Path | None, typer.Option(metavar="FILE", help="For games: report to this empty file; stop when it is deleted.")
    ] = None,
) -> None:
    """Any object in front of a webcam becomes a game controller. Try: arbridge serve --demo"""
    if version or context.invoked_subcommand is None:
        print(f"arbridge {__version__}" if version else context.get_help())
        raise typer.Exit
    if parent or status:
        context.obj.enter_context(tied_to_game(parent, status))


# The commands, in the order in which `--help` lists them.
app.command()(serve)
app.command()(track)
app.command()(train)
app.add_typer(objects, name="objects")
app.command()(calibrate)
app.command()(cameras)
app.command()(doctor)
app.command("compile")(compile_kernels)
app.command()(install)
app.command()(bundle)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit code. Whatever a user can put right is reported in one line."""
    for name, value in _LIBRARY_SETTINGS.items():
        os.environ.setdefault(name, value)
    # numba would load SciPy's own BLAS if it could, for 13 MB and a slower start. No kernel uses it.
    sys.modules.setdefault("scipy.linalg", None)  # type: ignore[arg-type]
    if hasattr(sys.stdout, "reconfigure"):  # a name that the terminal cannot show must not end the command
        sys.stdout.reconfigure(errors="backslashreplace")
    with ExitStack() as until_exit:
        return _run(arguments, until_exit)


def _run(arguments: Sequence[str] | None, until_exit: ExitStack) -> int:
    try:
        with interruptible(), logging_to_terminal():
            return typer.main.get_command(app).main(arguments, "arbridge", standalone_mode=False, obj=until_exit) or 0
    except typer.TyperException as error:
        return _fail(_URL_TAIL.sub("…", error.format_message()), error.exit_code)
    except (KeyboardInterrupt, typer.Abort):
        return 130
    except ArbridgeError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error))
    except Exception as error:
        if isinstance(error, ImportError) and (advice := explain_import_error(error)):
            return _fail(advice)
        report("error", f"arbridge crashed ({type(error).__name__})")  # a library's own words may hold a URL
        raise


def _fail(message: str, code: int = 1) -> int:
    say_failure(message)
    return code
