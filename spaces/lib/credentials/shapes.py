"""Credentials that are known by their own form."""

import re
from collections.abc import Iterator

from spaces.lib.credentials.values import value_at
from spaces.lib.spans import Span

# How a kind of key begins, and what follows.
KEYS = {
    "sk-": r"(?=[\w-]{0,40}[A-Z\d]|\w{20})[\w-]{20}",
    **dict.fromkeys(["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"], r"[A-Za-z0-9]{16}"),
    **dict.fromkeys(["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "hf_", "npm_", "gsk_", "xai-"], r"[A-Za-z0-9]{30}"),
    **dict.fromkeys(["shpat_", "dop_v1_"], r"[a-f0-9]{32}"),
    **dict.fromkeys(["glpat-", "GOCSPX-", "ya29.", "pypi-AgE"], r"[\w-]{20}"),
    **dict.fromkeys(["AKIA", "ASIA"], r"[A-Z0-9]{16}"),
    "github_pat_": r"\w{30}",
    "xox": r"[abeprs]-[\w-]{10}",
    "xapp-": r"\d-[\w-]{10}",
    "LTAI": r"[A-Za-z0-9]{12}",
    "AKID": r"[A-Za-z0-9]{32}",
    "AIza": r"[\w-]{35}",
    "SG.": r"[\w-]{22}\.[\w-]{43}",
    "xingxi_": r"[\w-]{40}",
    "eyJ": r"[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{10}",
    "hooks.slack.com/services/": r"T\w{8,12}/B\w{8,12}/\w{20}",
}
# In ASCII mode a Chinese character is a word boundary, as it must be for "密钥是sk-…". The look behind comes after
# the beginning, so that the search can skip to places that begin so.
KEY = "|".join(rf"{re.escape(head)}(?<![\w-]{re.escape(head)}){rest}[\w-]*+" for head, rest in KEYS.items())
PRIVATE_KEY = (
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?>(?:\s++(?:Proc-Type|DEK-Info|Version|Comment): [^\n]{0,200})*)"
    r"[\w\s+/=\\]*+(?:-----END [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----)?"
)
SHAPED = re.compile(f"{KEY}|{PRIVATE_KEY}", re.ASCII)
# An address that lets in whoever knows it: a hook's, a bot's, a private calendar's, or a signed one.
ADDRESS = re.compile(r"https?://[!#-&*-;=?-Z^_a-z|~]++", re.ASCII)
SECRET_PART = re.compile(
    r"""(?:/(?:web)?hook(?:s|b2)?(?=[/.])|/with/key|//(?:hc-ping\.com|sctapi\.ftqq\.com|api\.day\.app))[^?]{0,200}?/
        (?=[\w@-]{0,60}\d)(?=[\w@-]{0,60}[a-z])(?![\w-]{0,60}[-_][a-z]{3,}[-_][a-z]{2,}\b)  # not a page's name
        ([\w@-]{20,}+(?>(?:/[\w@-]{8,}+)*))
    | /bot\d{5,}(?::|%3A)([\w-]{30,}+)
    | /private-([\da-f]{20,}+)
    | [?&](?:sig|[\w-]*signature|sendkey|code|key)=(?=[^&]{0,60}\d)([\w%+/=.-]{20,}+)""",
    re.ASCII | re.VERBOSE | re.IGNORECASE,
)
LONGEST_ADDRESS = 4_000
# The answer to a question for a password has no label. No name has both cases, a digit and such a symbol inside.
ANSWER = re.compile(
    r"""^[ ]{0,8}+(?i:it'?s[ ]|it[ ]is[ ]|try[ ]|use[ ]|就?是[ ]?|用[ ]?)?
    (?=[A-Za-z\d][\w-]{0,30}+[$#@%^&*!])(?=\S{0,31}[a-z])(?=\S{0,31}[A-Z])(?=\S{0,31}\d)
    (?![A-Za-z]++\d\d?!++(?![!-~]))  # a name and its version, exclaimed
    ([\w$#@%^&*!-]{8,32}+)[.。]?[ \r]*+$""",
    re.ASCII | re.VERBOSE | re.MULTILINE,
)
# An account, as people write one before its password.
ACCOUNT = re.compile(r"(?:@[\w-]{1,60}+(?:\.[\w-]{1,60}+){1,4}|(?<![\w/.-])(?:admin|root)) ?/ ?", re.ASCII)


def find(text: str) -> Iterator[Span]:
    yield from (match.span() for match in SHAPED.finditer(text))
    yield from (match.span(1) for match in ANSWER.finditer(text))
    for account in ACCOUNT.finditer(text) if "/" in text else ():
        if (value := value_at(text, account.end())) and value.is_strong and not value.is_placeholder:
            yield value.start, value.end
    for address in ADDRESS.finditer(text) if "://" in text else ():
        found = SECRET_PART.finditer(text, address.start(), min(address.end(), address.start() + LONGEST_ADDRESS))
        yield from (part.span(part.lastindex or 0) for part in found)
