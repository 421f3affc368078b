"""What a person and an agent do in a session, for the tests of learning."""

import re

from tests.support import make

RULE = "no, we use uv here, not pip"


def say(space, text, event="UserPromptSubmit", **options):
    return make.hook_output(space, event, text, **options)


def offer(space, text=RULE, **options):
    return re.search(r"keep (\w{4})”", say(space, text, **options)["systemMessage"])[1]


def brief(space, **options):
    return make.hook(space, "SessionStart", session="new", **options)


def remember(space, quote, kind="rule", **more):
    return make.call(space, "remember", title="Order", body="Add columns first.", kind=kind, quote=quote, **more)


def list_codes(space, text, **options):
    return re.findall(r"keep (\w{4})”", say(space, text, **options)["systemMessage"])


def list_rules(space):
    return re.findall(r"^- \[(?:change|confirmed).*?] (.*)", brief(space), re.MULTILINE)
