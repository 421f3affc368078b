"""What every web and MCP process does in the background, and how it stops."""

import signal
from functools import partial
from typing import NoReturn

from knowledge.experience import recall_log
from knowledge.notes.backlog import catch_up_everywhere
from mcpbridge.hooks.client.spool import Spool
from spaces import jobs
from spaces.db import connections
from spaces.db.sqlite import erasure
from spaces.jobs import worker
from spaces.lib.folder import data_folder
from spaces.models import Job
from spaces.search.embeddings.indexer import embed_waiting
from spaces.search.index.backlog import finish_abandoned
from spaces.search.index.rebuilding import finish_in_background

BACKLOG_SECONDS = 10
SPOOL_SECONDS = 1
CHECK_IN_SECONDS = 20
BACKUP_SECONDS = 600
# A server leaves the hook that started it some quiet. An MCP process steps in only where none has run.
FIRST_BACKUP_SECONDS = 15


def start_threads(*, is_server: bool) -> None:
    connections.release()  # The thread that starts them serves from now on.
    worker.start_thread("jobs", partial(worker.start_next_job, handle_job))
    worker.start_thread("embedding", embed_waiting)
    worker.start_thread("spool", _store_spooled, SPOOL_SECONDS)
    worker.start_thread("backup", _back_up, BACKUP_SECONDS, delay=FIRST_BACKUP_SECONDS if is_server else BACKUP_SECONDS)
    worker.start_thread("writes", partial(recall_log.save_in_a_lull, is_last_chance=False))
    worker.start_thread("catch-up", _catch_up, BACKLOG_SECONDS)
    worker.start_thread("check-ins", _send_check_ins, CHECK_IN_SECONDS, delay=BACKLOG_SECONDS)
    worker.start_thread("rebuild", finish_in_background, BACKLOG_SECONDS)
    worker.start_thread("backlog", finish_abandoned, BACKLOG_SECONDS)


def stop_at_signals() -> None:
    """Stop the process at Ctrl+C or SIGTERM. Call this from the main thread."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda _number, _frame: stop_process())


def stop_process() -> NoReturn:
    worker.stop_process(partial(recall_log.save_in_a_lull, is_last_chance=True))


def handle_job(run: jobs.Run) -> None:
    # Imported at the first job, since an MCP client allows its server little time to start.
    from chat.replies import services as replies
    from chat.summaries import summariser
    from chat.topics import check_ins
    from knowledge.compilation import conflicts, model
    from xingxi.importing import uploads

    handlers = {
        Job.Kind.COMPILE: model.run,
        Job.Kind.CONFLICTS: conflicts.run,
        Job.Kind.SUMMARY: summariser.run,
        Job.Kind.REPLY: replies.run,
        Job.Kind.CHECK_IN: check_ins.run,
        Job.Kind.IMPORT: uploads.run,
    }
    handlers[Job.Kind(run.job.kind)](run)


def _catch_up() -> None:
    """Do what writes have left for later, so that neither they nor a start wait for it."""
    catch_up_everywhere()
    erasure.catch_up()


def _store_spooled() -> None:
    if Spool(data_folder().path).list_waiting():
        from mcpbridge.hooks import local

        local.store_spooled()


def _send_check_ins() -> None:
    from chat.topics import check_ins

    check_ins.send_due()


def _back_up() -> None:
    from xingxi.ops import daily_backups

    daily_backups.take_if_due(data_folder())
