"""Slow work done beside the frames, and its results brought back between two of them."""

from __future__ import annotations

import logging
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from arbridge.errors import ArbridgeError
from arbridge.ipc.server import Request
from arbridge.limits import MAX_WAITING_COMMANDS

_T = TypeVar("_T")

_log = logging.getLogger(__name__)


class TaskQueue:
    """Runs each part of a request on the thread where it belongs. A part that raises fails its request."""

    def __init__(self) -> None:
        self._worker = ThreadPoolExecutor(1, "arbridge-worker")
        self._closing = False
        self._waiting: deque[None] = deque()
        self._before_step: deque[tuple[Request, Callable[[], object]]] = deque()
        self._after_state: deque[tuple[Request, Callable[[], object]]] = deque()

    @property
    def idle(self) -> bool:
        """Whether the worker has nothing to do."""
        return not self._waiting

    def check_room(self) -> None:
        """Refuse new work if too much is waiting, since each piece may hold a frame."""
        if len(self._waiting) >= MAX_WAITING_COMMANDS:
            raise ArbridgeError(f"{MAX_WAITING_COMMANDS} commands are still being carried out: wait for their replies")

    def on_worker(
        self,
        request: Request,
        work: Callable[[], _T],
        then: Callable[[_T], object] | None = None,
        *,
        droppable: bool = False,
    ) -> None:
        """Do `work` on the worker's thread, after any that came before, and pass its result to `then` before a step.

        Work is `droppable` if it is of no use without another step.
        """

        def run() -> None:
            try:
                if droppable and self._closing:
                    raise ArbridgeError("the server is stopping")
                result = work()
            finally:
                self._waiting.pop()
            if then:
                self.before_step(request, lambda: then(result))

        self._waiting.append(None)
        self._worker.submit(_attempt, request, run)

    def before_step(self, request: Request, work: Callable[[], object]) -> None:
        """Do `work` on the frames' thread, before the next step. Any thread may ask."""
        self._before_step.append((request, work))

    def after_state(self, request: Request, work: Callable[[], object]) -> None:
        """Do `work` on the frames' thread, once the next state has gone out."""
        self._after_state.append((request, work))

    def run_before_step(self) -> None:
        for _ in range(len(self._before_step)):
            _attempt(*self._before_step.popleft())

    def run_after_state(self) -> None:
        for _ in range(len(self._after_state)):
            _attempt(*self._after_state.popleft())

    def close(self) -> None:
        """Finish what the worker was given and may not drop, so that an object that was shown is also stored."""
        self._closing = True
        self._worker.shutdown()


def _attempt(request: Request, work: Callable[[], object]) -> None:
    try:
        work()
    except ArbridgeError as error:
        request.fail(str(error))
    except OSError as error:
        request.fail(error.strerror or str(error))
    except Exception:  # one command must not end everybody's game
        _log.exception("A command failed.")
        request.fail("the server failed; its log says why")
