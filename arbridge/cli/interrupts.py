"""Every polite way of stopping a command unwinds it as Ctrl-C does, so that it leaves nothing behind."""

from __future__ import annotations

import _thread
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from arbridge.errors import ArbridgeError
from arbridge.system import on_console_close

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
_RETRY_SECONDS = 0.02


@contextmanager
def interruptible() -> Iterator[None]:
    """Within the block, those signals and a closed console raise `KeyboardInterrupt` on the main thread."""
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        raise KeyboardInterrupt

    def on_unraisable(report: sys.UnraisableHookArgs) -> None:
        # While LLVM compiles, the signal is apt to be handled in a callback from C, which cannot raise.
        if isinstance(report.exc_value, KeyboardInterrupt):
            retry = threading.Timer(_RETRY_SECONDS, _thread.interrupt_main)
            retry.daemon = True
            retry.start()
        elif not interrupted:
            sys.__unraisablehook__(report)

    with ExitStack() as undo:
        for number in _SIGNALS if threading.current_thread() is threading.main_thread() else ():
            if not (number.name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN):  # as under nohup
                undo.callback(signal.signal, number, signal.signal(number, interrupt))
        undo.enter_context(on_console_close(_thread.interrupt_main))
        undo.callback(setattr, sys, "unraisablehook", sys.unraisablehook)
        sys.unraisablehook = on_unraisable
        try:
            yield
        except Exception as error:
            if interrupted and not isinstance(error, ArbridgeError):  # a library was cut short, and failed its own way
                raise KeyboardInterrupt from error
            raise
