"""The tests that fuzz each parser and that guard privacy, run and listed by what they prove."""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path

from benchmarks.report import table

ROOT = Path(__file__).parents[2]
CHECKS = {
    "Fuzzed: commands": ("ipc/test_commands.py ipc/test_server.py", "test_any_"),
    "Fuzzed: stored objects, with zip bombs": ("store/test_archive.py", "changed_bytes or any_value or bomb or cut"),
    "Fuzzed: recordings": ("sources/test_recording.py", "no_damage or bad_frame or cut_anywhere or oversized"),
    "Fuzzed: Python decoder, with a zlib bomb": ("ipc/test_codec.py", "decodes_or_is_refused or bomb"),
    "Fuzzed: GDScript decoder, with a zlib bomb": ("godot/test_decoding.py", "fuzzed_messages or bombs or truncation"),
    "Fuzzed: C# decoder, with a zlib bomb": ("unity/test_wire.py", "fuzzing or malformed_state or cut_short"),
    "Fuzzed: the ring's header, in all three": (
        "ipc/test_ring.py godot/test_decoding.py reliability/test_fuzzing.py",
        "damaged_header or fuzzed_rings",
    ),
    "No picture is torn": ("ipc/test_ring.py ipc/test_faults.py unity/test_link.py", "torn or belongs_to_its_pose"),
    "A web page's POST, a client with no token and another user get nothing": (
        "ipc/test_privacy.py reliability/test_privacy.py",
        "web_page or login or another_user or strangers",
    ),
    "A stream's password reaches no log, client, game or recording": (
        "sources/test_stream.py reliability/test_privacy.py",
        "password",
    ),
}


def pytest(files: str, names: str, *options: str) -> subprocess.CompletedProcess:
    command = [sys.executable, "-m", "pytest", "-q", *options, *(f"tests/{file}" for file in files.split())]
    environment = os.environ | {"ARBRIDGE_REQUIRE_ALL": "1"}
    return subprocess.run([*command, "-k", names], cwd=ROOT, env=environment, capture_output=True, text=True)


def figures() -> str:
    rows = []
    for claim, (files, names) in CHECKS.items():
        result = pytest(files, names)
        if result.returncode:
            raise SystemExit(result.stdout)
        counts = [part for part in result.stdout.splitlines()[-1].split(" in ")[0].split(", ") if "desel" not in part]
        rows.append([claim, ", ".join(f"`{file}`" for file in files.split()), ", ".join(counts)])
    return table(["Claim", "In `tests/`", "Result"], rows)
