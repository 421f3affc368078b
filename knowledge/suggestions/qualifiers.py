"""Finds what limits a statement from outside its sentence, without which it would be a wider rule than was meant."""

import re

from knowledge.suggestions.grammar import either
from knowledge.suggestions.joints import DENIAL
from spaces.lib.spans import Span

LONGEST = 500  # characters of a statement with its qualifiers
ITEM = r"[ \t]*(?:[-*•] |\d{1,2}[.)、])[^\n]*"
IN_A_SENTENCE = r"(?:[^\n.!?。！？]|\.(?=\S))"
WORDS = rf"{IN_A_SENTENCE}{{1,60}}"
# A list under a line that says where or when its items hold.
SCOPED_LIST = re.compile(
    r"^"
    + either(
        r"(?:for|in|inside|under|on|when|whenever|if)\b[^\n.]{1,60}",
        r"(?:对于|关于|针对|在|如果)[^\n。]{1,30}|[^\n。]{1,30}(?:时|时候|[里中下]面?)",
    )
    + rf"[:：]\s*(?:\n{ITEM})+",
    re.MULTILINE,
)
# A sentence that says only where the next one holds.
SCOPING = re.compile(
    r"(?:^|(?<=[.!?] )|(?<=[。！？]))"
    + either(
        rf"(?:(?:this|what follows|the following) (?:\w+ )?(?:is|applies|goes) (?:only |just )?(?:about|for|to)"
        rf"|(?:only |just )?(?:about|as for|regarding)|(?:only|just) (?:for|in)) {WORDS}\.",
        rf"{WORDS} (?:is|are) (?:different|special|an exception|a special case)\.",
        r"(?:[^\n。]{0,8}[只仅](?:针对|适用于|限)|关于|至于)[^\n。，]{1,30}。",
        r"[^\n。，]{1,30}(?:不一样|特殊|是个?例外)。",
    )
    + r"\s{0,4}\Z",
    re.MULTILINE,
)
# A statement that ends so is about something in the sentences before it.
LEANS_BACK = re.compile(r"(?:\b(?:in )?there|\b(?:an?|the) \w+ one|\bdo (?:that|this)(?: again)?)\W*\Z")
ANTECEDENT = re.compile(
    rf"(?:^|(?<=[.!?] )){IN_A_SENTENCE}{{12,200}}[.!] (?:{IN_A_SENTENCE}{{1,11}}[.!] )?\Z", re.MULTILINE
)
THIS_TASK = re.compile(
    r"[^\n.:]*\b(?:for|in|on|to|about) (?:now|today|this (?!repo|project|codebase))|[^\n。]*(?:这次|本次|今天)"
)
EXCEPTION = re.compile(
    r"[.!。！]*\s{0,4}"
    + either(
        r"(?:except|unless|(?:the )?(?:only |one )?exceptions?|but (?:not|only))\b",
        r"(?:well,? )?(?:(?:only|not) (?:in|for|on)|only (?:when|if)|(?:just|only) until)\b",
        r"(?:that|this)(?:'s| is| goes| applies| holds) "
        r"(?:(?:only|just) (?:in|for|on|to|until)|(?:for|to) (?:all|every))\b",
        rf"{WORDS} (?:is|are) (?:exempt|(?:the |an )?(?:only )?exceptions?)\b",
        r"(?:但是?|不过)?(?:除非|除了|[只仅]限)|[^\n。！？]{1,30}(?:除外|例外|不用(?=。|$))",
    )
    + rf"(?>{IN_A_SENTENCE}*)(?:[.!。！]|$)",
    re.MULTILINE,
)
INSTEAD = re.compile(rf"[.!]* {WORDS} instead(?:[.!]|$)", re.MULTILINE)  # of what a statement bans
# The words must end their clause, since each can also open a task or a rule, as in 作废订单.
RETRACTION = re.compile(
    r"[\s,.!，。！…—-]*(?:(?:actually|wait|no|hm+|oh|ok|sorry|等等|不对|(?:刚才?|上面|前面)我?说?的?|那[句条个]话?)\W*)*"
    + either(
        r"(?:scratch|forget|ignore|disregard) (?:that|what i said)|i take (?:it|that) back",
        r"(?:never ?mind|forget it)(?=\W*$)",
        r"(?:(?:算了|就?当我没说过?|作废|不算数?)[了吧啊哈]?)+",
    )
    + r"(?! ?[\w“「]| \S\S)"
)


def widen(text: str, span: Span) -> Span | None:
    """Return a statement's span in a normalised text, with the words that scope it and the exceptions that follow.

    Return None if its scope is this task alone, or it is taken back at once.
    """
    lists = (match.span() for match in SCOPED_LIST.finditer(text))
    start, end = next(((low, high) for low, high in lists if low <= span[0] < high <= low + LONGEST), span)
    if scoping := SCOPING.search(text, max(end - LONGEST, 0), start):
        start = scoping.start()
    if ((start, end) != span and THIS_TASK.match(text, start)) or RETRACTION.match(text, end):
        return None
    if LEANS_BACK.search(text, start, end) and (before := ANTECEDENT.search(text, max(end - LONGEST, 0), start)):
        start = before.start()
    if DENIAL.search(text, start, end) and (instead := INSTEAD.match(text, end)):
        end = instead.end()
    while (exception := EXCEPTION.match(text, end)) and exception.end() - start <= LONGEST:
        end = exception.end()
    return start, start + len(text[start:end].rstrip())
