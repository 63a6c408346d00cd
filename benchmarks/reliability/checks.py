"""The tests that fuzz each parser and that guard privacy, run and listed by what they prove."""

from __future__ import annotations

import os
import subprocess
import sys

from benchmarks.report import ROOT, table
from testkit.reliability.checks import CHECKS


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
