"""Finds what a developer's prompt says that will outlast its task."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from knowledge.suggestions import prose
from knowledge.suggestions.grammar import either
from knowledge.suggestions.spelling import spell_out
from knowledge.suggestions.work.chinese import CHINESE
from knowledge.suggestions.work.english import ENGLISH
from knowledge.suggestions.work.presuming import CHANGED, HENCEFORTH, SAID_BEFORE
from knowledge.suggestions.work.signs import DECISION, HINT, Score, Signs
from spaces.lib.clauses import HAN
from spaces.lib.sentences import find_spans_outside, split_sentences
from spaces.lib.spans import Span

LONGEST = 300
INLINE_CODE = re.compile(r"(?<!`)`[^`\n]{1,200}`(?!`)")
LEAD_IN = re.compile(
    either(
        r"(?:nope|nah|ok|okay|yes|yeah|so|also|and|but|oh|well|actually|hey|ugh|again|fyi|btw)\b[,.:!— -]+",
        # With no punctuation after it, a negation belongs to the statement: "no axios", "不是 npm".
        r"(?:no|不是?) ?(?:[,.:!—，：！]|- )[,.:!—，：！ ]*",
        r"(?:scratch that|never ?mind|nvm|算了)[,.:!—，：！][ -]*",
        r"wait[, ]+(?=no\b)|(?<=oh )right[, ]+",
        r"(?:不对|错了|好的?|对了|还有|另外|同时|但是|不过|嗯)[，,：:！! ]+",
        r"[-*•] |\d{1,2}[.)、] ?",
    )
    + "*"
)
# A clause that sets a task or asks something is no part of a statement.
TASK = re.compile(
    either(
        r"(?:^|[,;] )(?:(?:so|and|but|now|then) )?(?:can|could|would|will|do|did) (?:you|we|i)\b(?:.*\?|[^,]*)",
        r"[,;] (?:(?:so|please|pls) )?(?:fix|change|redo|update) (?:it|that|this)\W*$",
        r"(?<![前后时候话])[，,；;] ?你[先再]?把[^，,；;]{1,30}(?:删了|删掉|去掉|撤掉|改回去|改一下)吧?\W*$",
        r"(?:^|[，,；;]) ?[^，,；;]{0,8}(?:帮我|帮忙|你可以看看|请你看|看一下|告诉我)[^，,；;]*",
        r"[，,；;](?=\W*(?:请?注意|需要注意|对了|另外))",  # Nor is what comes before an aside.
        r"(?:^|[，,；;])[^，,；;]*(?:[吗呢]|[?？])\W*$",
    )
)
PRESUMES = either(CHANGED, HENCEFORTH, SAID_BEFORE)
NEW_POINT = re.compile(r"(?:and )?(?:also|btw|separately|unrelated)\b|另外|还有|对了")
SHORT = 45
COMMA = re.compile(r"[，,；;]")
LEANS_BACK = re.compile(r"都|要|必须|一律|统一|别忘|记|而不是|每次|这是|以后|改用|换成|别|不")
GOES_ON = re.compile(r"而不?是|你?只|需?要|用|改|因为|否则|不然|如果|都|\S+的时候")
NOT_A_SENTENCE = re.compile(r"(?:[:：{…]|\.\.\.)$|^\[\w+] |[{}|]|=>|\[\[")


class Found(NamedTuple):
    start: int
    end: int
    score: Score


def find_lasting(text: str) -> list[Found]:
    """Return the lasting parts of a normalised prompt, the strongest first. Sentences that follow on are one."""
    text = INLINE_CODE.sub(lambda match: "_" * len(match[0]), text)
    found: list[Found] = []
    for start, end in _list_clauses(text):
        part = text[start:end]
        score = _weigh(spell_out(part))
        if end - start > LONGEST or NOT_A_SENTENCE.search(part):
            continue
        is_next = bool(found) and not text[found[-1].end : start].strip(" !") and end - found[-1].start <= LONGEST
        follows_on = is_next and not NEW_POINT.match(part)
        if score.points < HINT:
            if follows_on and _explains(text[found[-1].start : found[-1].end], part):
                found.append(found.pop()._replace(end=end))
        elif follows_on:
            first = found.pop()
            best = max(first.score, score, key=lambda each: each.points)
            found.append(Found(first.start, end, best._replace(points=best.points + 1)))
        elif lead_in := LEAD_IN.match(part):
            found.append(Found(start + lead_in.end(), end, score))
    return sorted(found, key=lambda each: -each.score.points)


def _explains(news: str, sentence: str) -> bool:
    """Whether a sentence with no signs of its own says what holds after the change that comes before it."""
    is_one_sentence = len(split_sentences(news)) == 1
    is_news = is_one_sentence and bool(re.search(CHANGED, spell_out(news)))
    return is_news and _choose_signs(sentence).sum_shades(sentence) >= 0


def _choose_signs(sentence: str) -> Signs:
    return CHINESE if HAN.search(sentence) else ENGLISH


def _weigh(sentence: str) -> Score:
    """What presumes something earlier is at least a hint, since a memory may be that thing."""
    score = _weigh_signs(sentence)
    if score.points < HINT and re.search(PRESUMES, sentence) and _choose_signs(sentence).sum_shades(sentence) > -HINT:
        return Score(HINT, score.kind or DECISION)
    return score


def _weigh_signs(sentence: str) -> Score:
    """The strongest mark counts in full, and a second adds a point. A Chinese sentence may have English ones too."""
    signs = _choose_signs(sentence)
    marks = signs.find_marks(sentence) + (ENGLISH.find_marks(sentence) if signs is CHINESE else [])
    if not marks:
        return Score(0, "")
    best = max(marks, key=lambda mark: mark.points)
    is_seconded = sum(mark.points >= HINT for mark in marks) > 1
    return Score(best.points + is_seconded + signs.sum_shades(sentence), best.kind)


def _list_clauses(text: str) -> Iterator[Span]:
    for offset, stop in prose.find_own_sentences(text, at_work=True):
        sentence = text[offset:stop]
        tasks = [match.span() for match in TASK.finditer(sentence)]
        parts = find_spans_outside(sentence, tasks) if tasks else [(0, len(sentence.rstrip()))]
        for start, end in parts:
            first, last = _trim_chinese(sentence[start:end])
            yield offset + start + first, offset + start + last


def _trim_chinese(sentence: str) -> Span:
    """Chinese runs many things together with commas. Keep the clauses with signs, and those that they lean on."""
    clauses = find_spans_outside(sentence, (match.span() for match in COMMA.finditer(sentence)))
    texts = [sentence[start:end] for start, end in clauses]
    signed = [at for at, text in enumerate(texts) if CHINESE.find_marks(text)]
    if len(sentence) <= SHORT or not signed:
        return 0, len(sentence)
    first = signed[0] - bool(signed[0] and LEANS_BACK.match(texts[signed[0]]))
    last = signed[-1]
    while last + 1 < len(texts) and GOES_ON.match(texts[last + 1]):
        last += 1
    return clauses[first][0], clauses[last][1]
