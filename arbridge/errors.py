"""The errors whose message is meant for a person. The command line prints them as one line."""


class ArbridgeError(Exception):
    """Something that the user can put right; the message names the cause."""


class InputError(ArbridgeError, ValueError):
    """An argument, frame or file that cannot be used."""
