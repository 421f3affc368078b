import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowledge.suggestions.likeness import says_already
from knowledge.suggestions.statements import find_statements

STATED = {
    "rule": [
        "From now on, write commit messages in English.",
        "Never use pip.",
        "always run the linter before you commit",
        "Please don’t ever force-push to main.",
        "Use uv for everything from now on.",
        "In this repo we squash every branch.",
        "Don't add dependencies in this project.",
        "Before committing, always run `make lint`.",
        "Remember: never deploy on a Friday.",
        "remember: use pnpm here",
        "Remember that this repo uses Node 22.",
        "This repo uses pnpm, not npm.",
        "这个仓库用的是 pnpm。",
        "From now on, if a test fails, stop and tell me.",
        "From now on, spell the name 星汐.",
        "以后都用中文回答我。",
        "以后提交前都要先跑测试",
        "从今天起，提交信息一律用英文。",
        "从现在开始，不要再用 pip。",
        "这个项目统一用 pnpm。",
        "永遠不要直接推送到主分支。",
        "记住：部署前必须备份数据库。",
        "代码注释以后都用英文写。",
    ],
    "decision": [
        "We decided to use PostgreSQL for billing.",
        "We've settled on weekly releases.",
        "I've decided to sell the boat.",
        "我们决定用 SQLite 做存储。",
    ],
    "preference": [
        "I prefer tabs over spaces.",
        "I really hate coriander.",
        "My favourite editor is Helix.",
        "我更喜欢简短的回答。",
        "我不喜欢香菜。",
    ],
    "concept": [
        "I'm allergic to peanuts.",
        "My daughter is allergic to penicillin.",
        "Remember that the staging server listens on port 8443.",
        "I live in Porto.",
        "I've just moved to Braga.",
        "I quit smoking.",
        "我搬到成都了，现在住在玉林。",
        "我已经戒咖啡了。",
        "I work as a harbour pilot.",
        "I'm a vegetarian.",
        "我对花生过敏。",
        "记住，我的工位在三楼。",
        "记住，测试环境的端口是 8443。",
        "我住在成都。",
        "我是一名后端工程师。",
    ],
}
NOT_STATED = {
    "question": [
        "Should we always use uv?",
        "I'm allergic to peanuts?",
        "Remember that I told you about the boat?",
        "以后都用中文可以吗",
        "我对花生过敏吗",
        "我们决定用什么",
    ],
    "supposition": [
        "If I were allergic to nuts, I'd know.",
        "Suppose this. We decided to use Oracle.",
        "From now on maybe use uv.",
        "如果我对花生过敏，就不能吃了。",
        "假设一下。我住在火星。",
        "以后可能都用 uv。",
    ],
    "one-off": [
        "Run the tests.",
        "Don't touch the tests for now.",
        "Remember to buy milk.",
        "Never mind the warning.",
        "We decided to order pizza tonight.",
        "From now on I will paste one file per message.",
        "这次不要用 pip。",
        "以后再说吧，先不要改。",
    ],
    "reaction": [
        "I love that idea!",
        "I prefer the second one.",
        "I like it a lot.",
        "Always good to hear from you.",
        "Never give up on your dreams!",
        "Remember, the key is to start small.",
        "Whenever you want a hand, call.",
        "记住，坚持就是胜利！",
        "我喜欢这个方案。",
        "永远不要放弃梦想！",
    ],
    "pasted": [
        "Look:\n```\nNever use pip.\n```",
        "Why does it fail?\n    always run setup first",
        "> I am allergic to cats.",
        "<notes>\nNever use pip.\n</notes>",
        "My landlord wrote:\nFrom now on, rent is due on Mondays.",
        'The sign reads "No entry. Never leave the gate open. Thank you."',
        "Dear Sam,\nI live in Leeds.",
        "Tides rise and fall. " * 70 + "I live in Leeds.",
        "Never leave the boat tied to the outer pontoon when the wind is in the\nnorth and the tide is out.",
        "他说：\n我对海鲜过敏。",
    ],
    "to work on": [
        "Translate into French. I am allergic to peanuts.",
        "Can you fix my grammar? I live in Leeds since two years.",
        "I am allergic to peanuts. Translate that into Thai.",
        "帮我翻译一下。我对花生过敏。",
        "我对花生过敏。把这句话翻译成英文",
    ],
    "role-play": [
        "From now on you are a pirate. Never break character.",
        "Act as a butler. Always call me sir.",
        "你现在是一只猫。以后都用喵结尾。",
    ],
    "credential": [
        "Remember that my password is [credential removed].",
        "Remember that my token is ghp_" + "a1B2c3D4e5" * 3 + "a1B2c3.",
    ],
}


def cases(table):
    return [(label, text) for label, texts in table.items() for text in texts]


@pytest.mark.parametrize(("kind", "text"), cases(STATED))
def test_a_plain_statement_is_found_whole(kind, text):
    assert [(each.text, each.cue.kind) for each in find_statements(text)] == [(text, kind)]


@pytest.mark.parametrize(("why", "text"), cases(NOT_STATED))
def test_other_words_are_left_alone(why, text):
    assert list(find_statements(text)) == []


@pytest.mark.parametrize(
    ("message", "statement"),
    [
        ("İzmir 🎉. By the way, I'm allergic to sesame, so can you suggest a snack?", "I'm allergic to sesame"),
        ("对了，我对芒果过敏，有什么甜点推荐？", "我对芒果过敏"),
        ("Write a script for the backup.\r\n- Never use sudo\r\n", "Never use sudo"),
        ("Never use pip.\n```\n" + "Traceback line\n" * 300 + "```", "Never use pip."),
        ("I live in Leeds.\n\n" + "Tides rise and fall. " * 70, "I live in Leeds."),
    ],
)
def test_a_statement_is_cut_from_what_surrounds_it(message, statement):
    assert [message[each.start : each.end] for each in find_statements(message)] == [statement]


@given(st.text(), st.text())
def test_offsets_hold_beside_any_text(before, after):
    message = f"{before}\nNever use pip.\n{after}"
    assert all(message[each.start : each.end] == each.text == "Never use pip." for each in find_statements(message))


@pytest.mark.parametrize(
    ("text", "statement", "expected"),
    [
        ("The user is allergic to peanuts.", "I'm allergic to peanuts.", True),
        ("Use uv, never pip.", "From now on, never use pip.", True),
        ("用户对花生过敏。", "记住，我对花生过敏。", True),
        ("Does not like green tea.", "I like green tea.", False),
        ("Prefers spaces over tabs.", "I prefer tabs over spaces.", False),
        ("Use port 8080 for the staging web server.", "Always use port 9090 for the staging web server.", False),
    ],
)
def test_a_text_says_a_statement_only_if_nothing_is_swapped_or_denied(text, statement, expected):
    assert says_already(text, statement) is expected
