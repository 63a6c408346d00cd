"""`arbridge train`: learn an object from images and masks."""

from __future__ import annotations

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arbridge.checks import as_name
from arbridge.cli.options import parse_size
from arbridge.cli.output import say
from arbridge.errors import InputError

if TYPE_CHECKING:
    from collections.abc import Sequence

    from arbridge.vision.view import View


def train(
    name: Annotated[str, typer.Argument(metavar="NAME", help="What to store the object as.")],
    images: Annotated[Path, typer.Argument(metavar="IMAGES", help="A folder of pictures of the object.")],
    masks: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Masks named as their images. Default: IMAGES/masks.")
    ] = None,
    proposals: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where proposed masks go. Default: IMAGES/proposals.")
    ] = None,
    accept: Annotated[bool, typer.Option("--accept", help="Learn from uncorrected proposals too.")] = False,
    size: Annotated[
        str | None, typer.Option(metavar="LENGTH", help="The object's longer side in the first masked image.")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--replace", help="Write over another object stored as NAME.")] = False,
) -> None:
    """Learn an object from images and masks.

    Images that have no mask get a proposed one. Correct those in a paint program, and run the same command again.
    """
    from arbridge.store.archive import StoredObject
    from arbridge.store.objects import ObjectStore
    from arbridge.training.folders import gather
    from arbridge.training.loop import learn, propose
    from arbridge.vision.teaching.advice import advise

    name = as_name(name)
    metres = None if size is None else parse_size(name, size)
    masks, proposals = masks or images / "masks", proposals or images / "proposals"
    examples = gather(images, masks, proposals, accept=accept)
    masked = sum(example.mask is not None for example in examples)
    if not masked:
        raise InputError(f"{masks} holds no mask named like an image, such as {examples[0].image.stem}.png")
    training = learn(examples)

    store = ObjectStore()
    with store.locked():
        others = store.all()
        earlier = others.pop(name, None)
        if earlier and _share_a_view(earlier.views, training.views):
            metres = metres or earlier.given_size
        elif earlier and not overwrite:
            raise InputError(f"another object is stored as {name!r}: choose a new name, or add --replace")
        store.save(StoredObject(name, metres, training.views, time.time()))
    say(f"Stored {name!r}, learnt from {masked} of {len(examples)} images.")
    for advice in advise(training.views[0], {other.name: other.views for other in others.values()}):
        say(advice)
    if proposed := propose(training, examples):
        say(f"Proposed {proposed} masks in {proposals}. Correct the wrong ones there, and run again with --accept.")


def _share_a_view(these: Sequence[View], those: Sequence[View]) -> bool:
    """If so, one is an earlier round of the same training, and nothing is lost by replacing it."""
    pictures = {view.picture.tobytes() for view in these}
    return any(view.picture.tobytes() in pictures for view in those)
