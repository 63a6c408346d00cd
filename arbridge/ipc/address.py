"""Where a client connects, and how it logs in there."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field

from arbridge.errors import InputError
from arbridge.ipc.credentials import token_path
from arbridge.ipc.protocol import DEFAULT_PORT, LOCAL, PAIRED, is_loopback

_ENDPOINT = re.compile(r"(?:tcp://)?(?P<host>[A-Za-z0-9][A-Za-z0-9._-]*)(?::(?P<port>[0-9]{1,5}))?")
_MAX_CODE_BYTES = 255


@dataclass(frozen=True, slots=True)
class Address:
    host: str
    port: int
    code: str | None = field(default=None, repr=False)

    @classmethod
    def choose(cls, port: int | None, endpoint: str | None, code: str | None) -> Address:
        """From the arguments, then the environment, then the default."""
        if port is None and endpoint is None:
            endpoint = os.environ.get("ARBRIDGE_ENDPOINT")
        match = _ENDPOINT.fullmatch((endpoint or "127.0.0.1").strip())
        if not match:
            raise InputError(f"an endpoint must look like tcp://HOST:PORT, not {endpoint!r}")
        if port is None:
            port = int(match["port"] or DEFAULT_PORT)
        if not isinstance(port, int) or not 0 < port <= 65535:
            raise InputError(f"the port must be from 1 to 65535, not {port!r}")
        address = cls(match["host"], port, code or os.environ.get("ARBRIDGE_PAIRING_CODE") or None)
        if address.code is None and not address.is_loopback:
            raise InputError(f"{address} is another machine: give the pairing code that `arbridge serve --lan` prints")
        if address.code and len(address.code.encode()) > _MAX_CODE_BYTES:
            raise InputError("that is too long for a pairing code, which looks like 7K2M-9QXD")
        return address

    def __str__(self) -> str:
        return f"tcp://{self.host}:{self.port}"

    @property
    def is_loopback(self) -> bool:
        return is_loopback(self.host)

    def login(self) -> tuple[bytes, bytes]:
        """User name and password. Raises `OSError` if that takes the token and there is none."""
        if self.code:
            return PAIRED.encode(), self.code.encode()
        with token_path(self.port).open("rb") as file:
            return LOCAL.encode(), file.read(_MAX_CODE_BYTES)
