"""Words for the person at the terminal. Results go to standard output; everything here goes to standard error."""

from __future__ import annotations

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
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


class _Sayer(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        for line in self.format(record).splitlines() if record.exc_info else [record.getMessage()]:
            say(line)


@contextmanager
def logging_to_terminal() -> Iterator[None]:
    """`say` what the rest of the package logs."""
    log, handler = logging.getLogger("arbridge"), _Sayer()
    level = log.level
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


@cache
def console() -> Console:
    """For progress bars and status lines. It reads no markup, so users' text stays text."""
    from rich.console import Console

    return Console(stderr=True, markup=False, emoji=False, highlight=False)
