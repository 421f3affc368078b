"""Chooses what each event of a session adds to its agent's context."""

from dataclasses import replace

from chat.capture import hooks
from knowledge.recall import prompts, tool_calls
from knowledge.recall.brief import build_brief
from knowledge.recall.delivery import Reason, Recipient
from knowledge.recall.items import RecallItem
from mcpbridge.hooks import last_conversation, log
from mcpbridge.hooks.briefing import format_brief
from mcpbridge.hooks.client.reports import Report
from mcpbridge.hooks.context import ERROR_HEADING, FILE_HEADING, PROMPT_HEADING, Context, record_addition
from mcpbridge.hosts.events import Kind
from mcpbridge.pending import count_pending
from spaces.models import Space

# What a brief that comes late leaves for the prompt that it comes with.
PROMPT_BYTES = 2_000


def choose_context(space: Space, report: Report) -> Context:
    given = [] if report.kind in (Kind.START, Kind.SUBAGENT) else log.list_given(space, report)
    own_rules = "\n".join(report.rules.get(name, "") for name in report.loaded_rules)
    recipient = Recipient(space, report.repository, hooks.find_thread(space, report.identity), given, own_rules)
    context = _brief(recipient, report) if report.wants_brief else Context(report.repository)
    if report.kind == Kind.PROMPT and last_conversation.is_asked_for(recipient, report.text):
        last_conversation.add_to(context, recipient)
        context.add_delivery(PROMPT_HEADING, prompts.choose_confirmed(recipient, report.text))
    elif report.kind == Kind.PROMPT and report.text:
        context.add_delivery(PROMPT_HEADING, prompts.choose_for_prompt(recipient, report.text))
    elif report.kind == Kind.TOOL and report.text:
        context.add_delivery(ERROR_HEADING, tool_calls.choose_for_error(recipient, report.text))
    elif report.kind == Kind.TOOL and report.paths:
        context.add_delivery(FILE_HEADING, tool_calls.choose_for_files(recipient, report.paths))
    return context


def _brief(recipient: Recipient, report: Report) -> Context:
    """A subagent has one task, and a session that has had a brief needs only what is new."""
    brief = build_brief(recipient.space, report.repository, thread=recipient.thread)
    is_first = not (report.subagent or report.kind == Kind.SUBAGENT or (recipient.given and report.kind == Kind.RESUME))
    items = [each for each in (*brief.standing, *brief.others) if isinstance(each, RecallItem)]
    told = [record_addition(item.hit, Reason.OWN_FILE) for item in items if recipient.has_in_own_rules(item)]
    brief = replace(
        brief,
        standing=[each for each in brief.standing if not recipient.knows(each)],
        others=[each for each in brief.others if not recipient.knows(each)],
        last_prompts=brief.last_prompts if is_first else [],
    )
    pending = count_pending(recipient.space) if is_first else 0
    context = format_brief(brief, pending, PROMPT_BYTES if report.kind == Kind.PROMPT else 0)
    context.additions += [] if recipient.given else told
    return context
