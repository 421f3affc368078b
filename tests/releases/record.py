"""Writes the reference page; with a version, also records what later releases must still open and accept."""

import gzip
import json
import os
import sqlite3
import sys
from contextlib import closing
from datetime import UTC, datetime, timedelta

import time_machine

from tests.benchmarks.rig import set_up_django
from tests.support.installation import ROOT
from tests.support.model_server import model_server


def record_data(installation, folder):
    from knowledge.starmap.chart import build_chart
    from mcpbridge.calls import call_tool
    from spaces.services import create_space
    from tests.support import make
    from tests.support.world import furnish
    from tests.xingxi.importing.exports import gpt_chat, pdf
    from tests.xingxi.importing.helpers import import_files

    ids = furnish(space := create_space("Kept"), "潮汐")
    import_files(
        space, {"chat.json": [gpt_chat("潮汐 imported")], "book.pdf": pdf("Tides turn"), "note.md": b"Old text"}
    )
    import_files(space, {"note.md": b"New text"})
    draft = make.call(
        space, "memory_submit", facts=[{"type": "action", "text": "潮汐 in a.py"}], module="m", tags=["t"]
    )
    make.decision(space, [draft["draftId"]], "accepted")
    make.call(space, "memory_recall", task="潮汐")
    make.call(space, "memory_feedback", knowledgeId=draft["knowledgeId"], feedbackType="outdated")
    with model_server() as model:
        os.environ["XINGXI_MODEL_URL"] = model.url
        answer = make.reply(space, "潮汐?")
    build_chart(space)
    session = {"sessionId": ids["session_id"]}
    calls = [
        ("space_list", {}),
        *(
            (tool, {})
            for tool in ("context_get", "source_search", "conversation_recall", "summary_recall", "session_list")
        ),
        ("source_search", {"query": "tides"}),
        ("knowledge_read", {"entryId": ids["memory_id"]}),
        ("source_read", {"sourceId": ids["source_id"]}),
        ("session_read", session),
        ("summary_read", session | {"summaryId": ids["summary_id"]}),
        ("chat_evidence", {"sessionId": str(answer.session.uuid), "messageId": make.id_of(answer)}),
        ("memory_change_read", {"changeId": ids["change_id"]}),
        ("memory_graph_explore", {"centerId": draft["knowledgeId"]}),
    ]
    write(folder / "answers.json", [[tool, arguments, call_tool(tool, arguments)] for tool, arguments in calls])
    dump(installation, folder / "data.sql")


def record_team(installation, folder):
    """Turns accounts on. Two members then fill a space, long enough ago that no change in it is still to come."""
    from spaces import people
    from spaces.accounts import members
    from spaces.models import Record, Role
    from spaces.services import create_space
    from tests.support import make
    from tests.support.team import acting, as_team_server, live_privately
    from tests.xingxi.moving.lived_in import export, live_in
    from xingxi.accounts import services as accounts

    with as_team_server(), model_server() as model:
        os.environ["XINGXI_MODEL_URL"] = model.url
        with time_machine.travel(datetime.now(UTC) - timedelta(days=30)):
            lead = people.user_named(accounts.add("lead", is_administrator=True).name)
            with acting(lead):
                member = people.user_named(accounts.add("member").name)
                members.set_role(space := create_space("Team"), member, Role.REVIEWER)
                live_in(space)
                shared = make.memory(space, "We deploy on Friday.")
            with acting(member):
                live_privately(space, shared)
        with acting(lead):
            exported = export(space, installation.folder)
        ids, readings = [str(record.uuid) for record in Record._base_manager.filter(space=space)], {}
        for user in (lead, member):
            with acting(user):
                readings[user.username] = {each: reading_of(space, each) for each in ids}
    write(folder / "team.json", readings)
    (folder / "space.jsonl").write_bytes(gzip.decompress(exported.read_bytes()))
    dump(installation, folder / "team.sql")


def reading_of(space, ref):
    """What `read` gives, or None if it is refused."""
    from spaces.lib.errors import AppError
    from tests.support import make

    try:
        return make.call(space, "read", ref=ref)
    except AppError:
        return None


def dump(installation, path):
    with closing(sqlite3.connect(installation.folder / "xingxi.sqlite")) as database:
        (owner,) = database.execute("PRAGMA application_id").fetchone()
        path.write_text("\n".join([f"PRAGMA application_id = {owner};", *database.iterdump(), ""]), "utf-8")


def write(path, data):
    path.write_text(json.dumps(data, ensure_ascii=False, indent=1) + "\n", "utf-8")


def main(version=None):
    installation = set_up_django()
    from tests.releases import interface

    (ROOT / "docs/reference.md").write_text(interface.reference_page(), "utf-8")
    if version:
        (folder := ROOT / "tests/releases" / version).mkdir()  # A release's record is never rewritten.
        snapshot = {"tools": interface.tool_schemas(), "commands": interface.commands(), "routes": interface.routes()}
        write(folder / "interface.json", snapshot)
        record_data(installation, folder)
        record_team(installation, folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
