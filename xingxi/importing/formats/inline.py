"""Plain text for the formatting that changes what words mean, and for data that is no text."""

import re

FIGURES = "0123456789+-−=()"
RAISED = dict(zip(FIGURES, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾", strict=True))
LOWERED = dict(zip(FIGURES, "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎", strict=True))
# These read the same on the line: an ordinal's ending, a reference such as [1], and signs such as † and ®.
SAME_ON_THE_LINE = re.compile(r"st|nd|rd|th|\[.*\]|\W*")
LINE = re.compile(r"\S(?:.*\S)?")
# A short payload is an example in a text. A long one may be wrapped, and then ends at its bracket or quote.
DATA_URL = re.compile(
    r"""data:[\w/+.;=-]{0,100};base64,
    (?=[a-z0-9+/=%\n]{64}) [a-z0-9+/=%]*+ (?>(?:\n[a-z0-9+/=]{60,}+)*) (?:\n[a-z0-9+/=]++(?=[)"']))?""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)


def struck(text: str) -> str:
    return LINE.sub(r"~~\g<0>~~", text)


def superscript(text: str) -> str:
    return LINE.sub(lambda line: _shifted(line[0], RAISED, "^"), text)


def subscript(text: str) -> str:
    return LINE.sub(lambda line: _shifted(line[0], LOWERED, "_"), text)


def _shifted(text: str, characters: dict[str, str], sign: str) -> str:
    if set(text) <= characters.keys():
        return "".join(characters[character] for character in text)
    return text if SAME_ON_THE_LINE.fullmatch(text) else f"{sign}({text})"


def without_base64(text: str) -> str:
    return DATA_URL.sub("data:…", text)
