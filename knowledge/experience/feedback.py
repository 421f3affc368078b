"""Agents' feedback on what they recalled."""

from django.utils.translation import gettext as _

from knowledge.experience import recall_log
from knowledge.memories import flags
from knowledge.models import AgentRecall, Feedback, Flag, Memory
from spaces.accounts import roles
from spaces.lib import acting, limits, validation
from spaces.lib.errors import AppError, NotFoundError
from spaces.lib.lookup import find
from spaces.models import Role, Space
from spaces.models.actor import AGENT, Actor
from spaces.transactions import write_transaction


def get_confirmed_memory(space: Space, number: int) -> Memory:
    if not (memory := Memory.objects.of(space).accepted().filter(number=number).first()):
        raise NotFoundError(_("No confirmed memory in this space has that knowledgeId."))
    return memory


def give_feedback(
    memory: Memory, verdict: str, recall_id: str | None = None, comment: str = "", *, actor: Actor = AGENT
) -> bool:
    """Record a verdict, and return whether it counted: it counts once for one recall or, with none, for one person.

    A doubt reaches the owner even when it does not count, unless this agent has said the very same before.
    """
    roles.require(memory, Role.CONTRIBUTOR)
    validation.check_text(comment, _("The comment"), limits.COMMENT, required=False)
    recall_log.save_unsaved(only=memory.space_id)
    with write_transaction(memory):
        recall = _recall_that_served(memory, recall_id)
        given = {"comment": comment, "private_to_id": acting.person_id()}
        _row, is_new = memory.feedback.get_or_create(recall=recall, verdict=verdict, defaults=given)
        if is_new:
            # That a guess did not help says nothing against the memory.
            was_guess = recall and recall.served.filter(memory=memory, is_strong=False).exists()
            excused = ["answered_not_helpful"] if was_guess and verdict == Feedback.Verdict.NOT_HELPFUL else []
            recall_log.count([memory], verdict, *excused)
        if verdict in Flag.Reason.values:
            report = (memory, Flag.Reason(verdict), comment, actor)
            if is_new or not flags.was_reported(*report):
                flags.raise_flag(*report)
    return is_new


def _recall_that_served(memory: Memory, recall_id: str | None) -> AgentRecall | None:
    """The named recall, or else the last that served the memory. There may be none."""
    recalls = memory.space.agent_recalls.all()
    if not recall_id:
        return recalls.filter(served__memory=memory).order_by("pk").last()
    if not (recall := find(recalls, recall_id)).served.filter(memory=memory).exists():
        raise AppError("That recall did not return this memory. Give the sessionId of one that did, or leave it out.")
    return recall
