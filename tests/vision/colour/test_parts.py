"""Each part of the colour method against a plain statement of its formula."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from arbridge.vision.colour.bayes import bayes_table
from arbridge.vision.colour.blobs import biggest_blob, find_blobs
from arbridge.vision.colour.uv import BINS, uv_cells, uv_probability_map


def test_the_table_is_equation_1():
    rng = np.random.default_rng(0)
    frame = rng.integers(100, 130, (40, 50, 3), np.uint8)
    on = rng.random((40, 50)) < frame[..., 2] / 255
    cells, table = uv_cells(frame), uv_probability_map(frame, on.view(np.uint8)).ravel()
    for cell in range(BINS**2):
        is_colour = cells == cell
        expected = is_colour[on].mean() * on.mean() / is_colour.mean() if is_colour.any() else 0
        assert table[cell] == pytest.approx(expected, abs=1e-6)


def test_an_unseen_colour_gets_the_value_asked_for():
    assert bayes_table(np.array([0, 1, 0]), np.array([0, 3, 2]), unseen=0.5).tolist() == [0.5, 0.25, 0]


@given(st.tuples(*[st.integers(0, 255)] * 3))
def test_a_cell_is_the_chroma_of_bt601(colour):
    b, g, r = colour
    y = 0.299 * r + 0.587 * g + 0.114 * b
    row, column = divmod(int(uv_cells(np.array([[colour]], np.uint8))[0, 0]), BINS)
    step = 256 / BINS
    assert abs((column + 0.5) * step - (128 + 0.564 * (b - y))) <= step / 2 + 1
    assert abs((row + 0.5) * step - (128 + 0.713 * (r - y))) <= step / 2 + 1


def slow_blobs(probability):
    """Depth-first growth from every seed."""
    free = {tuple(pixel) for pixel in np.argwhere(probability > 0.15)}
    for seed in map(tuple, np.argwhere(probability > 0.5)):
        blob, stack = set(), [seed]
        while stack:
            y, x = pixel = stack.pop()
            if pixel in free:
                free.remove(pixel)
                blob.add(pixel)
                stack += [(y + dy, x + dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1)]
        if blob:
            yield frozenset(blob)


@given(arrays(float, (9, 12), elements=st.sampled_from([0, 0, 0, 0.15, 0.3, 0.5, 0.9]), fill=st.nothing()))
def test_blobs_are_grown_from_seeds_filtered_and_sorted(probability):
    expected = {blob for blob in slow_blobs(probability) if len(blob) >= 3}
    found = find_blobs(probability, min_area=3, most=100)
    assert {frozenset(map(tuple, np.argwhere(blob.mask) + blob.rect[1::-1])) for blob in found} == expected
    assert [blob.area for blob in found] == sorted(map(len, expected), reverse=True)
    assert np.count_nonzero(biggest_blob(probability, min_area=3)) == max(map(len, expected), default=0)
