"""Turns text into the form that is indexed and matched. Changing it calls for a migration that reindexes.

Analysed text is a line of tokens between spaces: stems, runs of Chinese, and "." or "?" after a sentence.
"""

import re
import unicodedata
from functools import cache, lru_cache
from operator import add

import opencc
import Stemmer

from spaces.search.index.vocabulary import BASE_FORMS

# Scripts that do not mark words with spaces: Han, kana, Hangul and Thai.
UNSPACED = "\u0e01-\u0e4e\u3007\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U000323af"
RUN = re.compile(f"[{UNSPACED}]+")
# Accents, the vowel marks of Hebrew and Arabic, and what only steers typesetting, such as a soft hyphen.
IGNORED = (
    "\u00ad\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"
    "\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed\u200c\u200d\u2060"
)
INDIC = "\u0900-\u0963\u0966-\u0dff"  # Their vowel signs are no letters to a regular expression.
LETTER = rf"[^\W_{UNSPACED}]"
PLAIN_WORD = rf"{LETTER}++(?>(?:(?:\u00ad\n|[{IGNORED}{INDIC}]){LETTER}*+)*)"
# A hyphen, also at a line's end, or the dot in a version or an address.
JOINT = re.compile(r"[-\u2010\u2011](?: ?\n)?|(?<=\d)\.(?=\d)")
WORD = rf"{PLAIN_WORD}(?>(?:(?:{JOINT.pattern}){PLAIN_WORD})*)(?:\+\+|(?<=\b[A-Za-z])#|(?<=[{UNSPACED}][A-Za-z])#)?"
TOKEN = re.compile(rf"[{UNSPACED}]+|{WORD}|[。\n]|[.!?;](?![A-Za-z0-9])|[\u2600-\u27bf\U0001f300-\U0001faff]")
IDENTIFIER_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
DOTTED_NUMBER = re.compile(r"(?<!\d)\d+(?:\.\d+)+")
BETWEEN_DIGITS = re.compile(r"(?<=\d)[-.\u2010\u2011](?=\d)")
UNMARKED = re.compile(f"[{IGNORED}\n]")
# Letters whose stroke or ligature Unicode does not take apart.
PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th", "ى": "ي"}
)
LANGUAGES = {"CYRILLIC": "russian", "ARABIC": "arabic"}
BREAKS = {"。": ".", "\n": ".", ".": ".", "!": ".", ";": ".", "?": "?"}
LONGEST_WORD = 64


class Simplified(dict[int, str]):
    """A table from traditional to simplified characters, filled one by one so that context cannot change the result."""

    def __missing__(self, code: int) -> str:
        self[code] = str(_converter().convert(chr(code)))[0]
        return self[code]


SIMPLIFIED = Simplified()


@cache
def _converter() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")


def analyse(text: str) -> str:
    tokens = TOKEN.findall(unicodedata.normalize("NFKC", text))
    return f" {' '.join([token.translate(SIMPLIFIED) if RUN.match(token) else stems(token) for token in tokens])} "


@lru_cache(maxsize=50_000)
def stems(word: str) -> str:
    """A word's stem, followed by those of its parts if it is a compound such as `e-mail`, `3.1.2` or `parseJson`."""
    if word in BREAKS:
        return BREAKS[word]
    if len(pieces := JOINT.split(word)) > 1:
        wholes = dict.fromkeys(stem(joined(each)) for each in [word, *DOTTED_NUMBER.findall(word)])
        return " ".join([*wholes, *map(stems, pieces)])
    word = word[:LONGEST_WORD]
    parts = IDENTIFIER_PART.findall(word) if word.isascii() else []
    has_parts = len(parts) > 1 or (word.endswith("++") and len(word) > 3)
    return " ".join(stem(part) for part in ([word, *parts] if has_parts else [word]))


def joined(word: str) -> str:
    """A compound as one word. Numbers stay apart, or 1.23 would be 12.3."""
    return JOINT.sub("", BETWEEN_DIGITS.sub("_", word))[:LONGEST_WORD]


def stem(word: str) -> str:
    plain = folded(word)
    if len(plain) == 2 and plain.isdigit():  # 08 is 8, as in a date.
        return plain.removeprefix("0")
    return str(_make_stemmer(plain).stemWord(BASE_FORMS.get(plain, plain))) or word[0]


def stem_all(words: list[str]) -> set[str]:
    """The stems of many folded words in one script."""
    return set(_make_stemmer(words[0]).stemWords([BASE_FORMS.get(word, word) for word in words])) if words else set()


def _make_stemmer(word: str) -> Stemmer.Stemmer:
    """A new one each time, since a stemmer is not safe to share between threads, and is cheap to make."""
    script = "" if word.isascii() else unicodedata.name(word[0], "").partition(" ")[0]
    return Stemmer.Stemmer(LANGUAGES.get(script, "english"), 0)


def folded(word: str) -> str:
    """A word without its case and marks. The Russian й is a letter of its own, by which endings are told."""
    apart = unicodedata.normalize("NFD", word.casefold()).replace("и\u0306", "й")
    return UNMARKED.sub("", apart).translate(PLAIN_LETTERS)


def pairs(run: str) -> list[str]:
    return list(map(add, run, run[1:]))


def index_terms(analysed: str) -> set[str]:
    """The terms of analysed text: stems, and each Chinese run's characters and pairs. No word list is needed."""
    terms: set[str] = set()
    for token in analysed.split():
        if token.isascii() or not RUN.match(token):
            terms.add(token)
        else:
            terms.update(token, map(add, token, token[1:]))
    return terms - {".", "?"}


def count_words(analysed: str) -> int:
    """The length of analysed text in words, where two Chinese characters count as one."""
    return max(1, analysed.count(" ") - 1 + sum(map(len, RUN.findall(analysed))) // 2)


def to_search_term(term: str) -> str:
    """What to look for in analysed text to find the term."""
    return term if RUN.match(term) else f" {term} "
