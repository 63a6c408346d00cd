"""The two secrets: a token for this run's local clients, and a lasting code that pairs other machines."""

from __future__ import annotations

import secrets
from contextlib import suppress
from ipaddress import IPv4Address
from pathlib import Path

import ifaddr

from arbridge.errors import LinkError
from arbridge.home import home, write_private
from arbridge.ipc.stale_files import claim, sweep

_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
"""Crockford's base 32, which has no two characters that look alike."""
_LOOK_ALIKES = str.maketrans("OIL", "011", "- ")
_CODE_LENGTH = 8


def token_path(port: int) -> Path:
    return home() / "tokens" / str(port)


class TokenFile:
    """Where local clients find a run's token. Making one removes those that killed servers left."""

    def __init__(self, port: int, token: str) -> None:
        self._path = token_path(port)
        write_secret(self._path, token)
        self._file = self._path.open("rb")
        claim(self._file.fileno())
        sweep((path for path in self._path.parent.iterdir() if path.name.isdecimal()), older_than=10)

    def remove(self) -> None:
        self._file.close()
        with suppress(OSError):
            self._path.unlink()


def pairing_code(*, renew: bool = False) -> str:
    """The stored code, as ``7K2M-9QXD``. A new one is made if there is none, or if `renew`."""
    path = home() / "pairing-code"
    if renew or not path.exists():
        code = "".join(secrets.choice(_ALPHABET) for _ in range(_CODE_LENGTH))
        write_secret(path, code)
    else:
        try:
            code = plain_code(path.read_text("utf-8-sig", "replace"))
        except OSError as error:
            raise LinkError(f"cannot read the pairing code in {path}: {error.strerror}") from error
        if len(code) != _CODE_LENGTH or not set(code) <= set(_ALPHABET):
            raise LinkError(f"{path} does not hold a pairing code; renew the code or remove the file")
    return f"{code[:4]}-{code[4:]}"


def plain_code(typed: str) -> str:
    """A code without the differences that typing brings: case, hyphens, spaces, O for 0 and I or L for 1."""
    return typed.strip().upper().translate(_LOOK_ALIKES)


def lan_addresses() -> list[str]:
    """The addresses by which other machines may reach this one, those of home networks first."""
    found = {IPv4Address(each.ip) for adapter in ifaddr.get_adapters() for each in adapter.ips if each.is_IPv4}
    usable = (address for address in found if not (address.is_loopback or address.is_link_local))
    return [str(each) for each in sorted(usable, key=lambda each: (not str(each).startswith("192.168."), each))]


def write_secret(path: Path, secret: str) -> None:
    try:
        write_private(path, secret.encode())
    except OSError as error:
        raise LinkError(f"cannot write {path}: {error.strerror}; set ARBRIDGE_HOME to another folder") from error
