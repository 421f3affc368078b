"""Proposes what rules files say, each rule once."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from django.utils.translation import gettext as _

from knowledge import memories, suggestions
from knowledge.memories import flags
from knowledge.memories.wording import Wording
from knowledge.models import Flag, FlagReport, Memory, Source
from knowledge.models.lesson import Lesson, Scope
from knowledge.review import FlagQueue
from knowledge.sources import documents
from spaces.accounts import roles
from spaces.lib import clones, limits
from spaces.lib.errors import AppError
from spaces.lib.masking import MARKS, mask
from spaces.lib.spans import Span
from spaces.models import Citation, Record, Role, Space, Status
from spaces.models.actor import IMPORT
from spaces.quotes import Quote
from spaces.transactions import write_transaction
from xingxi.rules import finding, parsing
from xingxi.rules.finding import RulesFile

Kind = Memory.Kind

MOST_BYTES = 1024**2
TITLE = 80
LEAD = 120
NOTE_KINDS = {"user": Kind.PREFERENCE, "feedback": Kind.RULE}
BINDS = re.compile(
    r"\b(?:use|run|never|always|must|should|do not|don't|avoid|prefer|keep|write|follow|only|ask|no|rules?|style"
    r"|conventions?|guidelines?)\b|不要|不得|不能|禁止|必须|应该|务必|一律|统一|使用|规范|约定|规则|[请要用]",
    re.IGNORECASE,
)
FORBIDS = re.compile(r"\b(?:never|not|don'?ts?|avoid|forbidden)\b|不要|不得|不能|禁止|避免", re.IGNORECASE)


@dataclass
class Outcome:
    files: list[str] = field(default_factory=list)
    proposed: list[Memory] = field(default_factory=list)
    known: int = 0
    flagged: int = 0  # confirmed memories whose lines have left their files
    skipped: list[tuple[str, str]] = field(default_factory=list)  # a place, and the reason


def import_folder(space: Space, folder: Path) -> Outcome:
    folder = folder.expanduser().resolve()
    if not folder.is_dir():
        raise AppError(_("There is no such folder."))
    root = clones.find_root(str(folder)) or folder
    return import_files(space, finding.find_files(root), clones.identify_here(str(root)))


def import_files(space: Space, files: Iterable[RulesFile], repository: str) -> Outcome:
    roles.require(space, Role.CONTRIBUTOR)
    outcome = Outcome()
    doubts = FlagQueue().pending(space)
    before = doubts.count()
    for each in files:
        try:
            _import_file(space, each, repository, outcome)
        except (AppError, OSError) as error:
            outcome.skipped.append((each.name, str(error)))
    outcome.flagged = max(doubts.count() - before, 0)
    suggestions.list_in_order(outcome.proposed)
    return outcome


def _import_file(space: Space, rules_file: RulesFile, repository: str, outcome: Outcome) -> None:
    file = rules_file.file
    if file.size > MOST_BYTES:
        raise AppError(_("A rules file can have at most 1 MB."))
    text = mask(file.text())  # It is stored only as evidence, which needs no secret.
    outcome.files.append(rules_file.name)
    drafts = list(_draft(rules_file, text, repository))
    if not drafts and not (text.strip() and documents.find_entry(space, file.path)):
        return
    channel = Source.Channel.AGENT if rules_file.is_agents_note else Source.Channel.FILE
    document = documents.Document(file.path, rules_file.name, text, file=str(file.location or ""), channel=channel)
    documents.preview(space, document, restore_deleted=False)
    version = documents.save(space, document).record.current
    author = Memory.Author.AGENT if rules_file.is_agents_note else Memory.Author.IMPORT
    for (start, end), wording in drafts:
        if any(mark in text[start:end] for mark in MARKS):
            line = text.count("\n", 0, start) + 1
            outcome.skipped.append((f"{rules_file.name}:{line}", _("It seems to hold a credential or private text.")))
        elif memory := _propose(space, wording, Quote(version, start, end), author):
            outcome.proposed.append(memory)
        else:
            outcome.known += 1
    _flag_rewritten(version.record, {_read_claim(wording.body, text[slice(*span)]) for span, wording in drafts})


def _flag_rewritten(file: Record, claims: set[str]) -> None:
    """Flag the rules whose words are still there, but in a longer rule, in a comment or under the opposite heading."""
    held = set(map(suggestions.make_key, claims))
    earlier = Citation.objects.filter(version__record__replaced_by=file, owner__memory__author=Memory.Author.IMPORT)
    for citation in earlier.filter(owner__is_live=True).select_related("owner__memory"):
        memory = citation.owner.memory
        claim = _read_claim(citation.owner.versions.earliest("number").body, citation.quote)
        is_reported = FlagReport.objects.filter(flag=memory.pk, note=citation.quote).exists()
        if suggestions.make_key(claim) not in held and not is_reported:
            flags.raise_flag(memory, Flag.Reason.QUOTE_GONE, citation.quote, IMPORT)


def _read_claim(body: str, said: str) -> str:
    """Return a rule without its heading, but for whether that forbids it."""
    return f"never {said}" if body.endswith(said) and FORBIDS.search(body.removesuffix(said)) else said


def _draft(rules_file: RulesFile, text: str, repository: str) -> Iterator[tuple[Span, Wording]]:
    paths = [rules_file.folder + each for each in parsing.read_paths(text)] or list(filter(None, [rules_file.folder]))
    extras = Lesson(scope=Scope(repository, files=paths)).checked().extras
    start, end = parsing.find_body(text)
    if (
        rules_file.is_agents_note
        and (kind := parsing.read_property(text, "type"))
        and 0 < end - start <= parsing.LONGEST
    ):
        title = parsing.read_property(text, "description") or parsing.read_property(text, "name") or text[start:end]
        yield (start, end), Wording(_shorten(title), text[start:end], NOTE_KINDS.get(kind, Kind.CONCEPT), extras)
        return
    for rule in parsing.find_rules(text):
        said = text[rule.start : rule.end]
        joint = ":\n" if rule.is_steps or said.startswith("|") else ": "
        body = f"{limits.shorten(rule.lead, LEAD)}{joint}{said}" if rule.lead else said
        kind = Kind.WORKFLOW if rule.is_steps else Kind.RULE if BINDS.search(body) else Kind.CONCEPT
        yield (rule.start, rule.end), Wording(_shorten(body), body, kind, extras)


def _propose(space: Space, wording: Wording, quote: Quote, author: Memory.Author) -> Memory | None:
    """Propose a rule, unless it has had its card or is known. Its hash outlasts a new heading, and a rejection."""
    scope = wording.lesson.scope
    claim = _read_claim(wording.body, quote.text)
    key = suggestions.make_key(" ".join([claim, scope.repository, *scope.files]))
    if space.suggestions.filter(key=key).exists() or suggestions.is_confirmed(space, claim, scope.repository):
        return None
    with write_transaction(space):
        if memories.find_same_memory(space, wording.checked()):
            return None
        memory = memories.propose(space, wording, [quote], author, actor=IMPORT)
        space.suggestions.create(key=key, memory=memory)
    return memory if memory.status == Status.PENDING else None


def _shorten(text: str) -> str:
    return limits.shorten(text.rstrip(".。"), TITLE)
