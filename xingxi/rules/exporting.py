"""Writes the confirmed rules as Markdown, for a teammate or for a host with no Xingxi."""

import re
from pathlib import Path
from typing import NamedTuple

from django.utils.translation import gettext as _

from changes.state.states import ChangeState
from knowledge.models import Memory
from knowledge.recall.brief import line_up
from knowledge.recall.delivery import Recipient
from knowledge.recall.holding import Holding, get_record, load_holding
from knowledge.suggestions import sets_manner
from mcpbridge.connect.files import Write, read_content, write_all
from spaces.lib.errors import AppError
from spaces.lib.masking import mask
from spaces.models import Space
from xingxi.rules.parsing import BEGIN, END

Kind = Memory.Kind

# Of what holds everywhere, only these are about the work. A rules file is mostly committed, so the rest stays out.
SHARED_KINDS = (Kind.RULE, Kind.AGREEMENT, Kind.DECISION, Kind.WORKFLOW)
HEADING = "## Confirmed rules\n\nXingxi overwrites this block. Change a rule in Xingxi, or add one outside the block."
# Outside code, a host takes in the file that an @ names, and hides what a comment holds.
CODE_OR_SYNTAX = re.compile(r"(?P<code>```.*?```|`[^`\n]*`)|(?<![\w\\])@(?=\S)", re.DOTALL)
NEW_FILE_MODE = 0o644


class Written(NamedTuple):
    rules: int
    removed: list[str]  # lines of the old block, which someone may have typed there


def list_rules(space: Space, repository: str, known: str = "") -> list[Holding]:
    """Return what holds in a repository, but for what the `known` text says already."""
    line = line_up(space, repository, None)
    binding = space.memories.accepted().filter(kind__in=SHARED_KINDS).values_list("pk", "record__current__body")
    shared = {key for key, body in binding if not sets_manner(body)}
    reader = Recipient(space, repository, own_rules=known)
    holding = load_holding(space, [each.key for each in line if not each.is_general or each.key in shared])
    return [each for each in holding if not reader.has_in_own_rules(each) and not get_record(each).private_to_id]


def is_known(space: Space, repository: str) -> bool:
    return any(not each.is_general for each in line_up(space, repository, None))


def format_rules(rules: list[Holding]) -> str:
    return "\n".join([HEADING, "", *map(_format_rule, rules)]) + "\n"


def write_block(space: Space, repository: str, path: Path) -> Written:
    """Put the rules in a file's marked block. Every byte outside it is kept."""
    content = read_content(path)
    before, old_block, after = _split(content or b"", path)
    rules = list_rules(space, repository, (before + after).decode())
    newline = "\r\n" if b"\r\n" in (content or b"") else "\n"
    block = f"{BEGIN}\n{format_rules(rules)}{END}".replace("\n", newline).encode()
    if (updated := before + block + after) != content:
        write_all([Write(path, content, updated)])
    if content is None:
        path.chmod(NEW_FILE_MODE)
    kept = {b"", *map(bytes.strip, updated.splitlines())}
    return Written(len(rules), [line.decode() for line in old_block.splitlines() if line.strip() not in kept])


def _split(content: bytes, path: Path) -> tuple[bytes, bytes, bytes]:
    """Return what lies before the block, in it and after it. A file with none gets it at its end."""
    try:
        content.decode()
    except UnicodeError as error:
        raise AppError(_("%(file)s is not UTF-8, which is what agents read. Save it so.") % {"file": path}) from error
    marks = list(re.finditer(rf"(?m)(?:^|(?<=\A\xef\xbb\xbf))(?:{BEGIN}|{END})(?=[ \t]*\r?$)".encode(), content))
    newline = b"\r\n" if b"\r\n" in content else b"\n"
    if not marks:
        gap = b"" if not content else newline if content.endswith(b"\n") else newline * 2
        return content + gap, b"", newline
    if [mark[0].decode() for mark in marks] != [BEGIN, END]:
        message = _("%(file)s must have one line %(begin)s, and after it one line %(end)s. It was left as it is.")
        raise AppError(message % {"file": path, "begin": BEGIN, "end": END})
    start, end = marks[0].start(), marks[1].end()
    return content[:start], content[start:end], content[end:]


def _format_rule(rule: Holding) -> str:
    if isinstance(rule, ChangeState):
        text = rule.body if rule.change.kind != rule.change.Kind.CONFLICT else f"Disputed: {rule.body}"
    else:
        text = rule.hit.text if rule.is_title_in_text else f"{rule.title}: {rule.hit.text}"
        text += f" (For `{'`, `'.join(files)}`)" if (files := rule.record.memory.lesson.scope.files) else ""
        text = f"(May be out of date.) {text}" if rule.warning else text
    text = CODE_OR_SYNTAX.sub(lambda match: match["code"] or "\\@", mask(text)).replace("<!--", "&lt;!--")
    return "- " + "\n  ".join(text.splitlines())
