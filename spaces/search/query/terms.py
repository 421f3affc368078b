"""The terms of a text that is searched for, or compared with another."""

import re
import unicodedata

from spaces.search.index import analysis, vocabulary
from spaces.search.index.vocabulary import CHINESE_FUNCTION_CHARACTERS, CHINESE_QUESTION_WORDS

FUNCTION_WORDS = frozenset(vocabulary.FUNCTION_WORDS.split())
FUNCTION_CHARACTERS = frozenset(CHINESE_FUNCTION_CHARACTERS)
EVERYDAY_TERMS = frozenset(analysis.analyse(vocabulary.EVERYDAY_WORDS + vocabulary.CHINESE_EVERYDAY_WORDS).split())
CHARACTER_WEIGHT = 0.6
FUNCTION_WEIGHT = 0.3
DOTTED = re.compile(r"\d{1,3}(?:_\d+)+")
SPEECH_WORDS = re.compile(
    r"\b(?:say|talk|tell|mention|discuss|ask|happen|up|remind|recap|summar(?:i|iz|is)|list|show|give|everyth)\b|"
    rf"讨论|发生|总结|回顾|回忆|告诉|一下|[帮请说聊谈讲提问到做干嘛忙都些事{CHINESE_FUNCTION_CHARACTERS}]"
)
WORK_WORDS = re.compile(
    r"\b(?:fix|chang|work|build|built|ship|solv|implement|debug|done|finish|bug|issu|problem|task)\b|"
    r"修复|解决|完成|实现|开发|问题|任务|工作|[修改]"
)


def extract_content_words(text: str) -> list[str]:
    """The words as they were typed, without those that only make it a question, unless there are no others."""
    words = analysis.TOKEN.findall(unicodedata.normalize("NFKC", text))
    # Capitals tell a name from a function word: "IT", "US".
    kept = [word for word in words if word.lower() not in FUNCTION_WORDS or _is_acronym(word, text)]
    return kept if any(word not in analysis.BREAKS for word in kept) else words


def extract_content_tokens(text: str) -> list[str]:
    """Those words, analysed."""
    content = CHINESE_QUESTION_WORDS.sub(" ", analysis.analyse(" ".join(extract_content_words(text))))
    return _strip_breaks(content) or _strip_breaks(analysis.analyse(text))


def _is_acronym(word: str, text: str) -> bool:
    return word in ("IT", "US", "WHO") and not text.isupper()


def _strip_breaks(analysed: str) -> list[str]:
    return [token for token in analysed.split() if token not in ".?"]


def find_compounds(text: str) -> dict[str, str]:
    """For each term that a text has only as part of a compound, that compound's term."""
    words = [analysis.analyse(word).split() for word in extract_content_words(text)]
    alone = {whole for whole, *_parts in words}
    # "v3.1.2" has "3.1.2" as a second whole, which is the one that other texts will share.
    return {
        part: next((each for each in parts if is_dotted(each)), whole)
        for whole, *parts in words
        for part in parts
        if part not in alone
    }


def is_dotted(term: str) -> bool:
    """Whether a term is a number of several parts that is no date, such as a version or an address."""
    return bool(DOTTED.fullmatch(term))


def weigh_terms(text: str) -> dict[str, float]:
    terms = {}
    for token in extract_content_tokens(text):
        if not analysis.RUN.match(token) or len(token) == 1:
            terms[token] = 1.0 if is_wordlike(token) else FUNCTION_WEIGHT
            continue
        for term in [*token, *analysis.pairs(token)]:
            weight = CHARACTER_WEIGHT if len(term) == 1 else 1.0
            terms.setdefault(term, weight if is_wordlike(term) else weight * FUNCTION_WEIGHT)
    return terms


def is_wordlike(term: str) -> bool:
    return FUNCTION_CHARACTERS.isdisjoint(term)


def is_telling(term: str) -> bool:
    """Whether a term says what a text is about."""
    return len(term) > 1 and term not in EVERYDAY_TERMS and term not in FUNCTION_WORDS and is_wordlike(term)


def extract_required_terms(text: str) -> set[str]:
    """The terms that a text holds if it has every word of the query."""
    terms = set()
    for token in extract_content_tokens(text):
        if not analysis.RUN.match(token):
            terms.add(token)
            continue
        # 的 joins words that need not stand side by side in the text.
        for run in token.replace("的", " ").split() or [token]:
            terms.update(analysis.pairs(run) or [run])
    return terms


def holds_every_word(text: str, query: str) -> bool:
    required = extract_required_terms(query)
    return bool(required) and required <= analysis.index_terms(analysis.analyse(text))


def build_phrase_term(phrase: str) -> str:
    """What to look for in analysed text to find some words side by side. Chinese may go on with no space."""
    words = " ".join(_strip_breaks(analysis.analyse(phrase)))
    before, after = ("" if analysis.RUN.match(edge) else " " for edge in (words[:1], words[-1:]))
    return f"{before}{words}{after}"


def names_no_subject(text: str) -> bool:
    """Whether a question has no subject, as "What did we talk about last week?" has none without its time."""
    return not _strip_breaks(_strip_speech_words(text))


def names_only_work(text: str) -> bool:
    """Whether a question has no subject but work in general, as "Which bugs did we fix?" has none."""
    return not _strip_breaks(WORK_WORDS.sub(" ", _strip_speech_words(text)))


def _strip_speech_words(text: str) -> str:
    words = [word for word in analysis.TOKEN.findall(text.lower()) if word not in FUNCTION_WORDS]
    return SPEECH_WORDS.sub(" ", CHINESE_QUESTION_WORDS.sub("", analysis.analyse(" ".join(words))))
