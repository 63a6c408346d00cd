import numpy as np
import pytest
from PIL import Image

from arbridge.errors import InputError
from arbridge.sources import open_source
from arbridge.sources.images import read_image
from testkit.videos import SIZE, number_of, numbered, write_image

COLOURS = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)
GREY = np.repeat(COLOURS[..., :1], 3, axis=2)


def test_a_folder_plays_in_natural_order_without_its_strays(tmp_path):
    folder = tmp_path / "José 测试"
    (folder / "masks.png").mkdir(parents=True)
    for number, name in enumerate(["f1.png", "F2.JPG", "f003.jpeg", "f10.BMP", "f10-2.tif", "f10-11.webp", "g.png"]):
        write_image(folder / name, numbered(number))
    for stray in ("._f1.png", ".DS_Store", "Thumbs.db", "groundtruth.txt"):
        (folder / stray).write_bytes(b"stray")
    with open_source(folder) as source:
        frames = list(source.frames())
        assert next(source.frames(3)).time == pytest.approx(0.1)
    assert (source.length, source.size) == (7, SIZE)
    assert [number_of(frame) for frame in frames] == list(range(7))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(7) / 30)


def test_timestamps_as_names_are_in_order(tmp_path):
    for number, name in enumerate(["9.5.png", "10.05.png", "10.125.png", "10.5.png"]):
        write_image(tmp_path / name, numbered(number))
    assert [number_of(frame) for frame in open_source(tmp_path).frames()] == [0, 1, 2, 3]


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize(
    ("saved", "expected"),
    [
        (COLOURS, COLOURS),
        (COLOURS * np.uint16(257), COLOURS),
        (np.dstack([COLOURS, np.full((48, 64), 255, np.uint8)]), COLOURS),
        (GREY[..., 0], GREY),
        (GREY[..., 0] * np.uint16(257), GREY),
    ],
    ids=["colour", "16-bit", "alpha", "grey", "16-bit grey"],
)
def test_any_depth_and_channels_give_the_same_frame(tmp_path, suffix, saved, expected):
    write_image(tmp_path / f"a{suffix}", saved)
    pixels = read_image(tmp_path / f"a{suffix}")
    assert pixels.dtype == np.uint8 and pixels.flags.c_contiguous
    assert np.array_equal(pixels, expected)


def test_a_floating_point_picture_runs_from_0_to_1(tmp_path):
    Image.fromarray(GREY[..., 0] / np.float32(255)).save(tmp_path / "a.tif")
    assert np.array_equal(read_image(tmp_path / "a.tif"), GREY)


@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, 1), (8, 3)])
def test_exif_rotation_is_obeyed(tmp_path, orientation, turns):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(np.rot90(GREY, turns)).save(tmp_path / "photo.jpg", exif=exif, quality=100)
    assert np.abs(read_image(tmp_path / "photo.jpg").astype(int) - GREY).max() <= 2


def test_another_size_is_scaled_and_another_shape_is_named(tmp_path):
    for number, size in enumerate([SIZE, (128, 96), (48, 64)]):
        write_image(tmp_path / f"{number}.png", numbered(number, size))
    frames = open_source(tmp_path).frames()
    assert next(frames).pixels.shape == next(frames).pixels.shape
    with pytest.raises(InputError, match=r"2\.png is 48×64"):
        next(frames)


@pytest.mark.filterwarnings("ignore:Corrupt EXIF")  # pytest drops the package's own filter
@pytest.mark.parametrize("suffix", [".png", ".jpg", ".bmp", ".webp", ".tif"])
def test_a_truncated_picture_is_named_and_nothing_else_is_printed(tmp_path, capfd, suffix):
    path = tmp_path / f"cut{suffix}"
    write_image(path, COLOURS)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match=f"cut{suffix} is damaged"):
        open_source(tmp_path)
    assert capfd.readouterr() == ("", "")


def test_sizes_past_the_limits_are_refused_before_decoding(tmp_path):
    for size, cause in [("9000 9000", "9000×9000"), ("90000 90000", "too large"), ("8 8", "8×8")]:
        (tmp_path / "a.ppm").write_text(f"P6 {size} 255 ")
        with pytest.raises(InputError, match=cause):
            open_source(tmp_path)


def test_a_folder_without_pictures_is_named(tmp_path):
    with pytest.raises(InputError, match="holds no pictures"):
        open_source(tmp_path)
