"""Run the command line, in this process or as a user would."""

import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO

from arbridge.cli import main

COMMAND = [sys.executable, "-m", "arbridge"]


def call(*arguments):
    """Run a command in this process, which is quick but misses what C libraries print."""
    words = [str(argument) for argument in arguments]
    with redirect_stdout(StringIO()) as stdout, redirect_stderr(StringIO()) as stderr:
        code = main(words)
    return subprocess.CompletedProcess(words, code, stdout.getvalue(), stderr.getvalue())


def run(*arguments, **options):
    """Run a command in a process of its own."""
    words = [*COMMAND, *map(str, arguments)]
    return subprocess.run(words, capture_output=True, encoding="utf-8", errors="replace", timeout=200, **options)


def assert_refused(result, *words):
    """The command failed with one line that holds all of `words`."""
    assert result.returncode != 0, result
    assert len(result.stderr.splitlines()) == 1, result.stderr
    for word in words:
        assert str(word) in result.stderr, result.stderr
