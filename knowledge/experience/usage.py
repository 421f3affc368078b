"""The log of agents' recalls, and their feedback."""

from collections.abc import Sequence
from dataclasses import asdict

from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext as _

from knowledge import flags
from knowledge.experience.ranking import Ranked, Request
from knowledge.models import AgentRecall, Flag, Memory, ServedMemory, Usage
from spaces.models import Space
from xingxi.lib import limits
from xingxi.lib.errors import NotFoundError
from xingxi.lib.lookup import find

LOG_SIZE = 500


def confirmed_by_number(space: Space, number: int) -> Memory:
    if not (memory := Memory.objects.of(space).accepted().filter(number=number).first()):
        raise NotFoundError(_("No confirmed memory in this space has that knowledgeId."))
    return memory


@transaction.atomic
def log_recall(space: Space, request: Request, items: Sequence[Ranked]) -> AgentRecall:
    recall = space.agent_recalls.create(task=request.task, scope=asdict(request.scope))
    ServedMemory.objects.bulk_create(
        ServedMemory(recall=recall, memory=item.memory, score=item.score) for item in items
    )
    count([item.memory for item in items], "recalled")
    space.agent_recalls.filter(pk__in=space.agent_recalls.order_by("-pk").values("pk")[LOG_SIZE:]).delete()
    return recall


def count(memories: Sequence[Memory], total: str) -> None:
    Usage.objects.bulk_create(
        [Usage(memory_id=memory.pk, space_id=memory.space_id) for memory in memories], ignore_conflicts=True
    )
    Usage.objects.filter(memory__in=memories).update(**{total: F(total) + 1})


@transaction.atomic
def give_feedback(memory: Memory, verdict: str, recall_id: str | None = None, comment: str = "") -> bool:
    """Whether it counted: one verdict counts once for one recall, by default the last that served the memory."""
    limits.check_text(comment, _("The comment"), limits.COMMENT, required=False)
    recalls = memory.space.agent_recalls.all()
    recall = find(recalls, recall_id) if recall_id else recalls.filter(served__memory=memory).order_by("pk").last()
    _feedback, is_new = memory.feedback.get_or_create(recall=recall, verdict=verdict, defaults={"comment": comment})
    if is_new:
        count([memory], verdict)
        if verdict in Flag.Reason.values:
            flags.raise_flag(memory, Flag.Reason(verdict), comment)
    return is_new
