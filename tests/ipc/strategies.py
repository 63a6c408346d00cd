from hypothesis import strategies as st

numbers = st.integers(-(2**63), 2**64 - 1) | st.floats() | st.integers(0, 9)
values = st.recursive(
    st.none() | st.booleans() | numbers | st.text(max_size=8) | st.binary(max_size=8),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=8,
)
"""Anything that msgpack can carry."""


@st.composite
def damaged(draw, data):
    """`data` with a few bytes changed, and perhaps cut short."""
    changed = bytearray(data)
    for place, byte in draw(st.lists(st.tuples(st.integers(0, len(data) - 1), st.integers(0, 255)), max_size=4)):
        changed[place] = byte
    return bytes(changed[: draw(st.none() | st.integers(0, len(data)))])
