import cv2
import numpy as np
import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from arbridge.training.masks import is_proposal, read_mask, write_proposal

MASK = cv2.ellipse(np.zeros((48, 64), np.uint8), (30, 35), (17, 20), 20, 0, 360, 255, -1)
ON = MASK > 0


def coloured(on, off):
    return Image.fromarray(np.where(ON[..., None], on, off).astype(np.uint8))


def palette(colours, on=1):
    image = Image.fromarray(np.where(ON, on, 1 - on).astype(np.uint8))
    image.putpalette(colours)
    return image


def turned_by_exif():
    exif = Image.Exif()
    exif[0x0112] = 6
    return Image.fromarray(np.rot90(MASK).copy()), {"exif": exif, "quality": 90}


SAVED = {
    "0-255.png": (Image.fromarray(MASK), {}),
    "0-1.png": (Image.fromarray(MASK // 255), {}),
    "0-1-rgb.bmp": (coloured((1, 1, 1), (0, 0, 0)), {}),
    "one-bit.tif": (Image.fromarray(ON), {}),
    "0-1-deep.png": (Image.fromarray(ON.astype(np.uint16)), {}),
    "deep.png": (Image.fromarray(ON.astype(np.uint16) * 65535), {}),
    "float.tiff": (Image.fromarray(ON.astype(np.float32)), {}),
    "palette.png": (palette([0, 0, 0, 128, 0, 0]), {}),
    "palette-reversed.gif": (palette([255, 255, 255, 0, 0, 0], on=0), {}),
    "palette-clear.png": (palette([0, 0, 0, 0, 0, 0]), {"transparency": 0}),
    "alpha-black.png": (coloured((0, 0, 0, 255), (0, 0, 0, 0)), {}),
    "alpha-faint-brush.png": (coloured((255, 0, 0, 90), (255, 255, 255, 0)), {}),
    "alpha-erased.png": (coloured((9, 9, 9, 0), (80, 90, 70, 255)), {}),
    "alpha-opaque.png": (coloured((255, 255, 255, 255), (0, 0, 0, 255)), {}),
    "grey-alpha.png": (coloured((0, 255), (0, 0)), {}),
    "black-on-white.png": (Image.fromarray(~MASK), {}),
    "red-on-white.png": (coloured((237, 28, 36), (255, 255, 255)), {}),
    "ringing.JPG": (Image.fromarray(MASK), {"quality": 50}),
    "red.jpeg": (coloured((255, 0, 0), (0, 0, 0)), {"quality": 92}),
    "turned.jpg": turned_by_exif(),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_mask(name, tmp_path):
    image, options = SAVED[name]
    image.save(tmp_path / name, **options)
    assert np.array_equal(read_mask(tmp_path / name), MASK)


@pytest.mark.parametrize("level", [0, 255])
def test_a_blank_canvas_marks_nothing(level, tmp_path):
    Image.new("L", (20, 20), level).save(tmp_path / "blank.png")
    assert not read_mask(tmp_path / "blank.png").any()


def test_one_changed_pixel_makes_a_proposal_a_persons_even_if_the_seal_is_kept(tmp_path):
    path = tmp_path / "a.png"
    assert write_proposal(path, MASK)
    assert is_proposal(path)
    with Image.open(path) as image:
        notes = PngInfo()
        notes.add_text(*next(iter(image.info.items())))
        image.putpixel((1, 1), 255)
        image.save(path, pnginfo=notes)
    edited = path.read_bytes()
    assert not write_proposal(path, MASK)
    assert path.read_bytes() == edited
