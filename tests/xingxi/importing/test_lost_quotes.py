"""A confirmed memory is flagged for as long as its quote is missing from its file."""

import pytest

from tests.xingxi.importing.helpers import import_files
from tests.xingxi.importing.test_sync import GATE, GATE_IN_CHINESE, flagged, note, remember

EDITS = [(GATE, "Friday", "Monday"), (GATE_IN_CHINESE, "周五", "周一")]


def write(space, text):
    import_files(space, {"Gate.md": text.encode()})


@pytest.mark.parametrize(("text", "old", "new"), EDITS)
@pytest.mark.parametrize("addition", ["", "\nA further line."], ids=["the same text", "a third text"])
def test_a_flag_goes_when_its_quote_comes_back(space, text, old, new, addition):
    write(space, text)
    remember(note(space, "Gate"), old)
    for edited in (text.replace(old, new), text.replace(old, new) + " Soon."):
        write(space, edited)
        assert flagged(space) == [(old, "quote_gone")]

    write(space, text + addition)
    assert not space.flags.exists()

    write(space, text.replace(old, new))
    assert flagged(space) == [(old, "quote_gone")]


@pytest.mark.parametrize("struck", ["~~The pump runs at 40 rpm.~~ Now 70.", "The pump runs at ~~40~~ rpm."])
def test_a_quote_is_gone_for_as_long_as_it_is_struck_out(space, struck):
    write(space, said := "The pump runs at 40 rpm.")
    remember(note(space, "Gate"), said)
    for text in (struck, f"{struck} Soon."):
        write(space, text)
        assert flagged(space) == [(said, "quote_gone")]
    write(space, f"~~Old.~~ {said} ~~Older.~~")
    assert not space.flags.exists()
