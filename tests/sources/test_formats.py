"""Anamorphic video, and a phone's HEIC."""

import shutil
import struct
from pathlib import Path

import cv2
import numpy as np
import pytest

from arbridge.sources import open_source
from arbridge.sources.images import read_image
from arbridge.store.objects import ObjectStore
from testkit.cli import assert_refused, call
from testkit.videos import write_image, write_video

HEIC = Path(__file__).with_name("turned.heic")
"""Blue with an orange top left quarter, 128 × 96 once it is turned as its tag says."""
DISC = cv2.circle(np.zeros((96, 128), np.uint8), (40, 50), 30, 255, -1)


def assert_round(path, shape):
    with open_source(path) as source:
        pixels = next(source.frames()).pixels
    assert pixels.shape[:2] == source.size[::-1] == shape
    assert cv2.boundingRect((pixels[..., 0] > 128).view(np.uint8))[2:] == pytest.approx((61, 61), abs=2)


@pytest.mark.parametrize(("stored", "aspect"), [(96, "4:3"), (144, "8:9"), (128, "0:0")])
def test_anamorphic_pixels_are_made_square(tmp_path, stored, aspect):
    header = f"YUV4MPEG2 W{stored} H96 F30:1 Ip A{aspect} Cmono\nFRAME\n"
    (tmp_path / "clip.y4m").write_bytes(header.encode() + cv2.resize(DISC, (stored, 96)).tobytes())
    assert_round(tmp_path / "clip.y4m", (96, 128))


def test_anamorphic_pixels_are_made_square_in_a_turned_video(tmp_path):
    path = write_video(tmp_path / "clip.mp4", [cv2.cvtColor(cv2.resize(DISC, (64, 96)), cv2.COLOR_GRAY2BGR)] * 2)
    data = bytearray(path.read_bytes())
    struct.pack_into(">5i", data, data.index(b"tkhd") + 44, 0, 1 << 16, 0, -1 << 16, 0)
    struct.pack_into(">i", data, data.index(b"tkhd") + 80, 128 << 16)  # The width to show it at.
    path.write_bytes(data)
    assert_round(path, (128, 96))


def test_heic_comes_upright_and_in_its_colours():
    picture = read_image(HEIC)
    assert picture.shape == (96, 128, 3)
    assert picture[[20, 70], [30, 100]] == pytest.approx(np.array([(20, 120, 230), (200, 60, 30)]), abs=6)


def test_a_folder_of_heic_trains(tmp_path):
    (tmp_path / "masks").mkdir()
    for name in ("IMG_1.HEIC", "IMG_2.HEIC"):
        shutil.copy(HEIC, tmp_path / name)
    write_image(tmp_path / "masks" / "IMG_1.png", np.pad(np.full((48, 64), 255, np.uint8), ((0, 48), (0, 64))))
    assert call("train", "tile", tmp_path).returncode == 0
    assert len(ObjectStore().get("tile").views) == 1
    assert (read_image(tmp_path / "proposals" / "IMG_2.png")[[20, 70], [30, 100], 0] == (255, 0)).all()


def test_a_folder_of_another_format_names_it(tmp_path):
    (tmp_path / "IMG_1.CR3").touch()
    assert_refused(call("train", "tile", tmp_path), "only .cr3 files")
