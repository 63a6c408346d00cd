"""Installs the Godot addon, and enables it by the smallest edit to ``project.godot``."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from arbridge.engines.files import client_folder, copy_client, write_file
from arbridge.errors import InputError

ADDON = "addons/arbridge"
_PLUGIN = f'"res://{ADDON}/plugin.cfg"'
_SCRIPT = f"res://{ADDON}/client.gd"
_GODOT_4 = 5
"""Its `config_version`."""

_STRING = r'"(?:[^"\\]|\\.)*+"'
_TOKEN = re.compile(rf"(?P<space>[^\S\n]+|;[^\n]*)|{_STRING}|[^\s\"\[\](){{}};=]+|.", re.DOTALL)


@dataclass
class _Entry:
    """A section's heading, whose `key` is empty, or a setting. `end` is where its text ends."""

    section: str
    key: str
    value: str
    end: int


def install(project: Path, *, replace: bool = False) -> tuple[Path, bool]:
    """`project` is a ``project.godot`` or its folder. Returns the addon's folder, and whether anything changed."""
    settings = project if project.name == "project.godot" else project / "project.godot"
    if not settings.is_file():
        raise InputError(f"{project} is not a Godot project: it has no project.godot")
    source, target = client_folder("godot") / ADDON, settings.parent / ADDON
    try:
        before = settings.read_bytes().decode()
        after = enabled(before, uid=(source / "client.gd.uid").read_text("ascii").strip())
    except UnicodeDecodeError:
        raise InputError(f"{settings} is not UTF-8, as Godot needs it to be") from None
    except InputError as error:
        raise InputError(f"{settings}: {error}") from None
    copied = copy_client(source, target, replace=replace)
    if after != before:
        write_file(settings, after.encode())
    return target, copied or after != before


def enabled(text: str, *, uid: str) -> str:
    """`text` with the autoload and the plugin. Newer editors name the autoload's script by its `uid`."""
    version = _find(text, "", "config_version")
    if version and version.value.isdecimal() and int(version.value) < _GODOT_4:
        raise InputError("this project is for Godot 3, and the addon needs 4.3 or later")

    autoload = _find(text, "autoload", "ARBridge")
    if autoload is None:
        text = _added(text, "autoload", f'ARBridge="*{_SCRIPT}"')
    elif autoload.value.strip('"*') not in (_SCRIPT, uid):
        raise InputError(f"another autoload is named ARBridge ({autoload.value}): rename it")

    plugins = _find(text, "editor_plugins", "enabled")
    if plugins is None:
        return _added(text, "editor_plugins", f"enabled=PackedStringArray({_PLUGIN})")
    if _PLUGIN in plugins.value:
        return text
    if not plugins.value.endswith((")", "]")):
        raise InputError(f"the list of enabled plugins is not a list: {plugins.value}")
    comma = "" if plugins.value[:-1].endswith(("(", "[", ",")) else ", "
    return f"{text[: plugins.end - 1]}{comma}{_PLUGIN}{text[plugins.end - 1 :]}"


def _added(text: str, section: str, line: str) -> str:
    """First in its section, since other autoloads may use this one."""
    newline = "\r\n" if "\r\n" in text else "\n"
    heading = _find(text, section, "")
    if heading is None:
        return text + newline * (not text.endswith("\n")) + newline.join(["", f"[{section}]", "", line, ""])
    rest = text[heading.end :]
    return text[: heading.end] + newline * 2 + line + (rest[len(newline) :] if rest.startswith(newline * 2) else rest)


def _find(text: str, section: str, key: str) -> _Entry | None:
    """As in Godot, the last one counts."""
    return next((entry for entry in reversed(_entries(text)) if (entry.section, entry.key) == (section, key)), None)


def _entries(text: str) -> list[_Entry]:
    """A string or a bracket can span lines, and what is inside one is neither a heading nor a setting."""
    entries: list[_Entry] = []
    words: list[str] = []
    section, depth, end = "", 0, 0
    for token in _TOKEN.finditer(text + "\n", pos=text.startswith("\ufeff")):
        word = token[0]
        if word == '"':
            raise InputError("a quotation mark is never closed")
        if word != "\n" and not token["space"]:
            depth += (word in "([{") - (word in ")]}")
            words.append(word)
            end = token.end()
        elif word == "\n" and words and depth == 0:
            if words[0].startswith("<<<<<<<"):
                raise InputError("it has an unresolved merge conflict")
            if words[0] == "[":
                section = "".join(words[1:-1])
                entries.append(_Entry(section, "", "", end))
            else:
                entries.append(_Entry(section, words[0].strip('"'), "".join(words[2:]), end))
            words = []
    if depth:
        raise InputError("its brackets do not match")
    return entries
