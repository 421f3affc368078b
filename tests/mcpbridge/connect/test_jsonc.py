import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcpbridge.connect import jsonc

SETTINGS = """\
// Mine
{
  /* dark, at night */ "theme": "a // b",
  "hooks": {
    "Stop": [1, 2,], // two of them
  },
  "last": 1 // the end
}
"""
KEYS = st.sampled_from(["a", "b", "//", '",}'])
VALUES = st.recursive(
    st.integers(2, 4) | KEYS, lambda each: st.lists(each, max_size=3) | st.dictionaries(KEYS, each), max_leaves=8
)
OBJECTS = st.dictionaries(KEYS, VALUES)


def test_an_entry_is_added_and_taken_out_with_every_other_byte_kept():
    data = jsonc.loads(SETTINGS)
    assert data == {"theme": "a // b", "hooks": {"Stop": [1, 2]}, "last": 1}
    added = jsonc.revise(SETTINGS, data | {"hooks": data["hooks"] | {"Start": []}, "new": {"x": 1}})
    assert '// two of them\n    "Start": [],\n' in added
    assert added.endswith('"last": 1, // the end\n  "new": {\n    "x": 1\n  }\n}\n')
    assert jsonc.revise(added, data) == SETTINGS


@settings(derandomize=True, max_examples=300, deadline=None)
@given(OBJECTS, OBJECTS, st.sampled_from([None, 2]), st.sampled_from(["\n", " // note\n", "\n/* note */"]))
def test_any_edit_gives_its_data_and_loses_no_comment(old, new, indent, line_end):
    text = json.dumps(old, indent=indent).replace("\n", line_end)
    revised = jsonc.revise(text, new)
    assert (jsonc.loads(revised), revised.count("note")) == (new, text.count("note"))


def test_an_error_names_its_line():
    with pytest.raises(ValueError, match="line 4"):
        jsonc.loads('/* one\ntwo */ {\n"a": 1\n"b": 2}')
