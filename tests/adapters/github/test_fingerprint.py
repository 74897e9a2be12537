import json

from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.github.payloads import _canonical
from gateway.adapter import parse_json

LEAVES = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()
JSON = st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=8)


@settings(max_examples=300)
@given(JSON)
def test_an_event_is_spelled_as_it_was_for_the_keys_that_are_stored(value):
    parsed = parse_json(json.dumps([7, value]).encode(), floats=(floats := []))
    value = parsed[1]
    assert _canonical(parsed, bool(floats)) == json.dumps([7, value], sort_keys=True).encode()
