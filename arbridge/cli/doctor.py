"""`arbridge doctor`: try each thing that `serve` needs, and say what to do about those that fall short."""

from __future__ import annotations

import errno
import os
import socket
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple

import typer

from arbridge.cli.bug_report import REPORT, write_report
from arbridge.cli.output import printable, say
from arbridge.errors import ArbridgeError, CommandError

if TYPE_CHECKING:
    from arbridge.sources.camera import Camera
    from arbridge.sources.health import Health

_DARK, _GLARING = 0.2, 0.15
_ANSWER_WITHIN = 3.0


class Finding(NamedTuple):
    topic: str
    verdict: Literal["ok", "warn", "FAIL", "skip"]
    text: str
    advice: str = ""
    details: tuple[str, ...] = ()
    """For the report alone."""

    def lines(self) -> list[str]:
        return [f"{self.verdict:<5} {self.topic:<14} {self.text}", *[f"{'':<20} {self.advice}"] * bool(self.advice)]


def doctor(
    camera: Annotated[
        str | None, typer.Option(metavar="N|NAME", help="The camera to check.  [default: the first]")
    ] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, metavar="P", help="The port to check.")] = None,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write a report for a bug ticket. It holds no picture or secret."),
    ] = None,
) -> None:
    """Check the camera, the light and the link, and give advice."""
    from arbridge.ipc.protocol import DEFAULT_PORT

    if report:
        REPORT.check_replaceable(report)
    findings = []
    for finding in _findings(camera, port or DEFAULT_PORT):
        print(*map(printable, finding.lines()), sep="\n", flush=True)
        findings.append(finding)
    if report:
        checks = [line for finding in findings for line in finding.lines()]
        write_report(report, {"Checks": checks, "Cameras": [line for each in findings for line in each.details]})
        say(f"Wrote {report}.")
    elif any(finding.verdict != "ok" for finding in findings):
        say("For a bug ticket: arbridge doctor --report report.md")
    if any(finding.verdict == "FAIL" for finding in findings):
        raise typer.Exit(1)


def _findings(camera: str | None, port: int) -> Iterator[Finding]:
    yield from _check_camera(camera)
    yield _check_port(port)
    yield _check_token()
    yield _check_shared_memory()


def _check_camera(wanted: str | None) -> Iterator[Finding]:
    from arbridge.sources.camera import Camera
    from arbridge.sources.devices import list_cameras
    from arbridge.sources.health import examine

    devices = list_cameras()
    details = [
        f"{device.number} {device.name}: " + ", ".join(f"{backend.name} {index}" for backend, index in device.routes)
        for device in devices
    ]
    try:
        with Camera(wanted or next((device.number for device in devices), 0)) as camera:
            details.append(f"Opened {camera.name} through {camera.backend.name} in {camera.opening_time:.1f} s")
            details += [f"CAP_PROP_{name} = {value:.10g}" for name, value in camera.properties.items()]
            health = examine(camera)
    except ArbridgeError as error:
        yield Finding("camera", "FAIL", str(error), details=tuple(details))
        yield Finding("frame rate", "skip", "needs a camera")
        yield Finding("light", "skip", "needs a camera")
    else:
        details.append(f"Longest gap between pictures: {health.longest_gap * 1000:.0f} ms")
        yield Finding("camera", "ok", camera.summary, details=tuple(details))
        yield _judge_rate(camera, health)
        yield _judge_light(health)


def _judge_rate(camera: Camera, health: Health) -> Finding:
    from arbridge.sources.backends import PLAYABLE_RATE
    from arbridge.sources.camera import SLOW

    text = f"{health.rate:.1f} fps measured"
    if health.rate >= max(SLOW * camera.rate, PLAYABLE_RATE):
        return Finding("frame rate", "ok", text)
    if camera.rate >= PLAYABLE_RATE:
        advice = "Cameras slow down to gather light: switch on a lamp"
        advice += f", or pass --exposure {900 / camera.rate:.2g}." if camera.backend.exposure else "."
    elif camera.format in ("YUYV", "YUY2", "UYVY"):
        advice = "USB cannot carry uncompressed frames of this size any faster: pass --resolution 640x480."
    elif not camera.backend.tells_rate:
        advice = "Either the light or the picture's size holds it back: switch on a lamp, or pass --resolution 640x480."
    else:
        advice = "That is all that the camera offers at this size: pass --resolution 640x480."
    return Finding("frame rate", "warn", text, advice)


def _judge_light(health: Health) -> Finding:
    text = f"brightness {health.brightness:.0%}, {health.clipped:.0%} of the picture burnt out"
    if health.brightness < _DARK:
        return Finding("light", "warn", text, "Too dark to tell colours apart: add a lamp, and check the lens cover.")
    if health.clipped > _GLARING:
        return Finding("light", "warn", text, "Turn the camera away from windows and lamps, or shorten --exposure.")
    return Finding("light", "ok", text)


def _check_port(port: int) -> Finding:
    advice = "Pass another --port, and set ARBRIDGE_ENDPOINT=tcp://127.0.0.1:PORT for the game."
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            return Finding("port", "FAIL", f"cannot listen on {port}: {os.strerror(error.errno or 0)}", advice)
        if _answers(port):
            return Finding("port", "ok", f"arbridge is serving on {port}", "While it runs, it may hold the camera.")
        return Finding("port", "FAIL", f"{port} is taken by another program, or another user's server", advice)
    return Finding("port", "ok", f"{port} is free")


def _answers(port: int) -> bool:
    """Whether a server of this user's is on `port`, and admits a client by its token."""
    from arbridge.ipc.client import Client
    from arbridge.ipc.credentials import token_path

    try:
        if not token_path(port).exists():
            return False
        with Client(port) as client:
            client.command("list", timeout=_ANSWER_WITHIN)
    except CommandError:  # even a refusal is an answer
        return True
    except (ArbridgeError, OSError):
        return False
    return True


def _check_token() -> Finding:
    from arbridge.ipc.credentials import token_path
    from arbridge.ipc.server import Server

    advice = "Set ARBRIDGE_HOME to a folder of your own on a local disk, for both the server and the game."
    try:
        with Server(lambda request: request.reply(), port=0) as server:
            path = token_path(server.port)
            if os.name == "posix" and (path.stat().st_mode & 0o077 or path.parent.stat().st_mode & 0o022):
                return Finding("token", "FAIL", f"other users can read or replace what is in {path.parent}", advice)
            if not _answers(server.port):
                return Finding(
                    "token", "FAIL", "a client cannot log in", "Let Python through the firewall on 127.0.0.1."
                )
    except ArbridgeError as error:
        return Finding("token", "FAIL", str(error))
    return Finding("token", "ok", f"kept private in {path.parent}, and a client logs in with it")


def _check_shared_memory() -> Finding:
    from arbridge.ipc.ring import RingReader, RingWriter, ring_folders
    from arbridge.sources.backends import QUICKEST_SIZE

    problem = "there is no temporary folder"
    for folder in ring_folders():
        try:
            with closing(RingWriter(folder, *QUICKEST_SIZE)) as writer, closing(RingReader(str(writer.path))) as reader:
                if reader.read(writer.write(1, lambda pixels: pixels.fill(255)), 1) is not None:
                    return Finding("shared memory", "ok", f"a picture passes through {folder}")
        except OSError as error:
            problem = f"cannot use {folder}: {error.strerror}"
    return Finding("shared memory", "warn", problem, "Free some space there. Until then games get slower JPEG video.")
