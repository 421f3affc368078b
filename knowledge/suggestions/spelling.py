"""Spells out what people type in haste, so that a pattern need know only one spelling."""

import re

CONTRACTION = re.compile(
    r"\b(?:(?:do|does|did|is|are|was|ca|wo|should|must)n(?=t\b)|i(?=(?:m|ve)\b)|you(?=re\b)|we(?=ve\b)|that(?=s\b))"
)
# These are other words too, except where a clause begins.
OPENING_CONTRACTION = re.compile(
    r"(?:^|[,;:] |\b(?:so|ok|and|but) )(?:we(?=re (?:\w+ing|not|on)\b)|let(?=s )|i(?=d (?:rather|prefer)))"
)
ABBREVIATIONS = {"pls": "please", "plz": "please", "thru": "through", "u": "you", "shd": "should", "w/": "with"}
ABBREVIATION = re.compile(rf"(?<!\S)(?:{'|'.join(ABBREVIATIONS)})(?![\w/-])")


def spell_out(text: str) -> str:
    """Return a normalised text with its apostrophes, and with abbreviations in full. It may grow longer."""
    for pattern in (CONTRACTION, OPENING_CONTRACTION):
        text = pattern.sub(r"\g<0>'", text)
    return ABBREVIATION.sub(lambda match: ABBREVIATIONS[match[0]], text)
