"""What is filmed: the scans in the data folder, and sticks that are made here."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path

from arbridge.sources.scene import Capsule, Capsules, wand

HELD_BACK = ("baton", "pointer", "sword", "two-tone")
"""Objects on which nothing may be tuned. Every scan and real clip was looked at while the trackers were designed."""


@dataclass(frozen=True)
class Subject:
    """An object of `kind` "solid" or "stick", and the clip that plays behind it."""

    name: str
    kind: str
    room: Path
    model: Path | Capsules

    @property
    def shape(self) -> str:
        """What a user who knows the object gives as `--shape`."""
        return str(self.model) if isinstance(self.model, Path) else f"stick:{self.model.size}"


def _sword() -> Capsules:
    return Capsules(
        [
            Capsule((0, -0.237, 0), (0, -0.11, 0), 0.013, (70, 44, 30)),
            Capsule((-0.04, -0.11, 0), (0.04, -0.11, 0), 0.008, (214, 170, 50)),
            Capsule((0, -0.11, 0), (0, 0.238, 0), 0.012, (170, 190, 214)),
        ]
    )


def subjects(data: Path) -> list[Subject]:
    """Those that are held back come first."""
    scans = json.loads((data / "scans/scans.json").read_text("utf-8"))
    found = [Subject(name, s["kind"], data / s["room"], data / f"scans/{name}.glb") for name, s in scans.items()]
    made = {
        "baton": (wand(0.35, 0.022, [(34, 32, 36)]), "footage/mug-webcam.mp4"),
        "pointer": (wand(0.3, 0.006, [(236, 206, 60)]), "boxes/faceocc1"),
        "sword": (_sword(), "boxes/book"),
        "two-tone": (wand(0.25, 0.014, [(40, 80, 200), (240, 240, 236)]), "boxes/hand"),
    }
    found += [Subject(name, "stick", data / room, model) for name, (model, room) in made.items()]
    return sorted(found, key=lambda subject: subject.name not in HELD_BACK)
