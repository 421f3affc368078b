"""Credentials that are known by a label: a name in code or settings, a flag, or a word in a sentence."""

import re
import string
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from spaces.lib.credentials import words
from spaces.lib.credentials.links import Link, links_at
from spaces.lib.credentials.values import FACT, MASK, Value, phrase_at, value_at
from spaces.lib.spans import Span


class Kind(Enum):
    PASSWORD = auto()  # A person chose it, so it can be any word.
    PIN = auto()
    TOKEN = auto()  # The label has other meanings, so its value must be spelt as no word is.
    KEY = auto()  # The label mostly has other meanings, so its value must look random.


@dataclass(frozen=True)
class Label:
    kind: Kind
    start: int
    end: int
    before: str  # some of the text before it, in lower case
    prefix: str  # the part of its name before it, as "DB_" in DB_PASS


LABEL = re.compile(
    r"pass(?:word|wd|phrase|code)?|pwd?|psk|pin|secret|token|key|auth|salt|credentials?|sk(?<![a-z]sk)"
    r"|密码|密碼|口令|密钥|秘钥|密鑰|金鑰|私钥|令牌|授权码|提取码"
)
# What may end a name after its label. Anything else, as in PASSWORD_FILE or token_type, makes it another thing's name.
SUFFIX = re.compile(r"(?:[_-]?(?:\d{1,2}|base|value|prod|production|dev|test|staging|live|new|old))?(?![a-z\d_])")
NAME_CHARACTERS = string.ascii_letters + string.digits + "_.-"
LONGEST_PREFIX = 40
PASS_OWNER = re.compile(r"(?:db|sql|pg|redis|mail|smtp|ftp|ssh|wifi|admin|root|user|store|key|auth|login|--)[_. -]?\Z")
KEY_OWNER = re.compile(r"(?:api|access|secret|private|app|auth|account|signing|encryption|master|license)[_. -]?\Z")
HARMLESS_KEY = re.compile(
    r"(?:cache|primary|foreign|pub|public|publishable|idempotency|partition|sort|row|object|host)[_. -]?\Z"
)

USER_NAME = re.compile(r"[\w.@-]{1,60} ?/ ?", re.ASCII)
BOTH_NAMED = re.compile(r"(?:user(?:name)?|login|账号|帐号|账户|用户名) ?(?:/|and|和)? ?\Z")
# The rest of a sentence about a password, and the words in it that could lead to one.
REST = re.compile(r"""s?(?![a-z\d_(.=:"'-]| [=:])(?:[^\n.!?。！？]|[.!?](?=\S)|\? (?=it)|？){1,100}""")
LEAD = re.compile(r"(?:\b(?:is|was|are|from|to|not|and|or|it's|try)|,) |[是为為成从從用：，] ?")
VALUE_FIRST = re.compile(
    r"(?<![!-~])[!-~]{8,100}+ ?"
    r"(?:(?:is|as) (?:the|my|our|your)(?: [\w-]{1,20}){0,2} |(?:作为|是|当)[^\0-~，。]{0,6})\Z"
)
CLAUSE_END = re.compile(r"[ \t]{0,20}(?:\Z|[\r\n#(|]|[^\0-~]|[.,;!](?:\s|\Z)|(?:and|but|so|if|btw|now)\b)")
IN_GENERAL = re.compile(r"\b(?:an?|any|every|no)(?: [a-z]+)? \Z")
UNIT = re.compile(
    r" ?(?:bits?|bytes?|char|digits|times|seconds|位(?![于置])|个|字|次|年|加密|编码|格式|哈希|算法|生成)"
)
SETS = re.compile(r"\b(?:set|reset|change|update)")
IN_CALL = re.compile(r"[,)]")


def find(text: str, lowered: str) -> Iterator[Span]:
    end = 0
    for match in LABEL.finditer(lowered):
        if match.start() >= end and (label := _label_at(text, lowered, match)):
            if value := _value_after(label, text, lowered):
                start, end = value.find_whole_span(text)
                yield start, end
            if label.kind is Kind.PASSWORD:
                yield from ((other.start, other.end) for other in _values_around(label, text, lowered))


def _label_at(text: str, lowered: str, match: re.Match[str]) -> Label | None:
    start, end = match.span()
    if text.startswith(MASK, start - 1):
        return None
    if match[0].isascii():
        if suffix := SUFFIX.match(lowered, end):
            end = suffix.end()
        elif not lowered.startswith("passwords ", start):
            return None
    reach = max(0, start - LONGEST_PREFIX)
    prefix = text[reach:start][len(text[reach:start].rstrip(NAME_CHARACTERS)) :]
    before = lowered[reach:start]
    kind = _classify_label(text[start : match.end()], prefix, before)
    return Label(kind, start, end, before, prefix) if kind else None


