"""Compares two statements by what each is for and what each rules out, whatever their wording."""

import re
from dataclasses import dataclass
from functools import lru_cache

from knowledge.suggestions.statements import normalise
from spaces.search.index.analysis import to_search_term
from spaces.search.query.terms import extract_required_terms, is_telling
from spaces.search.query.work_words import COMMON_TERMS

TURN = r"\b(?:but|and use|use|because|with|to|in favou?r)\b|改用|换成|改成|而是|要用"
OBJECT = rf"(?P<object>(?:(?!{TURN})(?:[^,;.!—，；。！]|\.(?=\w)))*)"
# What follows one of these is given up, so a memory that is for it is reversed.
GIVES_UP = (
    r"\b(?:scrap|ditch|drop|forget(?: about)?|no more|(?:stop|quit|no longer|do ?n[o']?t|never|not) us(?:e|ing)"
    r"|not|instead of|rather than|(?:away )?from(?=.* to )|away from|off|replac(?:e|ing))\b"
    r"|(?:不要?|别|不再|不许|禁止)再?使?用|放弃|弃用|而不是|(?:从|把)(?=.*(?:换成|改成|迁))"
)
FORBIDS = r"\b(?:no|never|avoid|stop|without|cannot|over)\b|n't\b|\bdont\b|不要|不需要|不想要|不能|不许|禁止|别"
RULED_OUT = re.compile(rf"(?:{GIVES_UP}|{FORBIDS}){OBJECT}")
GIVEN_UP = re.compile(rf"(?:{GIVES_UP}){OBJECT}")
NEWS = re.compile(
    r"\b(?:now|after all|switch\w*|moved|changed|from now on|going with|back to)\b|现在|改[用成为到]|换成|迁"
)
# These put a statement, and are no part of what it is about.
FRAME = re.compile(
    r"\b(?:please|always|anymore|remember|told|times|using|prefer|should|must|repo|project|going|switch\w*|scrap"
    r"|ditch|drop|stop|avoid|rather|longer|don|doesn|dont|won|ve|ll|re)\b"
    r"|我们|这里|项目|仓库|以后|记住|记得|注意|统一|一律|必须|务必|应该|不要|需要|不对|而不?是|使用|说过|改用|[用请别都要]"
)
ALTERS = re.compile(r"\b(?:chang|modify|touch|edit|alter)(?:e?s|e|ed|ing)?\b|修改|改动|[改动]")
MOST = 0.5


@dataclass(frozen=True)
class Stance:
    wanted: frozenset[str]
    ruled_out: frozenset[str]
    given_up: tuple[frozenset[str], ...]  # each thing that it says to stop using
    is_news: bool

    @property
    def terms(self) -> frozenset[str]:
        return self.wanted | self.ruled_out

    def opposes(self, other: "Stance") -> bool:
        return bool(_name(self.wanted & other.ruled_out) or _name(self.ruled_out & other.wanted))

    def repeats(self, other: "Stance") -> bool:
        """Whether two statements make the same correction."""
        shared = (self.wanted & other.wanted) | (self.ruled_out & other.ruled_out)
        share = len(shared) / (min(len(self.terms), len(other.terms)) or 1)
        is_about_something = bool(_name(shared) or shared & self.ruled_out)
        is_enough = (share > MOST and is_about_something) or (share >= MOST and len(_name(shared)) > 1)
        return is_enough and not self.opposes(other) and not self._swaps(other)

    def is_said_by(self, other: "Stance") -> bool:
        """Whether it adds nothing to another. To name one more thing that the other rules out is to add nothing."""
        new = self.wanted - other.terms if self.wanted & other.wanted else self.terms - other.terms
        return (
            self.repeats(other)
            and not any(each.isascii() for each in _name(new))
            and len(new) <= len(self.terms) * MOST
        )

    def reverses(self, other: "Stance") -> bool:
        """Whether it gives up what another is for, takes up what that ruled out, or gives it a new value."""
        if any(_name(thing) and thing <= other.wanted for thing in self.given_up):
            return True
        takes_up = any(_name(thing) and thing <= self.wanted for thing in other.given_up)
        return self.is_news and (takes_up or self._swaps(other))

    def _swaps(self, other: "Stance") -> bool:
        """Whether both say much the same of one subject, but for one name or number."""
        own, theirs = (_name(each) for each in (self.wanted - other.terms, other.wanted - self.terms))
        are_numbers = any(map(str.isdigit, own)) and any(map(str.isdigit, theirs))
        is_one_name = len(own) == 1 and len(theirs) == 1
        return len(self.wanted & other.wanted) >= 2 and (are_numbers or is_one_name)


@lru_cache(maxsize=1_024)
def read_stance(statement: str) -> Stance:
    text = normalise(statement)
    ruled_out = _extract_terms(" ".join(match["object"] for match in RULED_OUT.finditer(text)))
    wanted = _extract_terms(RULED_OUT.sub(" ", text))
    given_up = tuple(_extract_terms(match["object"]) - wanted for match in GIVEN_UP.finditer(text))
    return Stance(wanted, ruled_out - wanted, given_up, bool(NEWS.search(text)))


def _extract_terms(text: str) -> frozenset[str]:
    plain = ALTERS.sub(" alter ", FRAME.sub(" ", text))
    return frozenset(filter(is_telling, extract_required_terms(plain))) if plain.strip() else frozenset()


def _name(terms: frozenset[str]) -> frozenset[str]:
    """Return the terms that name something, and are not in any developer's sentence."""
    return frozenset(each for each in terms if to_search_term(each) not in COMMON_TERMS and each != "alter")
