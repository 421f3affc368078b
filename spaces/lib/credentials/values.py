"""Reads the value at a place where a credential could be, and says what it looks like."""

import re
from dataclasses import dataclass

from spaces.lib.credentials import words
from spaces.lib.spans import Span

MASK = "[credential removed]"

# A value is judged by this much of it, which keeps the time linear however many labels a text has.
LONGEST = 200
QUOTES = {'\\"': '\\"', '"': '"', "'": "'", "`": "`", "**": "**", "“": "”", "‘": "’", "「": "」", "『": "』"}
QUOTED = re.compile(
    "|".join(
        rf"{left}(?![\s,;)])((?>(?:(?!{right})(?:\\.|[^\n\\])){{1,{LONGEST}}})){right}(?!\w)"
        for left, right in (map(re.escape, pair) for pair in QUOTES.items())
    ),
    re.ASCII,
)
OPENING = re.compile(r"""(?:\\?["'`“‘「『]|\*\*(?!\*))?""")
# An unquoted value ends at a space, a quote, a closing tag, an escaped line end, Chinese, or the next `name=`.
BOUNDARY = r"""[;,&][A-Za-z_ ]{1,30}=|</|\\[n"]|\)\]|\[credential """
CHARACTER = rf"""(?:(?!{BOUNDARY})[!#-&(-_a-~¡-ɏ€]|(?<=\w)['"](?=\w))"""
BARE_HEAD = re.compile(rf"(?>{CHARACTER}{{1,{LONGEST}}})", re.ASCII)
BARE = re.compile(rf"(?>{CHARACTER}*)", re.ASCII)
PHRASE = re.compile(r"[a-z]{4,12}(?: [a-z]{4,12}){3,7}(?=\r?\n|\Z)")
BRACKETS = {")": "(", "]": "[", "}": "{", ">": "<"}

PLACEHOLDER = re.compile(
    r"""
    \$(?:[{(].*|[A-Z_][A-Z\d_]*|[A-Za-z_:\\]+|\d|[\w.]+(?:\[|->).*) | %\w+%        # a variable
    | %(?:\(\w+\))?[sdrv] | \#?\{.*\} | \{\{.* | [:@][a-z_]+ | !(?:Ref|secret|vault)  # a slot in a template
    | <.*> | <[a-z_-]+ | \[.*\] | \[[a-z]+ | \([a-z ]+\)?                          # a description in brackets
    | -{1,2}[a-zA-Z][a-z-]*(?:=.*)?                                                # the next flag
    | .{0,8}(?:\.\.\.|…|\*{3,}|[xX]{4,}).{0,8} | [xX*•_.\#?-]+                     # already hidden
    | (?i:(?:your|insert|enter|replace|example|dummy|placeholder|redacted)(?:[_ -][a-z_ -]*)?)
    | (?i:[a-z_-]+[_-]here|todo|tbd|n/a)
    | (?:~|\.{1,2})?/[a-z_.][\w.-]*(?:/[\w.-]*)* | /Users/.* | [A-Z]:\\.*          # where it is kept
    | \w+://.* | (?:env|file|vault|arn|secret):.*
    """,
    re.VERBOSE,
)
CODE = re.compile(
    r"""
    [a-z_]+(?:[._][A-Za-z\d]+)*[(\[][\w.+,]*[)\]]                  # hash(text), rows[i+1]
    | [a-z][a-z\d]*(?:[._][A-Za-z\d]+)+\(.* | [A-Z][A-Za-z]+\([A-Z][a-z]+  # the start of a longer call
    | [A-Za-z_][\w.:]*\((?:\)|$|[a-z_.]+(?:[(),=\[]|$)).*
    | [A-Za-z_][\w.:]*(?:\[(?:\]|$|\d+\]$|[A-Za-z_]+[\],])|<[A-Za-z]+>).*  # Optional[str], Option<String>
    | (?:[a-z_][A-Za-z_]*\d?|[A-Z][A-Za-z]*)(?:(?:\??\.|::|->)[A-Za-z_]+)+!?  # form.data
    | [a-z_.]+\.[A-Z_][A-Z_\d]* | [a-z]+(?:_[a-z]+)+_v\d+
    | (?:self|this|cls|args|opts|config|settings|process|os|req|request|var|data|[a-z\d]+_\w+)\.[A-Za-z_].*
    """,
    re.VERBOSE,
)
IDENTIFIER = re.compile(r"[a-z]+(?:(?:_[a-z]+)+|(?:[A-Z][a-z]+)+)|[A-Z]+(?:_[A-Z\d]+)+")
# A date, a version, a range, a measure, a mail address or a ticket.
FACT = re.compile(
    r"\d{4}[-/]\d\d?[-/]\d\d?(?:T.*)?|v?\d+(?:\.\d+)+|\d{1,4}(?:[-–]\d{1,3}|\+|[a-z]{1,2})"
    r"|[a-z\d._+-]+@[a-z\d.-]+\.(?:com|org|net|edu|gov|dev|[a-z]{2})|[A-Z]{2,5}-\d{1,5}"
)


