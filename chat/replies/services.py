"""Generates replies. Each is a job, so it outlives the page that asked, and a session has one at a time."""

import time
from contextlib import closing

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from chat import sessions
from chat.models import Message, Reference, Reply, Role, Session
from chat.replies import context, fitting, prompt
from chat.topics import services as topics
from spaces import jobs
from spaces.accounts import roles
from spaces.lib.errors import AppError, NotFoundError
from spaces.llm import model_settings
from spaces.llm.context_size import fit_to_server
from spaces.llm.endpoint import ModelError
from spaces.llm.reasoning import strip_reasoning
from spaces.models import Job, Space
from spaces.models import Role as MemberRole
from spaces.transactions import after_write, write_transaction, writes

DRAFT_SECONDS = 0.1


def list_replies(session: Session) -> QuerySet[Reply]:
    jobs.fail_abandoned()
    return Reply.objects.filter(job__thread=session.thread).select_related("job").order_by("pk")


def say(session: Session, body: str, client_id: str) -> None:
    """Save what the user typed, and start a reply if they can have one. If not, the page says why."""
    if model_settings.is_ready() and roles.may(session, MemberRole.CONTRIBUTOR):
        ask(session, body, client_id)
    else:
        _keep_interrupted(session)
        sessions.append(session, Role.USER, body, client_id)


@writes
def say_first(space: Space, body: str, client_id: str) -> Session:
    """Start a conversation with the user's message. Sending it again finds the same one."""
    session = sessions.open_session(space, f"page:{client_id}")
    say(session, body, client_id)
    return session


def ask(session: Session, body: str, client_id: str) -> Reply:
    """Save the user's message, and start its reply. Asking again does not pay again."""
    with write_transaction(session):
        _keep_interrupted(session)
        question = sessions.append(session, Role.USER, body, client_id)
        reply = list_replies(session).filter(question=question).last()
        if reply and (reply.job.is_active or (reply.answer_id and not reply.job.error)):
            return reply
        _refuse_if_busy(session)
        if model_settings.is_ready():
            return _start(question)
    return _start(question)  # Outside the transaction, so that its refusal keeps the message.


def _refuse_if_busy(session: Session) -> None:
    if list_replies(session).filter(job__status__in=Job.ACTIVE).exists():
        raise AppError(_("A reply is still being written in this conversation. Wait for it, or stop it."))


def _start(question: Message) -> Reply:
    session = question.session
    roles.require(session, MemberRole.CONTRIBUTOR)
    with write_transaction(session):
        _refuse_if_busy(session)
        _keep_interrupted(session)
        with _in_own_time_zone(session.space):
            instructions = prompt.build_instructions(session.space)
        options = model_settings.require_options_for_prompt([{"content": instructions}, {"content": question.body}])
        job = jobs.create(session.space, Job.Kind.REPLY, thread=session.thread, options=options)
        reply = Reply.objects.create(job=job, question=question, instructions=instructions)
        if attempt := jobs.claim(job):
            after_write(lambda: jobs.execute_in_thread(attempt, run))
    return reply


def retry(session: Session) -> Reply:
    question = sessions.list_messages(session).filter(role=Role.USER).last()
    if not question or question.is_deleted:
        raise AppError(_("There is no message to reply to yet."))
    return _start(question)


@fit_to_server
def run(attempt: jobs.Run) -> None:
    from spaces.llm import calls, protocol  # httpx would slow every start.

    reply = attempt.job.reply
    endpoint = model_settings.get_endpoint(attempt.job.options)
    with _in_own_time_zone(reply.job.space):
        gathered = context.gather_context(reply)
    with attempt.commit(), _in_own_time_zone(reply.job.space):
        gathered = context.drop_vanished(reply, gathered)
        reply.references.all().delete()  # Those of a prompt that the server found too long.
        references = Reference.objects.bulk_create(fitting.fit(gathered, reply.instructions, endpoint.window))
        reply.reference_count = len(references)
        reply.save(update_fields=["reference_count"])
        attempt.save(result={"leftOut": len(gathered) - len(references)})
        messages = prompt.build(reply.instructions, references)
    content = ""
    saved_at = 0.0
    try:
        with closing(calls.stream(attempt, messages)) as pieces:
            for piece in pieces:
                content += piece
                if time.monotonic() - saved_at > DRAFT_SECONDS and (text := strip_reasoning(content)) != reply.draft:
                    with attempt.commit():
                        reply.draft = text
                        saved_at = time.monotonic()
                        reply.save(update_fields=["draft"])
    except ModelError as error:
        if not (text := strip_reasoning(content)).strip():
            raise
        _finish(attempt, text, status=Job.Status.FAILED, error=str(error))  # What was written was paid for.
    else:
        if not (text := strip_reasoning(content)).strip():
            raise protocol.build_empty_error(endpoint)
        _finish(attempt, text, status=Job.Status.DONE, done=1)


def _in_own_time_zone(space: Space) -> timezone.override:
    """The model must count days as the person's topics do, wherever the server is."""
    return timezone.override(topics.get_settings(space).zone)


def _finish(attempt: jobs.Run, text: str, **outcome: object) -> None:
    with attempt.commit():
        keep(attempt.job.reply, text)
        attempt.save(**outcome)


def keep(reply: Reply, text: str) -> None:
    # Xingxi's own replies are not searched, since they repeat what was recalled.
    client_id = f"reply:{reply.job.uuid}"
    reply.answer = sessions.append(reply.question.session, Role.ASSISTANT, text, client_id, is_searchable=False)
    reply.draft = ""
    reply.save()


@writes
def _keep_interrupted(session: Session) -> None:
    """Make a message of what was written when a reply's process stopped, before anything else follows it."""
    reply = list_replies(session).last()
    if not reply or reply.job.is_active or not reply.draft.strip():
        return
    later = sessions.list_messages(session).filter(record__position__gt=reply.question.position)
    if not later.filter(role=Role.USER).exists():
        keep(reply, reply.draft)


@writes
def stop(session: Session) -> None:
    """Stop a conversation's reply. What has been written so far stays, as a message marked as stopped."""
    reply = list_replies(session).last()
    if reply and jobs.cancel(reply.job) and reply.draft.strip():
        keep(reply, reply.draft)


def wait_for(reply: Reply) -> Message:
    session = reply.question.session
    while (latest := list_replies(session).filter(pk=reply.pk).first()) and latest.job.is_active:
        time.sleep(DRAFT_SECONDS)
    if not latest:
        raise NotFoundError(_("This conversation has been deleted."))
    if latest.job.error or not latest.answer:
        raise AppError(latest.job.error or _("The reply was stopped."))
    return latest.answer
