from dataclasses import asdict, replace
from itertools import islice
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, WithJsonSchema, model_validator
from pydantic.json_schema import SkipJsonSchema

from changes.recall import Recall
from changes.state.states import deduplicate_changes, find_current_changes
from knowledge.experience import feedback, ranking, recall_log, submissions
from knowledge.memories import graph, standing
from knowledge.models import Memory, Relation, Usage, lesson
from mcpbridge.output import results, shapes
from mcpbridge.output.prompt_block import format_prompt_block
from mcpbridge.output.results import Result, as_json
from mcpbridge.tools.arguments import Arguments
from mcpbridge.tools.knowledge import MemoryKind
from mcpbridge.tools.registry import Group, Offset, Time
from spaces.lib import acting, limits, validation
from spaces.lib.errors import AppError
from spaces.lib.masking import mask
from spaces.models import Space, Status
from spaces.models.actor import Actor
from spaces.search.query import check_query

group = Group("experience")

FactType = Literal["observation", "decision", "constraint", "rule", "evidence", "action", "outcome"]
KnowledgeId = Annotated[int, Field(ge=1, le=2**31)]
# Clients send a name, or an object that describes the agent.
AgentName = Annotated[str | dict[str, Any], WithJsonSchema({"type": "string", "description": "Your name"})]
# The zhiyi-mcp client may ask for more than is given, and must not be refused for it.
AnyLimit = Annotated[int, Field(ge=1)]
Depth = Annotated[int, Field(description="1 to 3"), AfterValidator(lambda depth: min(max(depth, 1), 3))]
FACTS_ROOM = 12_000
MOST_EDGES = 200
# Bytes for each list beside the items, which leave room for one item of the largest size.
SIDE_ROOM = 9_000
SIDE_FACTS_ROOM = 2_000
DECISIONS = 4


class Fact(Arguments):
    type: FactType
    text: str


class Payload(Arguments):
    task: str = ""
    title: str = ""
    observation: str = ""
    decision: str = ""
    action: str = ""
    outcome: str = ""
    constraint: str = ""
    facts: list[Fact] = []
    tags: list[str] = []


class Artifact(Arguments):
    artifact_type: str = "file"
    artifact_role: str = "related"
    content_ref: str = Field(description="A path, commit or URL")
    artifact_url: SkipJsonSchema[str | None] = None  # The zhiyi-mcp client sends it.

    @model_validator(mode="before")
    @classmethod
    def _refer_by_url(cls, given: Any) -> Any:
        has_only_url = isinstance(given, dict) and given.get("artifactUrl") and not given.get("contentRef")
        return given | {"contentRef": given["artifactUrl"]} if has_only_url else given


def _item_shape(item: ranking.Ranked, facts_room: int = FACTS_ROOM) -> Result:
    room = facts_room // len(item.facts)
    return {
        "knowledgeId": item.memory.number,
        "id": str(item.memory.record.uuid),
        "revision": item.memory.revision,
        "title": item.memory.title,
        "knowledgeType": item.memory.kind,
        "facts": [{"type": fact.type, **results.cut_excerpt("text", fact.text, room)} for fact in item.facts],
        "score": item.score,
        "scoreBreakdown": item.breakdown,
        "reliability": item.reliability,
        "repository": item.memory.repository,
        **shapes.format_cautions(item.memory),
    }


def _choose_labels(relation_types: list[str] | None) -> tuple[str, ...]:
    return tuple(validation.check_lines(relation_types or [], "The relation types", limits.LABEL))


