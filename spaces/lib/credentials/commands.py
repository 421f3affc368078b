"""Credentials that are known by their place in an address, a header, a command or a statement."""

import re
from collections.abc import Callable, Iterator
from itertools import chain

from spaces.lib.credentials import words
from spaces.lib.credentials.values import PLACEHOLDER, Value, value_at
from spaces.lib.spans import Span

# The rest of one command, which may be continued over lines.
ARGUMENTS = r"\b(?:[^\n|;&\\]|\\\r?\n?){0,300}?\s"
USER = r"""["']?[^\s:"']{0,100}:"""
# A word without which a pattern need not be tried, and the pattern of what comes before the credential.
LEADS = [
    ("mysql", rf"mysql(?:dump|admin|import|check|sh)?{ARGUMENTS}-p(?!\d+:\d)"),
    ("mariadb", rf"mariadb{ARGUMENTS}-p(?!\d+:\d)"),
    ("mongo", rf"mongo(?:sh|dump|restore|export|import){ARGUMENTS}-p +"),
    ("mongo ", rf"mongo{ARGUMENTS}-u \S{{1,100}} -p +"),
    ("sshpass", r"sshpass +-p *"),
    ("redis-cli", rf"redis-cli{ARGUMENTS}-a +"),
    (" login", rf"(?:docker|podman|registry|az|oc|cf) login{ARGUMENTS}-p[ =]+"),
    ("sqlcmd", rf"sqlcmd{ARGUMENTS}-P *"),
    ("zip ", rf"\b(?:un)?zip{ARGUMENTS}-P +"),
    ("7z", rf"\b7za?{ARGUMENTS}-p"),
    ("ldap", rf"ldap(?:search|add|modify|delete|whoami){ARGUMENTS}-w +"),
    ("mosquitto_", rf"mosquitto_[ps]ub{ARGUMENTS}-P +"),
    ("htpasswd", r"htpasswd +-[a-zA-Z]{0,4}b[a-zA-Z]{0,4} +\S{1,100} +\S{1,100} +"),
    ("curl", rf"curl{ARGUMENTS}(?:-[a-zA-Z]{{0,4}}[uU] *|--(?:proxy-)?user[ =]+){USER}"),
    ("smbclient", rf"smbclient{ARGUMENTS}-U ?[^\s%]{{1,100}}%"),
    ("sudo -s", r"echo +(?=[^\n|]{1,100}\| *sudo -S)"),
    ("chpasswd", rf"echo +(?=[^\n|]{{1,100}}\| *(?:sudo )?chpasswd){USER}"),
    ("pass:", r"-pass(?:in|out)? +pass:"),
    ("requirepass", r"requirepass +"),
    ("identified ", r"(?i:identified (?:with \w{1,40} )?by) +(?=['\"])"),
    ("password '", r"(?:PASSWORD|(?i:(?:with|encrypted|login) password)) (?=')"),
    ("machine ", r"machine \S{1,100}\s+login \S{1,100}\s+password +"),
    ("auth", r"""(?:auth ?= ?|BasicAuth)\(["'][^"'\n]{1,100}["'], ?(?=["'])"""),
]
# These also occur in prose, so their value must be spelt as no word is.
LOOSE_LEADS = [
    ("bearer ", r"(?i:bearer) +"),
    ("authorization", r"""(?i:authorization["']? ?[:=] ?["']?(?:(?:basic|token|bot|apikey) +|(?!bearer)))"""),
    (" -p ", rf"\s(?:-u|--user(?:name)?) \S{{1,100}} -p +(?=\S{{0,20}}[A-Z])|mysql{ARGUMENTS}-p +(?=\S{{0,20}}[A-Z])"),
    ("cookie:", r"(?i:cookie:[^\n]{0,300}?(?:sess(?:ion)?(?:_?id)?|\bsid|auth|jwt))="),
    ("/", r"(?i:\b(?:credentials|creds|log ?in)(?: are| is| with|:)) [\w.@-]{1,60} ?/ ?"),
]
CUE = re.compile("|".join(re.escape(cue) for cue, _pattern in [*LEADS, *LOOSE_LEADS]))
# People leave an @ in a password unescaped, so it runs to the last one.
IN_ADDRESS = re.compile(r"://[^\s:/\[]{0,100}:(?!\d{1,5}[?#,\"')])([^\s/\"`]{3,200})@(?=[\w\[${<])")
# A token in place of a user's name, and the address of a database in Go.
BEFORE_HOST = re.compile(r"https://((?=[A-Za-z]{0,20}\d)\w{20,200})@|:([^\s:$%{<\[]{3,100})@tcp\(", re.ASCII)


def find(text: str, lowered: str) -> Iterator[Span]:
    for match in chain(IN_ADDRESS.finditer(text), BEFORE_HOST.finditer(text)) if "@" in text else ():
        secret = match[group := match.lastindex or 0]
        if not PLACEHOLDER.fullmatch(secret) and not words.names_a_credential(secret):
            yield match.span(group)
    if not CUE.search(lowered):
        return
    yield from _after_leads(LEADS, text, lowered, lambda value: not words.is_common(value.text))
    yield from _after_leads(LOOSE_LEADS, text, lowered, lambda value: value.is_odd and len(value.text) >= 8)


def _after_leads(
    leads: list[tuple[str, str]], text: str, lowered: str, fits: Callable[[Value], bool]
) -> Iterator[Span]:
    for cue, pattern in leads:
        end = 0
        # Compiled when first needed, since a hook starts afresh for each prompt.
        for lead in re.finditer(pattern, text, re.ASCII) if cue in lowered else ():
            if lead.end() >= end and (value := value_at(text, lead.end())) and not value.is_placeholder and fits(value):
                start, end = value.find_whole_span(text)
                yield start, end