def _classify_label(label: str, prefix: str, before: str) -> Kind | None:
    is_variable = label.isupper() and prefix.isupper()
    starts_a_word = not prefix[-1:].isalpha() or (label[0].isupper() and prefix[-1].islower())
    match label.lower():
        case "password" | "passwd" | "passphrase" | "passcode" | "密码" | "密碼" | "口令" | "提取码":
            return Kind.PASSWORD
        case "pass" | "pw" | "pwd" if PASS_OWNER.search(before) or (is_variable and starts_a_word):
            return Kind.PASSWORD
        case "secret" if is_variable or prefix.lower().startswith(("client", "jwt", "app")):
            return Kind.PASSWORD
        case "key" if KEY_OWNER.search(before):
            return Kind.PASSWORD if is_variable and "SECRET" in prefix else Kind.TOKEN
        case "secret" | "token" | "密钥" | "秘钥" | "密鑰" | "金鑰" | "私钥" | "令牌" | "授权码":
            return Kind.TOKEN
        case _ if not starts_a_word or HARMLESS_KEY.search(before):
            return None
        case "pw" | "pwd" | "psk":
            return Kind.PASSWORD
        case "pin":
            return Kind.PIN
        case "pass":
            return Kind.TOKEN
        case _:
            return Kind.KEY


def _value_after(label: Label, text: str, lowered: str) -> Value | None:
    for link, start in links_at(lowered, label.end, is_flag=label.prefix.startswith("-")):
        if BOTH_NAMED.search(label.before) and (user := USER_NAME.match(text, start)):
            start = user.end()
        if link is Link.TOWARDS:
            link = Link.SENTENCE if SETS.search(label.before) else Link.BESIDE
        if label.kind is Kind.PASSWORD and link is Link.FIELD and (phrase := phrase_at(text, start)):
            return phrase
        if (value := value_at(text, start)) and _is_credential(value, label, link, text):
            return value
        if link in (Link.SETTING, Link.FIELD):
            break
    return None


def _values_around(label: Label, text: str, lowered: str) -> Iterator[Value]:
    """What looks like a strong password, wherever it stands in a sentence about one."""
    first = VALUE_FIRST.search(text, max(0, label.start - 160), label.start)
    rest = REST.match(lowered, label.end)
    starts = [lead.end() for lead in LEAD.finditer(lowered, *rest.span())] if rest else []
    for start in [first.start(), *starts] if first else starts:
        value = value_at(text, start)
        if value and value.is_strong and not value.is_placeholder and not UNIT.match(text, value.end):
            yield value


def _is_credential(value: Value, label: Label, link: Link, text: str) -> bool:
    if value.is_placeholder or words.is_common(value.core) or UNIT.match(text, value.end):
        return False
    match label.kind:
        case Kind.PASSWORD:
            return len(value.text) >= 3 and _is_password(value, label, link, text)
        case Kind.PIN:
            return link is not Link.BESIDE and value.text.isdigit() and 4 <= len(value.text) <= 8
        case Kind.TOKEN:
            return value.is_random or (len(value.text) >= 8 and _is_token(value, label, link))
        case Kind.KEY:
            return value.is_random or (value.is_strong and _is_key(value, label, link))


def _is_password(value: Value, label: Label, link: Link, text: str) -> bool:
    size = len(value.text)
    is_number = value.text.isdigit()
    if link is Link.BESIDE:
        return size >= 6 and (is_number or (value.is_odd and (value.is_quoted or _has_digit_or_symbol(value))))
    if link is Link.SETTING:
        is_argument = not value.is_quoted and IN_CALL.match(text, value.end) and "(" in label.before
        return value.is_odd or is_number or not is_argument
    if value.is_quoted:
        return not words.is_state(value.core)
    if value.is_odd or is_number:
        return size >= 4
    if link is Link.FIELD:
        is_word = not words.is_state(value.core) and not value.is_identifier and not FACT.fullmatch(value.core)
    else:
        is_word = not value.is_ordinary and not IN_GENERAL.search(label.before)
    # A plain word counts only if nothing follows that it could be the start of, or if no word is so long.
    is_alone = CLAUSE_END.match(text, value.end) or (size >= 16 and value.text.isalpha())
    return is_word and size >= 5 and bool(is_alone)


def _is_token(value: Value, label: Label, link: Link) -> bool:
    is_mixed = value.is_odd and _has_digit_or_symbol(value)
    if link is Link.BESIDE:
        return is_mixed and value.is_strong and value.text.isalnum()
    if link is Link.SENTENCE:
        return is_mixed and (value.is_strong or not re.search(r"[-_]", value.text))
    is_plain = value.text.isascii() and value.text.isalnum() and not value.is_ordinary and not value.is_identifier
    is_long = len(value.text) >= 16 and not value.text.istitle()
    return (
        is_mixed
        or (value.text.isdigit() and link is Link.SETTING)
        or (is_plain and (label.prefix.isupper() or is_long))
    )


def _is_key(value: Value, label: Label, link: Link) -> bool:
    is_variable = link is Link.SETTING and label.prefix.isupper()
    is_no_name = value.is_scrambled or bool(re.search(r"[$#@%!]\d|\d[$#@%!]", value.core))
    return is_variable or (is_no_name and link in (Link.SETTING, Link.FIELD, Link.SENTENCE))


def _has_digit_or_symbol(value: Value) -> bool:
    return bool(re.search(r"[\d$#@%!]", value.core))
