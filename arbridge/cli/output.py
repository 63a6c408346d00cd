"""Words for the person at the terminal. Results go to standard output; everything here goes to standard error."""

from __future__ import annotations

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

_LONGEST_REPORT = 2000
_ROOM_FOR_NOTES = 32 * 1024
"""A game reads 64 KiB of a status file, and an error must still fit."""
_status: Path | None = None


def printable(text: str) -> str:
    """`text` on one line, with nothing in it that a terminal would obey."""
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)


def say(message: str) -> None:
    _print(message)
    report("note", message)


def say_failure(message: str) -> None:
    """The last line of a command that fails."""
    _print(f"arbridge: {message}")
    report("error", message)


def _print(message: str) -> None:
    """One line. A terminal or parent that has gone away is no reason to stop."""
    with suppress(OSError):
        print(printable(message), file=sys.stderr, flush=True)


def report(word: str, text: object) -> None:
    """Append a line to the status file of the game that started this command, if there is one."""
    if _status is None:
        return
    # Never created here: the game deletes it to stop the command.
    with suppress(OSError), os.fdopen(os.open(_status, os.O_WRONLY | os.O_APPEND), "ab") as file:
        if word != "note" or file.tell() < _ROOM_FOR_NOTES:
            file.write(f"{word} {printable(str(text))[:_LONGEST_REPORT]}\n".encode())


@contextmanager
def reporting_to(status: Path | None) -> Iterator[None]:
    """Within the block, `report` writes to `status`."""
    global _status
    _status = status
    try:
        yield
    finally:
        _status = None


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
