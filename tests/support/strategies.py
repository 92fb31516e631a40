"""Values for property-based tests."""

from hypothesis import strategies as st

json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=5,
)


def spoilt(value, other):
    """Each copy of a JSON value that has `other` in the place of one of its parts."""
    if isinstance(value, dict):
        for key, part in value.items():
            yield from (value | {key: changed} for changed in (other, *spoilt(part, other)))
    elif isinstance(value, list):
        for index, part in enumerate(value):
            yield from ([*value[:index], changed, *value[index + 1 :]] for changed in (other, *spoilt(part, other)))
