"""Words for the person at the terminal. Results go to standard output; everything here goes to standard error."""

from __future__ import annotations

import sys
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console


def printable(text: str) -> str:
    """`text` on one line, with nothing in it that a terminal would obey."""
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)


def say(message: str) -> None:
    """Print one line. A terminal or parent that has gone away is no reason to stop."""
    with suppress(OSError):
        print(printable(message), file=sys.stderr, flush=True)


@cache
def console() -> Console:
    """For progress bars and status lines. It reads no markup, so users' text stays text."""
    from rich.console import Console

    return Console(stderr=True, markup=False, emoji=False, highlight=False)
