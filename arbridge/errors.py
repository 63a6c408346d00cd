"""The errors whose message is meant for a person. The command line prints them as one line."""


class ArbridgeError(Exception):
    """Something that the user can put right; the message names the cause."""


class InputError(ArbridgeError, ValueError):
    """An argument, frame or file that cannot be used."""


class LinkError(ArbridgeError):
    """The server cannot listen, or it has refused a client."""


class CommandError(ArbridgeError):
    """The server did not carry out a command; `code` says what kind of failure it was."""

    def __init__(self, message: str, code: str = "failed") -> None:
        super().__init__(message)
        self.code = code
