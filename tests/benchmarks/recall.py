"""Recall quality on a public set, through MCP: with keywords, then with an embedding model if one is given."""

import argparse
from statistics import mean

from spaces.lib import limits
from tests.benchmarks import public
from tests.benchmarks.rig import set_up_django, wire_to

CUT_OFFS = {"locomo": 10, "longmemeval": 5, "memdaily": 5, "answers": 3, "cmrc": 1}
SESSIONS = 5


def role_of(key):
    return "assistant" if key.endswith("assistant") else "user"


def store_chat(space, histories):
    from chat import sessions
    from chat.capture import imports
    from chat.turns import Conversation, Turn

    conversations = [
        Conversation(str(number), "", [Turn(key, role_of(key), text.strip(), day) for key, text in turns.items()])
        for number, (day, turns) in enumerate(histories)
        if turns
    ]
    imports.apply_plan(space, imports.plan(space, conversations, restore_deleted=False))
    return {
        key: str(uuid) for key, uuid in sessions.list_space_messages(space).values_list("client_id", "record__uuid")
    }


def stored_questions(options):
    """Each with its space and the ids that answer it."""
    from knowledge.sources import add_source
    from spaces.services import create_space

    if options.set == "cmrc":
        space = create_space("cmrc")
        for title, text, questions in public.cmrc(options.file):
            source_id = str(add_source(space, title, text, "paste")[0].record.uuid)
            yield from ((space.name, question, {source_id}) for question in questions)
        return
    cases = list(getattr(public, options.set)(options.file))[options.first : options.stop]
    if options.questions:
        cases = [(case[0], other[1]) for case, other in zip(cases, public.locomo(options.questions), strict=False)]
    for number, (histories, questions) in enumerate(cases):
        ids = store_chat(create_space(str(number)), histories)
        yield from ((str(number), question, {ids[key] for key in keys}) for question, keys in questions)


def found_ids(call, name, **asked):
    if name == "answers":
        return [item["ref"] for item in call("recall", kinds=["answer"], **asked)["items"]][: CUT_OFFS[name]]
    if name == "cmrc":
        return [hit["sourceId"] for hit in call("source_search", limit=CUT_OFFS[name], **asked)["passages"]]
    return [hit["id"] for hit in call("conversation_recall", limit=CUT_OFFS[name], **asked)["messages"]]


def measure(installation, questions, name):
    shares = []
    with wire_to(installation) as call:
        for space, question, evidence in questions:
            found = tuple(found_ids(call, name, spaceId=space, query=question))
            shares.append(mean(each.startswith(found) for each in evidence))
    return mean(shares)


def ranked_sessions(call, **asked):
    """The first few conversations, each ranked by its best message."""
    sessions, offset = {}, 0
    while offset is not None and len(sessions) < SESSIONS:
        page = call("conversation_recall", limit=limits.RECALL, offset=offset, **asked)
        sessions |= dict.fromkeys(hit["sessionId"] for hit in page["messages"])
        offset = page.get("nextOffset")
    return list(sessions)[:SESSIONS]


def any_session(installation, questions):
    """The share of questions for which one of the first few conversations holds evidence."""
    from spaces.models import Thread

    hits = []
    with wire_to(installation) as call:
        for space, question, evidence in questions:
            holding = Thread.objects.filter(records__uuid__in=evidence)
            hits.append(holding.filter(uuid__in=ranked_sessions(call, spaceId=space, query=question)).exists())
    return mean(hits)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=CUT_OFFS)
    parser.add_argument("file")
    parser.add_argument("--first", type=int, help="the first case to use, counted from 0")
    parser.add_argument("--stop", type=int, help="the case to stop before")
    parser.add_argument("--questions", help="take the questions from this LoCoMo file, in another language")
    parser.add_argument("--folder", action="append", default=[], help="an embedding model's folder")
    options = parser.parse_args()
    installation = set_up_django()
    questions = list(stored_questions(options))
    for folder in [None, *options.folder]:
        if folder:
            installation.run("semantic", "enable", "--folder", folder)
        figures = f"recall@{CUT_OFFS[options.set]} {measure(installation, questions, options.set):.3f}"
        if options.set == "longmemeval":
            figures += f", any-session@{SESSIONS} {any_session(installation, questions):.3f}"
        print(f"{len(questions)} questions, {folder or 'keywords'}: {figures}", flush=True)


if __name__ == "__main__":
    main()
