"""Which mask belongs to which image."""

import logging
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from arbridge.errors import InputError
from arbridge.limits import MAX_TRAINING_IMAGES
from arbridge.sources.images import list_images, no_pictures
from arbridge.training.masks import is_proposal

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Example:
    """An image, its `mask` if it has one to learn from, and where a proposal for it would go."""

    image: Path
    mask: Path | None
    proposal: Path


def gather(images: Path, masks: Path, proposals: Path, *, accept: bool) -> list[Example]:
    """Every image with its mask: the one in `masks`, or else a proposal that was corrected or is `accept`ed."""
    if len({folder.resolve() for folder in (images, masks, proposals)}) < 3:
        raise InputError("the images, the masks and the proposals each need a folder of their own")
    by_name = _images_by_name(images)
    painted, proposed = _files_by_image(masks, by_name), _files_by_image(proposals, by_name)
    examples = []
    for image in by_name.values():
        drafts = [] if painted[image] else proposed[image]
        found = painted[image] or [path for path in drafts if not is_proposal(path)] or (drafts if accept else [])
        if len(found) > 1:
            raise InputError(f"{found[0]} and {found[1]} are both masks of {image.name}: remove one")
        examples.append(Example(image, found[0] if found else None, proposals / f"{image.stem}.png"))
    return examples


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _images_by_name(folder: Path) -> dict[str, Path]:
    paths = list_images(folder)
    if not paths:
        raise no_pictures(folder)
    if len(paths) > MAX_TRAINING_IMAGES:
        raise InputError(f"{folder} holds {len(paths)} pictures; training takes at most {MAX_TRAINING_IMAGES}")
    by_name: dict[str, Path] = {}
    for path in paths:
        if (other := by_name.setdefault(_key(path.stem), path)) != path:
            raise InputError(f"{other} and {path} would share one mask: rename one")
    return by_name


def _files_by_image(folder: Path, images: dict[str, Path]) -> dict[Path, list[Path]]:
    files: dict[Path, list[Path]] = {image: [] for image in images.values()}
    for path in list_images(folder, also={".gif"}) if folder.exists() else []:
        if name := _name_in(_key(path.stem), images):
            files[images[name]].append(path)
        else:
            _log.warning("Skipped %s: no image has its name.", path)
    return files


def _name_in(stem: str, names: Collection[str]) -> str | None:
    """The image that a mask called `a`, `a_mask`, `a-mask` or `a.jpg` is for."""
    guesses = stem, stem.removesuffix("_mask"), stem.removesuffix("-mask"), stem.rpartition(".")[0]
    return next((guess for guess in guesses if guess in names), None)
