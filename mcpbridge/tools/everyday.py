from typing import Annotated, Literal

from pydantic import Field

from changes.recall import Recall
from changes.services import Statement, get_record
from changes.state.states import ChangeState
from chat.topics.services import list_foremost
from knowledge import proposals, suggestions
from knowledge.experience import recall_log
from knowledge.memories import duplicates
from knowledge.memories.wording import Wording
from knowledge.models.lesson import Lesson, Scope
from knowledge.recall import brief, ranking
from knowledge.recall.items import KIND_NAMES, RecallItem, mask_items, warn_of_rejected
from knowledge.recall.overruled import add_later_words, with_later_words
from mcpbridge.output import reading, shapes
from mcpbridge.output.items import Budget
from mcpbridge.output.results import Result
from mcpbridge.pending import count_pending
from mcpbridge.tools.knowledge import MemoryKind
from mcpbridge.tools.registry import Group, Offset, Time
from spaces.lib import limits, repositories, validation
from spaces.lib.credentials.echoes import mask_echoes
from spaces.lib.errors import AppError
from spaces.lib.lookup import make_ref
from spaces.lib.masking import mask
from spaces.models import Record, Space
from spaces.models.actor import Actor
from spaces.quotes import Quote
from spaces.search.scope import Scope as SearchScope
from spaces.text.outgoing import mask_repeats

group = Group("everyday")

ItemKind = Literal["memory", "said", "answer", "summary", "source"]
Repository = Annotated[str, Field(description="Its git URL, owner/name or folder")]
CHARACTERS_AN_ITEM = 500
EVERYWHERE = "*"
PRIVATE = "Only the user sees this, in their Review. The team gets it once they share it there."


def _identify_repository(repository: str) -> str:
    if repositories.is_relative(repository.strip()):  # The server's working folder need not be the agent's.
        raise AppError("Give the repository's git URL, owner/name, or the full path of its folder.")
    return repositories.identify(validation.check_text(repository, "repository", limits.REFERENCE, required=False))


@group.tool(read_only=True)
def recall(
    space: Space,
    caller: Actor,
    query: Annotated[str, Field(description="A plain question; empty for the brief")] = "",
    budget: Annotated[int, Field(ge=100, le=limits.BUDGET, description="Characters")] = 6_000,
    kinds: list[ItemKind] | None = None,
    repository: Repository = "",
    as_of: Time | None = None,
) -> Result:
    """Search all that the owner keeps, best first. Only a `memory` is confirmed; `said` is their own past words,
    `answer` an assistant's, `source` raw notes. `changes` overrule anything older. No items means nothing is known."""
    repository = _identify_repository(repository)
    wanted = [kind for kind, name in KIND_NAMES.items() if name in (kinds or ())]
    if query.strip():
        most = max(budget // CHARACTERS_AN_ITEM, 3)
        found = ranking.recall_items(
            Recall(space, query), most, SearchScope(as_of=as_of), kinds=wanted, repository=repository
        )
        add_later_words(space, found.items, as_of)
        items = mask_items(warn_of_rejected(space, found.items))
        changes = with_later_words(space, found.changes, as_of)
    else:
        start = brief.build_brief(space, repository, as_of)
        line = [*start.standing, *start.others, *start.last_prompts]
        items = [each for each in line if isinstance(each, RecallItem) and (not wanted or each.record.kind in wanted)]
        changes = [each for each in line if isinstance(each, ChangeState)]
    filled = Budget(budget, count_pending(space), repository)
    if not query.strip():
        filled.add_topics([] if as_of else list_foremost(space))
    result = filled.fill(items, changes, query.strip())
    served = [recall_log.Served.of(item.hit)._replace(is_strong=not item.is_guess) for item in filled.items]
    served += [recall_log.Served(each.change.pk, is_memory=False) for each in filled.changes]
    recall_log.log(space, caller, "recall", query, served, {"repository": repository})
    return result


@group.tool(read_only=True)
def read(space: Space, ref: str, offset: Offset = 0) -> Result:
    """Open an item whole: a memory with its quotes, a source, or a message with the turns around it.
    One with a currentChange no longer stands."""
    return reading.read(space, get_record(space, ref), offset)


@group.tool()
def remember(
    space: Space,
    caller: Actor,
    title: str,
    body: str,
    kind: MemoryKind,
    quote: Annotated[str, Field(description="The user's or a source's words that show it, verbatim")],
    ref: Annotated[str, Field(description="Where the quote is, if not in the user's words")] = "",
    always: Annotated[bool, Field(description="Suggest that it lead every brief")] = False,
    repository: Annotated[str, Field(description="Where it holds; * for everywhere. Default: where it was said")] = "",
    paths: Annotated[list[str] | None, Field(description="Globs of its files")] = None,
    replaces: Annotated[str, Field(description="The ref of a statement that no longer stands")] = "",
    how: Annotated[
        Literal["correction", "change", "conflict"], Field(description="It was wrong, has changed, or is disputed")
    ] = "change",
) -> Result:
    """Propose a correction, rule or fact that will outlast this task, worded to stand alone; with `replaces`, a
    change. Only the owner confirms."""
    place = get_record(space, ref) if ref else None
    evidence = proposals.find_evidence(space, quote, place)
    title, body = (mask_echoes(mask(text), of=f"{quote}\n{body}") for text in (title, body))
    if evidence.found:
        title, body = (mask_repeats(text, evidence.found.version) for text in (title, body))
    if replaces:
        if place and place.kind == Record.Kind.ANSWER and not evidence.found:
            raise AppError("An assistant's answer is never evidence for a change. Quote the user or a source.")
        statement = Statement(how, limits.shorten(title, limits.CHANGE_TITLE), body)
        change = proposals.propose_change(space, statement, get_record(space, replaces), evidence, actor=caller)
        return _proposed(change.record, change.status) | {"similar": []}
    scope = Lesson(
        scope=Scope(_choose_repository(repository, evidence, kind), files=list(map(mask, paths or ())))
    ).checked()
    memory = proposals.propose_memory(
        space, Wording(title, body, kind, scope.extras), evidence, always=always, actor=caller
    )
    similar = [shapes.format_similar(hit, 300) for hit in duplicates.find_similar(memory)]
    return _proposed(memory.record, memory.status) | {"similar": similar, **shapes.format_contradictions(memory)}


def _choose_repository(given: str, evidence: proposals.Evidence, kind: str) -> str:
    if given.strip() == EVERYWHERE:
        return ""
    if given.strip() or not evidence.found:
        return _identify_repository(given)
    return suggestions.find_repository(evidence.found, kind)


def _proposed(record: Record, status: str) -> Result:
    cited = record.citations.select_related("version__record").first()
    evidence = proposals.name_author(Quote(cited.version, cited.start, cited.end)) if cited else "none"
    result: Result = {"ref": make_ref(record.uuid), "id": str(record.uuid), "status": status, "evidence": evidence}
    return result | {"private": PRIVATE} if record.private_to_id else result
