"""`arbridge cameras`: list what is plugged in."""

import json
from typing import Annotated

import typer

from arbridge.cli.output import printable, say


def cameras(as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list.")] = False) -> None:
    """List the cameras.

    --camera takes the number, or any part of the name.
    """
    from arbridge.sources.devices import describe, list_cameras

    devices = list_cameras()
    if as_json:
        print(json.dumps([{"number": device.number, "name": device.name} for device in devices]))
    elif not devices:
        say(f"No camera: {describe(devices)}")
    else:
        for device in devices:
            print(f"{device.number:>2}  {printable(device.name)}")
