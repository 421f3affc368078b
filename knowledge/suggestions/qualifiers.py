"""Finds what limits a statement from outside its sentence, without which it would be a wider rule than was meant."""

import re

from knowledge.suggestions.grammar import either
from spaces.lib.spans import Span

LONGEST = 500  # characters of a statement with its qualifiers
ITEM = r"[ \t]*(?:[-*•] |\d{1,2}[.)、])[^\n]*"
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
THIS_TASK = re.compile(r"(?:for|in|on) (?:now|today|this (?!repo|project|codebase))|[^\n]*(?:这次|本次|今天)")
EXCEPTION = re.compile(
    r"[.!。！]*\s{0,4}"
    + either(
        r"(?:except|unless|(?:the )?(?:only |one )?exceptions?|only (?:in|for|when|if)|but (?:not|only))\b",
        r"not (?:in|for|on)\b|(?:[^\n.]|\.(?=\S)){1,60} (?:is|are) (?:exempt|(?:the |an )?(?:only )?exceptions?)\b",
        r"(?:但是?|不过)?(?:除非|除了|[只仅]限)|[^\n。！？]{1,30}(?:除外|例外|不用(?=。|$))",
    )
    + r"(?>(?:[^\n.!?。！？]|\.(?=\S))*)(?:[.!。！]|$)",
    re.MULTILINE,
)


def widen(text: str, span: Span) -> Span | None:
    """Return a statement's span in a normalised text, with the list that scopes it and the exceptions that follow.

    Return None if its list is for this task alone.
    """
    lists = (match.span() for match in SCOPED_LIST.finditer(text))
    start, end = next(((low, high) for low, high in lists if low <= span[0] < high <= low + LONGEST), span)
    if (start, end) != span and THIS_TASK.match(text, start):
        return None
    while (exception := EXCEPTION.match(text, end)) and exception.end() - start <= LONGEST:
        end = exception.end()
    return start, start + len(text[start:end].rstrip())
