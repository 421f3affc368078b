"""The turns of phrase by which a statement rules something out, gives it up, or goes over to another."""

import re

from knowledge.suggestions.work import presuming
from knowledge.suggestions.work.chinese import DO_NOT

TURN = r"\b(?:but|so|and use|use|because|with|to|in favou?r)\b|改用|换成|改成|换回|而是|要用|[了啊吧呀](?!\w)"
# People who type Chinese with no punctuation part their clauses by a space.
PAUSE = r"(?<=[一-鿿]) (?=[一-鿿])"
OBJECT = rf"(?P<object>(?:(?!{TURN}|{PAUSE})(?:[^,;.!—，；。！]|\.(?=\w)))*)"
# What follows one of these is given up, so a memory that is for it is reversed.
GIVES_UP = (
    rf"{presuming.DROPPING}|{presuming.REMOVED}"
    r"|\b(?:scrap(?:ping|ped)?|drop(?:ped)?|ditch(?:ing|ed)?|rid of|forget(?: about)?|no more"
    r"|(?:stop|quit|no longer|do ?n[o']?t|never|not) us(?:e|ing)"
    r"|(?<!is )(?<!are )not|instead of|rather than|(?:away )?from(?! now\b)(?=.* to )"
    r"|away from|off(?![ -]limits)|replac(?:e|ing)|(?<!is )(?<!was )(?<!been )(?<!got )replaced(?! by| with)"
    r"|no need to(?=.*any ?more))\b"
    r"|(?:不要?|别|不再|不许|禁止)再?使?用|放弃|弃用|而不是|(?:从|把)(?=.*(?:换成|改成|迁))"
)
FORBIDS = (
    r"\b(?:not?|never(?! mind)|avoid|stop|quit|without|cannot|(?<!go )(?<!goes )over(?! to\b))\b|n't\b"
    rf"|不要|不需要|不想要|不能|不许|禁止|{DO_NOT}|不[上写做加走]"
)
# The thing may be named first: "X 不用了", "X was a mistake".
THING = r"(?P<object>[^,，。；;]{1,40}?)"
THING_FIRST = re.compile(
    rf"{THING}(?: ?(?:就|也)?(?:不再?[用要]|弃用|放弃|废弃|下线|停用|不换|(?:已经|被)?删[掉除]?)了"
    r"|(?<!\d) (?:is|are|was|were) (?:out|off|dead|gone|deleted|a mistake))"
    r"(?=\W*$|[^\w ]| [一-鿿])"
)
# Beside news of something else, a complaint gives the thing up too.
COMPLAINT = re.compile(
    r"把? ?(?P<object>[a-z][a-z\d.+-]*+)"
    r"(?: ?(?:实在|真的?)?(?:太(?![香好棒爽快强]|方便)[一-鿿]{1,3}|[很好]?难用|不行|不好用|不稳定|(?:老|总)是|去掉)"
    r"| ?(?![的里和])[一-鿿]{1,8}(?=[，,] ?(?:改用|换成))"
    r"| (?:(?:is|are|was|got) (?:\w+ )?(?:too \w+|a pain|awful|terrible|unmaintained)|sucks|keeps \w+ing))"
)
# What follows "for" is a successor if it is a tool, and otherwise a purpose.
TRADED = re.compile(r"\b(?:dropp|ditch|scrapp|swapp|trad)(?:ed|ing) (?P<old>\S+) for (?P<new>[\w.+-]*\w)")
RULED_OUT = re.compile(rf"(?:{GIVES_UP}|{FORBIDS}){OBJECT}")
PREPOSITION = re.compile(r"\b(?:for|on|in|at|into|when)\b")
GIVEN_UP = re.compile(rf"(?:{GIVES_UP}){OBJECT}")
NEWS = re.compile(
    rf"\b(?:now|switch\w*|mov(?:e|ing) to|back (?:to|on))\b|现在[是在]|改[成为到]|换[成回 a-z]|还是用|迁"
    rf"|{presuming.CHANGED}|{presuming.HENCEFORTH}"
)
# What is to be done another way: "日志改用 X", "we're switching logging to X".
SWITCHED = re.compile(
    r"(?P<subject>[^,，。；;]+?)(?:改用|换成|换回|改成)|\b(?:switch|mov|migrat)(?:e|ed|ing)? (?P<object>[^,;]+?) to\b"
)
# The thing must end its phrase: to go "back to the X upgrade" is to take up a task.
STAYS = re.compile(
    r"(?:\b(?:stay\w* (?:on|with)|stick\w* (?:to|with)|back (?:to|on)) |还是(?:继续)?用 ?|[换改]回 ?)"
    r"(?P<thing>(?!the )[a-z\d][\w.+-]*?(?: [\w%]+?)??|[一-鿿]{2,6}?)"
    r"(?= ?(?:[,.;!，。；！吧了]|$|(?:for|instead|after all|because|then)\b))"
)
# What a ban is for, where that comes first: "X 不要用 Y". With 了, it tells of a change.
BANNED_FOR = re.compile(r"(?P<case>[^,，。；;]+?)(?:不要?|别|不许|禁止)使?用(?![^,，。；;]*了)")
PERMITS = re.compile(r"\b(?:fine|ok|okay|allowed) now\b|\bcan (?:now )?use\b|(?<!不)可以用")
NAMES_A_WAY = re.compile(r"[用走]|\b(?:use|uses|using|with|through|via)\b")
