"""The one rule for an object's name."""

from arbridge.errors import InputError
from arbridge.limits import MAX_NAME_LENGTH


def as_name(name: object) -> str:
    """Any text will do, short of none at all (engines read that as "the first object") or too much."""
    if not isinstance(name, str) or not 0 < len(name) <= MAX_NAME_LENGTH:
        raise InputError(f"a name must be text of 1 to {MAX_NAME_LENGTH} characters, not {name!r:.{MAX_NAME_LENGTH}}")
    if any("\ud800" <= character <= "\udfff" for character in name):
        raise InputError(f"the name {name!r} is not valid Unicode")
    return name
