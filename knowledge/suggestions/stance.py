"""Compares two statements by what each is for and what each rules out, whatever their wording."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from knowledge.suggestions import phrases
from knowledge.suggestions.spelling import spell_out
from knowledge.suggestions.statements import normalise
from knowledge.suggestions.terms import extract_terms, select_names
from knowledge.suggestions.values import Values, differ, read_values
from knowledge.suggestions.work import presuming
from spaces.search.query.work_subjects import Subject, get_subjects

MOST = 0.5
SOME = 0.25
COMMON = 0.5
SURE_OVERLAP = 2  # One name or subject in common is often chance.


@dataclass(frozen=True)
class Stance:
    wanted: frozenset[str]
    ruled_out: frozenset[str]
    objects: frozenset[str]  # of that, the things themselves: "floats" in "no floats for money"
    given_up: tuple[frozenset[str], ...]  # each thing that it says to stop using
    values: Values  # that it is for
    text: str  # as it was read

    @property
    def is_news(self) -> bool:
        return bool(phrases.NEWS.search(self.text))

    @property
    def tells_of_change(self) -> bool:
        return bool(re.search(presuming.CHANGED, self.text) or re.search(presuming.HENCEFORTH, self.text))

    @property
    def is_for_every_case(self) -> bool:
        return bool(re.search(presuming.EVERY_CASE, self.text)) and not re.search(presuming.CHANGED, self.text)

    @property
    def is_reproach(self) -> bool:
        return bool(re.search(presuming.REPROACH, self.text)) and not self.tells_of_change

    @property
    def waives(self) -> bool:
        return bool(re.search(presuming.WAIVES, self.text))

    @property
    def terms(self) -> frozenset[str]:
        return self.wanted | self.ruled_out

    @cached_property
    def resumed(self) -> frozenset[str]:
        """The names and values that it says to stay with, or to go back to."""
        return select_names(extract_terms(" ".join(phrases.STAYS.findall(self.text))))

    @property
    def purpose(self) -> frozenset[str]:
        return extract_terms(self.text.partition(" for ")[2])

    @cached_property
    def subjects(self) -> frozenset[Subject]:
        return _find_subjects(self.terms)

    @cached_property
    def tools(self) -> frozenset[str]:
        return frozenset(each for subject in self.subjects for each in subject.tools & self.wanted)

    @cached_property
    def jobs(self) -> frozenset[str]:
        """The words for what its tools do, which go without saying."""
        return frozenset(word for subject in self.subjects if subject.tools & self.tools for word in subject.words)

    def measure_overlap(self, other: "Stance") -> float:
        """Return how surely two statements are about one thing, where a name or a subject in common counts 1."""
        shared = self.terms & other.terms
        names = select_names(shared)
        subjects = (self.subjects & other.subjects) - _find_subjects(names)
        are_rivals = self._find_rival_tools(other) or self._has_other_means(other)
        return len(names) + COMMON * len(shared - names) + bool(subjects) + bool(are_rivals)

    def recalls(self, other: "Stance") -> bool:
        """Whether it complains of having to say another again. A complaint may name what the other rules out."""
        if self.is_news or not re.search(presuming.SAID_BEFORE, self.text):
            return False
        is_opposed = self.opposes(other) and not self.tools & other.tools
        is_only_its_name = bool(select_names(self.terms)) and self.terms <= other.terms | other.jobs
        return (self.measure_overlap(other) >= SURE_OVERLAP or is_only_its_name) and not is_opposed

    def contradicts(self, other: "Stance") -> bool:
        """Whether two statements on one subject cannot both hold, whichever came first."""
        return self.differs(other) or self.reverses(other) or other.reverses(self)

    def supersedes(self, other: "Stance") -> bool:
        """Whether it tells of a change, given that it is about the same thing as another."""
        if (self.tools and self.tools <= other.tools) or self.is_said_by(other):
            return False
        return self.tells_of_change and (self.differs(other) or bool(re.search(presuming.CHANGED, self.text)))

    def differs(self, other: "Stance") -> bool:
        """Whether each names its own tool for one job, or its own value of one sort."""
        return bool(self._find_rival_tools(other)) or differ(self.values, other.values)

    def is_at_odds(self, other: "Stance") -> bool:
        is_denied = bool(self.wanted & other.ruled_out or self.objects & other.wanted)
        return is_denied or self.differs(other) or self._swaps_a_word(other) or self._has_other_means(other)

    def find_overturned(self, other: "Stance") -> frozenset[str]:
        """Return the names in another that this one gives up, or has its own tool for."""
        return select_names(self.objects & other.wanted) | self._find_rival_tools(other)

    def _find_rival_tools(self, other: "Stance") -> frozenset[str]:
        own = self.tools - other.tools
        theirs = other.tools - self.tools
        return frozenset(tool for each in self.subjects if each.tools & own for tool in each.tools & theirs)

    def opposes(self, other: "Stance") -> bool:
        return bool(select_names(self.wanted & other.objects) or select_names(self.objects & other.wanted))

    def repeats(self, other: "Stance") -> bool:
        """Whether two statements make the same correction."""
        shared = (self.wanted & other.wanted) | (self.ruled_out & other.ruled_out)
        share = len(shared) / (min(len(self.terms), len(other.terms)) or 1)
        is_about_something = bool(select_names(shared) or shared & self.ruled_out)
        is_same_complaint = bool(select_names(self.ruled_out & other.ruled_out)) and len(self.terms & other.terms) > 1
        has_names = len(select_names(shared)) > 1 or is_same_complaint
        is_enough = (share > MOST and is_about_something) or (share >= SOME and has_names)
        is_opposed = self.opposes(other) or self._swaps(other) or self._swaps_a_word(other) or self.differs(other)
        return self.recalls(other) or (is_enough and not is_opposed and self.waives == other.waives)

    def is_said_by(self, other: "Stance") -> bool:
        """Whether it adds nothing to another. To name one more thing that the other rules out is to add nothing."""
        new = self.wanted - other.terms if self.wanted & other.wanted else self.terms - other.terms
        return (
            self.repeats(other)
            and not any(each.isascii() for each in select_names(new))
            and len(new) <= len(self.terms) * MOST
        )

    def gives_up(self, other: "Stance") -> bool:
        return any(select_names(thing) and thing <= other.wanted for thing in self.given_up)

    def is_exception_to(self, other: "Stance") -> bool:
        """Whether it bans something only in a case that another does not speak of."""
        case = extract_terms(ban["case"]) if (ban := phrases.BANNED_FOR.match(self.text)) else frozenset()
        return bool(select_names(case)) and not (case & other.terms or self.is_news)

    def reverses(self, other: "Stance") -> bool:
        """Whether it gives up what another is for, takes up what that ruled out, or gives it a new value."""
        is_permitted = self.is_news and phrases.PERMITS.search(self.text) and select_names(self.wanted & other.objects)
        if self.gives_up(other) or is_permitted:
            return True
        takes_up = other.gives_up(self)
        allowed = self.wanted & other.ruled_out
        takes_up |= len(allowed) >= max(len(other.ruled_out) * MOST, 1) and len(self.terms & other.terms) > 1
        return self.is_news and (takes_up or self._swaps(other) or self._switches(other))

    def _switches(self, other: "Stance") -> bool:
        """Whether it gives a new tool for a subject for which the other names one."""
        subject = extract_terms(
            " ".join(match["subject"] or match["object"] for match in phrases.SWITCHED.finditer(self.text))
        )
        has_two_tools = all(any(map(str.isascii, each)) for each in self._split_names(other))
        is_same_subject = bool(subject) and subject <= other.wanted
        return (
            is_same_subject
            and has_two_tools
            and bool(phrases.NAMES_A_WAY.search(phrases.RULED_OUT.sub(" ", other.text)))
        )

    def _split_names(self, other: "Stance") -> tuple[frozenset[str], frozenset[str]]:
        """Return the names that only this one is for, and those that only the other is."""
        return select_names(self.wanted - other.terms), select_names(other.wanted - self.terms)

    def _swaps_a_word(self, other: "Stance") -> bool:
        """Whether both are for the same but for one word, which may be a common one: "main", "staging"."""
        is_one_each = len(self.wanted - other.terms) == len(other.wanted - self.terms) == 1
        return is_one_each and len(self.wanted & other.wanted) >= 2

    def _has_other_means(self, other: "Stance") -> bool:
        """Whether each says to use its own name for just the same job, though no table knows the two."""
        own, theirs = self.wanted - other.terms, other.wanted - self.terms
        are_names = all(len(each) == 1 and select_names(each) and min(each).isascii() for each in (own, theirs))
        is_same_job = self.wanted & other.wanted and all(
            phrases.NAMES_A_WAY.search(each.text) for each in (self, other)
        )
        return bool(are_names and is_same_job) and not self.tools & other.tools

    def _swaps(self, other: "Stance") -> bool:
        """Whether both say much the same of one subject, but for one name or value."""
        own, theirs = self._split_names(other)
        is_one_name = len(own) == 1 and len(theirs) == 1
        return len(self.wanted & other.wanted) >= 2 and (differ(self.values, other.values) or is_one_name)


def _find_subjects(terms: frozenset[str]) -> frozenset[Subject]:
    return frozenset(subject for term in terms for subject in get_subjects().get(term, ()))


def _spell_out_trade(trade: re.Match[str]) -> str:
    terms = extract_terms(trade["new"])
    is_tool = any(terms & subject.tools for subject in _find_subjects(terms))
    return f"switched from {trade['old']} to {trade['new']}" if is_tool else trade[0]


@lru_cache(maxsize=1_024)
def read_stance(statement: str) -> Stance:
    text = phrases.THING_FIRST.sub(r"不用\g<object>", spell_out(normalise(statement)))
    text = phrases.TRADED.sub(_spell_out_trade, text)
    text = phrases.COMPLAINT.sub(r" 不用\g<object>", text) if phrases.NEWS.search(text) else text
    banned = [match["object"] for match in phrases.RULED_OUT.finditer(text)]
    ruled_out = extract_terms(" ".join(banned))
    objects = extract_terms(" ".join(phrases.PREPOSITION.split(each)[0] for each in banned))
    wanted = extract_terms(phrases.RULED_OUT.sub(" ", text))
    given_up = tuple(extract_terms(match["object"]) - wanted for match in phrases.GIVEN_UP.finditer(text))
    return Stance(
        wanted, ruled_out - wanted, objects - wanted, given_up, read_values(phrases.RULED_OUT.sub(" ", text)), text
    )