@group.tool(read_only=True)
def memory_recall(
    space: Space,
    caller: Actor,
    task: str,
    repository: str = "",
    project: str = "",
    module: str = "",
    current_file: str = "",
    modified_files: list[str] | None = None,
    fact_types: list[str] | None = None,
    knowledge_types: Annotated[
        list[MemoryKind] | None, Field(description="Default: rule, workflow, experience")
    ] = None,
    limit: AnyLimit = 8,
    expand_graph: bool = True,
    graph_depth: Depth = 2,
    graph_relation_types: list[str] | None = None,
    as_of: Time | None = None,
    offset: Offset = 0,
) -> Result:
    """Call before a coding task: get the standing memories, and the confirmed rules, workflows, past fixes and
    decisions that bear on it. Scope arguments lift what matches them. Keep sessionId for memory_feedback."""
    asked_types = [name.lower() for name in validation.check_lines(fact_types or [], "factTypes", limits.LABEL)]
    request = ranking.Request(
        task=check_query(task),
        scope=lesson.Scope(
            repository, project, module, [*filter(None, [current_file]), *(modified_files or [])]
        ).checked(),
        kinds=tuple(knowledge_types or ranking.Request.kinds),
        fact_types=tuple(name for name in asked_types if name in lesson.FactType.values),
        limit=min(limit, limits.RECALL),
        graph_depth=graph_depth if expand_graph else 0,
        relation_labels=_choose_labels(graph_relation_types) or ranking.Request.relation_labels,
        as_of=as_of,
        current_file="".join(lesson.Scope(files=[current_file]).checked().files),
    )
    recall = Recall(space, request.subject)
    items = ranking.rank(recall, request)
    always = standing.find_standing(space, request.repository, as_of)
    asked_decisions = replace(request, kinds=(Memory.Kind.DECISION,), limit=DECISIONS, graph_depth=0)
    # The zhiyi-mcp client always spells the default out.
    has_default_types = set(request.kinds) == set(ranking.Request.kinds)
    decisions = ranking.rank(recall, asked_decisions) if has_default_types else []
    changes = deduplicate_changes([*always.changes, *recall.find_changes(as_of=as_of)])
    given = list(map(ranking.as_standing, always.memories))
    beside = {
        **_side_list("standing", given),
        **(_side_list("decisions", decisions) if has_default_types else {}),
        "promptBlock": format_prompt_block(given, [*items[offset:], *decisions], changes, request.repository),
        **shapes.format_changes(changes, SIDE_ROOM, request.repository),
        **shapes.format_ranking(request.subject),
    }
    if unknown := [f"factTypes.{name}" for name in asked_types if name not in request.fact_types]:
        beside["ignored"] = unknown
    result = results.format_listing("items", [_item_shape(item) for item in items], offset, **beside)
    # A standing memory is given whatever the task, so unless it matches too, it was not expected to help.
    served = [
        *(recall_log.Served(item.memory.pk, True, is_strong=False) for item in given),
        *(
            recall_log.Served(item.memory.pk, True, item.score, not item.is_guess)
            for item in [*items[offset : offset + len(result["items"])], *decisions]
        ),
    ]
    logged = recall_log.log(space, caller, "memory_recall", request.task, served, asdict(request.scope))
    return {"sessionId": str(logged.uuid), **result}


def _side_list(name: str, items: list[ranking.Ranked]) -> Result:
    shown = results.take_fitting([_item_shape(item, SIDE_FACTS_ROOM) for item in items], SIDE_ROOM)
    return {name: shown} | ({f"{name}LeftOut": len(items) - len(shown)} if len(shown) < len(items) else {})


def _mask_for_team(text: str) -> str:
    """A team sees what an agent hands in at once, before its member could take a password out."""
    return mask(text) if acting.person() else text


