"""A space with a row in every table that travels, and ways to carry it and look into its file."""

import gzip
import json
from datetime import timedelta
from uuid import uuid4

from django.utils import timezone

from chat import sessions
from chat.models import Pause
from chat.transcripts import save_as_source
from knowledge import memories, relations, sources
from knowledge.experience import recall_log
from knowledge.memories import Wording
from knowledge.memories.deletion import delete_memory
from knowledge.notes import index as notes
from knowledge.starmap.chart import build_chart
from spaces.lib.new_file import new_private_file
from tests.support import make
from tests.xingxi.importing.helpers import import_files
from xingxi.transfer import formats
from xingxi.transfer.importer import import_spaces
from xingxi.transfer.spacefile import exporter

FILES = {"ferry.md": b"The ferry leaves from [[pier]] two.", "pier.md": b"The pier is windy."}
DELETED_FILE = {"gone.txt": b"A ferry that sank."}
RECALLS = "recall context_get source_search conversation_recall summary_recall memory_change_recall"


def live_in(space):
    import_files(space, {"ferry.md": b"The ferry leaves from pier one."})
    import_files(space, FILES | DELETED_FILE)
    sources.delete_source(space.sources.get(origin="gone.txt"))
    space.sources.filter(origin="pier.md").update(gaps=[{"kind": "blank", "pages": "2"}])
    remember(space)
    converse(space)
    use_agents(space)
    notes.catch_up(space)
    build_chart(space)
    recall_log.save_unsaved()


def remember(space):
    first, _twin = (make.memory(space, "The ferry is red.", title) for title in ("One", "Two"))
    # Edited back, it ties with its twin, and only the order of the index decides between them.
    for revision, body in enumerate(["The ferry is green.", "The ferry is red."], 1):
        memories.edit(first, Wording("One", body, "concept"), revision)
    first.drafts.create(space=space, number=1, title="One", body="The ferry is maroon.", details={"kind": "concept"})
    duplicate, kept = make.memory(space, "Ferry tickets cost 5 €, see [[One]]."), make.memory(space, "船票五欧元")
    relations.draw(duplicate, make.standing_rule(space, "Always book the ferry.", "shop"), "depends_on")
    make.change(duplicate, "Ferry tickets cost 6 €.", "change", at=timezone.now() + timedelta(days=9))
    memories.merge(duplicate, kept)
    make.pending(space, "The ferry may have a bar.")
    make.change(line := make.memory(space, "The ferry runs daily."), "The ferry runs weekly.", "change")
    make.change(line, "The ferry runs monthly.", "change")
    delete_memory(make.memory(space, "The ferry is free."))


def converse(space):
    first, *_rest = make.talk(
        space, "I take the ferry at nine. It is cold.", "Nine it is.", "Ferry!", repository="shop"
    )
    sessions.update_session(first.session, title="Harbour plans", recall_enabled=True)
    make.summary(first, "Takes the ferry at nine.")
    save_as_source(first.session)
    make.change(first, "I take the ferry at ten.", passage="I take the ferry at nine.")
    make.reply(space, "When is the ferry?", sessions.open_session(space, "phone"))
    make.change(doomed := make.said(space, "I hate the ferry."), "I like the ferry.")
    sessions.delete_session(doomed.session)
    space.kind = "companion"
    space.save()
    make.said(space, "My ferry trip is tomorrow.")


def use_agents(space):
    facts = [{"type": "action", "text": "Cache the ferry timetable in ferry.py."}]
    lesson = make.call(space, "memory_submit", title="Ferry cache", facts=facts, modifiedFiles=["ferry.py"], tags=["a"])
    memories.accept(memories.get_memory(space, lesson["draftId"]))
    recall = make.call(space, "memory_recall", task="ferry timetable cache")["sessionId"]
    make.call(space, "memory_feedback", knowledgeId=lesson["knowledgeId"], feedbackType="outdated", sessionId=recall)
    make.call(space, "recall", query="ferry")
    make.hook(space, "SessionStart")
    make.hook(space, "UserPromptSubmit", "From now on, always paint the ferry blue.")
    make.call(space, "compile_submit", partId=make.call(space, "compile_next")["partId"], memories=[])
    Pause.objects.create(space=space, end=timezone.now())


def answers(space):
    asked = [make.call(space, tool, query=query) for tool in RECALLS.split() for query in ("ferry", "red", "船票", "")]
    recall_log.unsaved.clear()
    return [answer | {"nextBefore": None} for answer in asked]  # It holds a key.


def export(space, folder):
    with new_private_file(path := folder / f"{uuid4()}.xingxi") as file:
        exporter.write(space, file)
    return path


def bring(path, **options):
    return import_spaces(formats.read(path), **options)[0]


def rows_in(path):
    return [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()][1:-1]


def rewrite(path, rows, **header):
    lines = [{"format": "xingxi-space", "version": 1} | header, *rows, {"rows": len(rows)}]
    path.write_bytes(gzip.compress("".join(f"{json.dumps(line)}\n" for line in lines).encode()))
