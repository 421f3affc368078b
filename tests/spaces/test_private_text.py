import pytest
from hypothesis import given
from hypothesis import strategies as st

from spaces.lib.limits import derive_title
from spaces.lib.masking import find_secrets, mask
from spaces.lib.private_text import strip_private


@pytest.mark.parametrize(
    ("text", "public"),
    [
        ("a <private>x</private> b", "a  b"),
        ("a < PRIVATE >x</ Private > b", "a  b"),
        ("a <private reason='health'>x</private> b", "a  b"),
        ("a <private\n  hidden>x</private> b", "a  b"),
        ("甲＜private＞密＜/private＞乙", "甲乙"),
        ("a <private>x <private>y</private> z</private> b", "a  b"),
        ("a <private>x `</private>` y</private> b", "a  b"),
        ("a <private>never closed", "a"),
        ('a <private to="me">never closed', "a"),
        ("a `k=<private>x</private>` b", "a `k=` b"),
        ("```\nk=<private>x\ny</private>\n``` b", "```\nk=\n``` b"),
        ("it`s <private>x `code` y</private> b", "it`s  b"),
        ("Like `<private>`: <private>x</private> b", "Like `<private>`:  b"),
    ],
)
def test_private_parts_are_left_out(text, public):
    assert strip_private(text) == public


@pytest.mark.parametrize(
    "text",
    [
        "What does the `<private>` tag do? Explain it.",
        "Use `<private>` and `</private>` around it. Then go on.",
        "``<private>`` 标签有什么用？请解释。",
        "```xml\n<private>\n```\nIs that valid?",
        'The "<private>" tag hides text.',
        "Run ssh -i <private key> there, with <private-ip> and <private/>.",
        "  A stray </private> closes nothing.\n",
    ],
)
def test_a_tag_that_is_only_named_hides_nothing(text):
    assert strip_private(text) == mask(text) == text


@given(st.integers(0, 90), st.integers(0, 90))
def test_no_passage_of_a_text_shows_part_of_a_secret(start, length):
    text = "The gate.\nADMIN_PASS=QQ7QQQ42Q\nThe key is <private>ZZZ ZZ\n\nZZZ</private> and the door is red."
    shown = mask(text[start : start + length], find_secrets(text), start)
    assert not {"Q", "Z"} & set(shown)
    assert mask(shown) == shown


def test_a_title_is_masked_before_it_is_cut():
    title = derive_title("Please use this one for the deploys to staging: ghp_" + "Zq7" * 12)
    assert "Zq7" not in title
