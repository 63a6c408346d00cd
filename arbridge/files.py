"""A file that the user named is written wholly or not at all, and only over an earlier one of its own kind."""

from __future__ import annotations

import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from arbridge.errors import InputError
from arbridge.system import make_private_folder

_DRAFT_PREFIX = ".arbridge-draft-"
_DRAFTS = _DRAFT_PREFIX + "[0-9a-f]" * 16


@dataclass(frozen=True)
class OutputKind:
    """How to tell an earlier output from a file that is the user's own.

    Attributes
    ----------
    description
        It completes "it is not …".
    recognises
        Given a file that is open at its start and not empty.
    """

    description: str
    recognises: Callable[[IO[bytes]], bool]

    def check_replaceable(self, path: Path) -> None:
        """Raise `InputError` if writing `path` would lose anything but an output of this kind."""
        if path.is_file() and path.stat().st_size:
            with path.open("rb") as file:
                if not self.recognises(file):
                    raise InputError(
                        f"cannot replace {path}: it is not {self.description}; move it, or write elsewhere"
                    )


def is_same_file(a: Path, b: Path) -> bool:
    """Whether two paths lead to one file, or would once it exists."""
    try:
        return a.samefile(b)
    except OSError:
        return os.path.realpath(a) == os.path.realpath(b)


@contextmanager
def draft_folder(parent: Path, destination: Path, *, private: bool = True) -> Iterator[Path]:
    """A folder in `parent` that goes with the block, as do any parents made for it and left empty.

    Those that killed processes left in `parent` go first. On Windows, what leaves a `private` one stays private.
    """
    missing = [folder for folder in (parent, *parent.parents) if not os.path.lexists(folder)]
    drafts = parent.absolute() / (_DRAFT_PREFIX + secrets.token_hex(8))
    try:
        with ExitStack() as stack:
            try:
                parent.mkdir(parents=True, exist_ok=True)
                _sweep(parent)
                stack.enter_context(_owning(drafts))
                (make_private_folder if private else Path.mkdir)(drafts)
            except OSError as error:
                cause = f"{error.filename} is not a folder" if isinstance(error, FileExistsError) else error.strerror
                raise InputError(f"cannot write {destination}: {cause}") from None
            yield drafts
    finally:
        for folder in missing:
            with suppress(OSError):
                folder.rmdir()


@contextmanager
def replacing(path: Path, kind: OutputKind | None = None, *, private: bool = True) -> Iterator[Path]:
    """An empty file to fill, with `path`'s suffix. It takes `path`'s place if, and only if, the block succeeds.

    Without a `kind`, the caller must have made sure that nothing is lost with what is at `path`.
    Only its owner can read a `private` file. Any other keeps the permissions that `path` had, or gets the usual ones.
    """
    target = Path(os.path.realpath(path))  # write through a link, as `open` would
    if target.exists() and not target.is_file():
        raise InputError(f"cannot write {path}: it is {'a folder' if target.is_dir() else 'not an ordinary file'}")
    if target.exists() and not os.access(target, os.W_OK):
        raise InputError(f"cannot write {path}: it is read-only")
    if kind:
        kind.check_replaceable(path)
    with draft_folder(target.parent, path, private=private) as drafts:
        draft = drafts / f"draft{path.suffix}"
        draft.touch()
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        if private:
            draft.chmod(0o600)
        elif target.exists():
            shutil.copymode(target, draft)
        if kind:
            kind.check_replaceable(path)  # a long run gives time to save something else there
        draft.replace(target)


@contextmanager
def _owning(drafts: Path) -> Iterator[None]:
    """Hold the folder's lock, which a kill releases, and then remove both. Raises `OSError` if another holds it."""
    from filelock import FileLock

    lock = drafts.with_suffix(".lock")
    with ExitStack() as stack:
        held = FileLock(lock, timeout=0, mode=0o600).acquire()
        stack.callback(_remove_quietly, lock)
        stack.enter_context(held)
        stack.callback(shutil.rmtree, drafts, ignore_errors=True)
        yield


def _remove_quietly(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _sweep(parent: Path) -> None:
    """A folder of drafts is made only once its lock is held, so one whose lock is free has been abandoned."""
    for drafts in parent.glob(_DRAFTS):
        with suppress(OSError), _owning(drafts):
            pass