@dataclass(frozen=True)
class Value:
    text: str
    start: int
    end: int
    is_quoted: bool

    @property
    def core(self) -> str:
        """Without a mark that may be the sentence's."""
        return self.text.rstrip("!")

    @property
    def is_placeholder(self) -> bool:
        """Whether it says where the credential is or what it is like, in place of giving it."""
        if MASK[:12] in self.text or PLACEHOLDER.fullmatch(self.text) or words.names_a_credential(self.core):
            return True
        return bool(CODE.fullmatch(self.text)) and (not self.is_quoted or self.text.startswith(("os.", "process.")))

    @property
    def is_identifier(self) -> bool:
        return bool(IDENTIFIER.fullmatch(self.text))

    @property
    def is_ordinary(self) -> bool:
        return words.is_ordinary(self.core) or bool(FACT.fullmatch(self.core))

    @property
    def is_odd(self) -> bool:
        """Whether it is spelt as no word is: with digits or symbols among the letters, or with capitals inside."""
        if self.is_ordinary or " " in self.text or not re.search("[A-Za-z]", self.text):
            return False
        return bool(re.search(r"[\d$#@%^&*!?+=~]|[a-z][A-Z]", self.core)) and not self.is_identifier

    @property
    def is_strong(self) -> bool:
        """Whether it meets the usual rules for a password: eight characters, of three kinds."""
        kinds = sum(bool(re.search(kind, self.core)) for kind in ("[a-z]", "[A-Z]", r"\d", "[$#@%^&*!?]"))
        return len(self.text) >= 8 and kinds >= 3 and self.is_odd and not re.search(r"[/=]|\.[a-z]{2,4}$", self.text)

    @property
    def is_random(self) -> bool:
        return len(self.text) >= 16 and self.is_scrambled

    @property
    def is_scrambled(self) -> bool:
        """Whether it changes between digits, small letters and capitals as no name does."""
        changes = len(re.findall(r"\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z][A-Z]|[A-Z][a-z][A-Z])", self.text))
        return " " not in self.text and changes >= 3

    def find_whole_span(self, text: str) -> Span:
        """All of it, where only its head was read."""
        rest = None if self.is_quoted or len(self.text) < LONGEST - 20 else BARE.match(text, self.end)
        return self.start, rest.end() if rest else self.end


def value_at(text: str, position: int) -> Value | None:
    if quoted := QUOTED.match(text, position):
        start, end = quoted.span(quoted.lastindex or 0)
        if (inner := QUOTED.match(text, start)) and inner.end() == end:  # as in **`this`**
            start, end = inner.span(inner.lastindex or 0)
        return Value(text[start:end], start, end, is_quoted=True)
    opening = OPENING.match(text, position)
    if not (bare := BARE_HEAD.match(text, opening.end() if opening else position)):
        return None
    value = _without_punctuation(bare[0])
    return Value(value, bare.start(), bare.start() + len(value), is_quoted=False) if value else None


def phrase_at(text: str, position: int) -> Value | None:
    """Unrelated words that fill the rest of a line, as a passphrase does."""
    phrase = PHRASE.match(text, position)
    if not phrase or sum(map(words.is_ordinary, phrase[0].split())) > 1 or words.names_a_credential(phrase[0]):
        return None
    return Value(phrase[0], *phrase.span(), is_quoted=True)


def _without_punctuation(value: str) -> str:
    """Without what closes the sentence or the code around it."""
    value = value.removesuffix("**") if value.count("*") == 2 else value
    while value and not value.endswith("..."):
        last = value[-1]
        if last not in ".,;:?\\" and not (last in BRACKETS and BRACKETS[last] not in value):
            break
        value = value[:-1]
    return value