@group.tool()
def memory_submit(
    space: Space,
    caller: Actor,
    knowledge_type: Literal["experience", "rule", "workflow", "decision"] = "experience",
    type: str = "agent_finished",  # noqa: A002 (the protocol's name)
    title: str = "",
    facts: list[Fact] | None = None,
    payload: Payload | None = None,
    repository: str = "",
    project: str = "",
    module: str = "",
    modified_files: list[str] | None = None,
    artifacts: list[Artifact] | None = None,
    tags: list[str] | None = None,
    actor: AgentName = "",
) -> Result:
    """After a task, submit a lesson that will matter again, for the owner's review. An experience needs facts, or
    payload.observation, decision and action; other types need a title and a fact. Do not submit routine work, secrets,
    or that an existing rule was ignored. A gap in the rules is a `rule` or `workflow`, not an experience."""
    payload = payload or Payload()
    typed = [(fact.type, fact.text) for fact in [*(facts or []), *payload.facts] if fact.text.strip()]
    told = {
        name: getattr(payload, name).strip() for name in ("observation", "decision", "action", "outcome", "constraint")
    }
    if (
        knowledge_type == "experience"
        and not typed
        and not (told["observation"] and told["decision"] and told["action"])
    ):
        raise AppError("An experience needs facts, or payload.observation, payload.decision and payload.action.")
    learned = lesson.Lesson(
        facts=[lesson.Fact(kind, _mask_for_team(text)) for kind, text in dict.fromkeys([*told.items(), *typed])],
        tags=[*(tags or []), *payload.tags],
        scope=lesson.Scope(repository, project, module, modified_files or []),
        artifacts=[
            artifact.model_dump(by_alias=True, exclude_none=True)
            for artifact in artifacts or []
            if artifact.content_ref.strip()
        ],
    )
    title = title or payload.title or limits.shorten(payload.task, limits.TITLE)
    origin = actor if isinstance(actor, str) else as_json(actor)
    name = origin if isinstance(actor, str) else str(actor.get("name") or actor.get("agent") or "")
    memory = submissions.submit(
        space, knowledge_type, _mask_for_team(title), learned, actor=caller.named(name), origin=origin, event=type
    )
    submission = submissions.find_submission(memory)
    return {
        "draftId": str(memory.record.uuid),
        "eventId": str((submission or memory).record.uuid),
        "knowledgeId": memory.number,
        "knowledgeType": memory.kind,
        "status": "pending_review" if memory.status == Status.PENDING else memory.status,
        **shapes.format_contradictions(memory),
    }


@group.tool()
def memory_feedback(
    space: Space,
    caller: Actor,
    knowledge_id: KnowledgeId,
    feedback_type: Literal["used", "helpful", "not_helpful", "outdated", "wrong"],
    session_id: Annotated[str | None, Field(description="From memory_recall")] = None,
    comment: str = "",
) -> Result:
    """Report how a recalled item served you. It moves ranking; `outdated` and `wrong` also ask the owner to look."""
    memory = feedback.get_confirmed_memory(space, knowledge_id)
    counted = feedback.give_feedback(memory, feedback_type, session_id, _mask_for_team(comment), actor=caller)
    return {"recorded": True, "repeated": not counted}


@group.tool(read_only=True)
def memory_graph_explore(
    space: Space,
    center_id: KnowledgeId,
    depth: Depth = 2,
    limit: Annotated[AnyLimit, Field(description="Of edges")] = 50,
    relation_types: list[str] | None = None,
) -> Result:
    """Follow confirmed relations out from one memory. All ids are knowledgeIds."""
    centre = feedback.get_confirmed_memory(space, center_id)
    limit = min(limit, MOST_EDGES)
    if find_current_changes(space, [centre.pk]):
        raise AppError("That memory no longer stands. Call memory_change_recall for what replaced it.")
    walked = [step[2] for step in islice(graph.walk([centre.pk], depth, _choose_labels(relation_types)), limit + 1)]
    ids = {centre.pk, *(pk for relation in walked for pk in (relation.source_id, relation.target_id))}
    nodes = {
        memory.pk: _node_shape(memory) for memory in Memory.objects.of(space).select_related("usage").filter(pk__in=ids)
    }
    shown = walked[:limit]
    while results.count_bytes(result := _graph_shape(centre, shown, nodes)) > results.ROOM:
        shown = shown[: len(shown) * 3 // 4]
    return {"centerId": center_id, "depth": depth, **result, "truncated": len(shown) < len(walked)}


def _node_shape(memory: Memory) -> Result:
    return {
        "id": memory.number,
        "title": memory.title,
        "knowledgeType": memory.kind,
        "module": memory.lesson.scope.module,
        "recallCount": getattr(memory, "usage", Usage()).recalled,
    }


def _graph_shape(centre: Memory, relations: list[Relation], nodes: dict[int, Result]) -> Result:
    ends = dict.fromkeys([centre.pk, *(pk for each in relations for pk in (each.source_id, each.target_id))])
    edges = [
        {
            "sourceId": nodes[each.source_id]["id"],
            "targetId": nodes[each.target_id]["id"],
            "relationType": each.label,
            "confidence": each.confidence,
        }
        for each in relations
    ]
    return {"nodes": [nodes[pk] for pk in ends], "edges": edges}
