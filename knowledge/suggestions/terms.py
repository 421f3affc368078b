"""The words by which a statement is about something."""

import re

from spaces.search.index.analysis import to_search_term
from spaces.search.query.terms import extract_required_terms, is_telling
from spaces.search.query.work_words import COMMON_TERMS

# These put a statement, and are no part of what it is about.
FRAME = re.compile(
    r"\b(?:please|pls|always|anymore|remember|told|said|times?|third|how many|using|prefer|should|must|repo|project"
    r"|going|switch\w*|(?:mov|migrat)(?:ed|ing)|scrap|ditch|drop|stop|quit|avoid|rather|longer|don|doesn|dont|won|ve|ll|re"
    r"|never ?mind|things?|btw|ugh|nah|hate|requirement|policy)\b(?!-)"
    r"|说[过了].{0,4}[次遍]|我们|咱们|这里|项目|仓库|以后|每次|记住|记得|记一下|注意|统一|一律|必须|务必|应该|不要|需要|不对"
    r"|而不?是|使用|说过|改用|换[成回]|[用请别都要]"
)
# Its words are everyday ones, but together they name something.
COMMAND = re.compile(r"(?:\brun(?:ning)? |[跑行用] ?|`)(make [a-z][\w-]*)")
ALTERS = re.compile(
    r"\b(?:chang|modify|touch|edit|alter)(?:e?s|e|ed|ing)?\b"
    r"|修改|改动|改|(?<![启自手活滚拖驱移主被变])动(?![画态作])"
)


def extract_terms(text: str) -> frozenset[str]:
    """Return the terms of a normalised text. All the words for altering are one."""
    plain = ALTERS.sub(" alter ", FRAME.sub(" ", text))
    words = filter(is_telling, extract_required_terms(plain)) if plain.strip() else ()
    return frozenset([*words, *COMMAND.findall(text)])


def select_names(terms: frozenset[str]) -> frozenset[str]:
    """Return the terms that name something, and are not in any developer's sentence."""
    return frozenset(each for each in terms if to_search_term(each) not in COMMON_TERMS and each != "alter")
