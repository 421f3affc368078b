"""Random histories in which each statement has a marker word, and what is served is checked by those words alone."""

import json
import random
import re
from dataclasses import dataclass, field
from itertools import count

from django.db import transaction

from changes import services as changes
from chat import replies, sessions
from chat.models import Reference, Reply
from chat.replies import context, prompt
from chat.transcripts import save_as_source
from knowledge import memories, sources
from knowledge.experience import recall_log
from knowledge.memories import deletion
from knowledge.memories.wording import Wording
from knowledge.models import Memory, Source
from knowledge.sources import documents
from spaces import jobs
from spaces.services import create_space
from tests.changes import doors
from tests.support import make
from tests.support.traces import tables_holding
from tests.xingxi.importing.exports import gpt_chat
from tests.xingxi.importing.helpers import import_files
from xingxi.review import decisions

MARKER = re.compile(r"zq[a-z]{3}x")
RECALLS = {
    "context_get": "entries",
    "conversation_recall": "messages",
    "summary_recall": "items",
    "source_search": "passages",
}


@dataclass(eq=False)
class Statement:
    word: str
    row: object  # the memory, message or summary item that says it
    session: object = None
    is_deleted: bool = False
    line: list = field(default_factory=list)  # its changes in force, oldest first, each as (row, word)
    copies: list = field(default_factory=list)  # other statements that say the same, or what one of its changes says
    original: object = None
    is_part: bool = False  # of a memory that says several things

    @property
    def text(self):
        return f"Topic is {self.word}"

    @property
    def is_retired(self):
        line = (self.original or self).line
        return bool(line) and line[-1][1] != self.word


def is_message(statement):
    return hasattr(statement.row, "client_id")


def words_in(*things):
    return set(MARKER.findall(json.dumps(things, default=str)))


class History:
    """The steps are the methods named in STEPS. Each does nothing where it finds nothing to act on."""

    STEPS = (
        *(
            "say",
            "say",
            "remember",
            "remember_message",
            "remember_several",
            "import_chat",
            "import_file",
            "summarise",
            "save",
            "reply",
            "reply",
            "reply",
        ),
        *("change", "change", "change", "change_thrice", "lift", "lift", "merge", "propose_again"),
        *("delete_conversation", "delete_memory", "delete_file"),
    )

    def __init__(self, seed, owner):
        self.rng, self.owner, self.space = random.Random(seed), owner, create_space(f"History {seed}")
        self.numbers = count()
        self.statements, self.talks, self.file_words = [], [], []
        # Words that a dialog says will stay, and words that must be nowhere.
        self.staying, self.deleted = set(), set()

    def run(self, steps):
        done = []
        for _step in range(steps):
            done.append(name := self.rng.choice(self.STEPS))
            try:
                getattr(self, name)()
                self.check()
            except Exception as error:
                error.add_note(f"{self.space.name}: {' '.join(done)}")
                raise

    def word(self):
        number = next(self.numbers)
        return f"zq{''.join('bcdfghjkmnpqrtvwz'[number // 17**place % 17] for place in range(3))}x"

    def pick(self, condition=lambda _each: True):
        fitting = [each for each in self.statements if not each.is_deleted and not each.original and condition(each)]
        return self.rng.choice(fitting) if fitting else None

    def talk(self, again=False):
        if again and self.talks and self.rng.random() < 0.7:
            return sessions.get_session(self.space, self.talks[0].uuid)
        if not self.talks or self.rng.random() < 0.3:
            self.talks.append(sessions.create_session(self.space))
        return sessions.get_session(self.space, self.rng.choice(self.talks).uuid)

    def sentences(self):
        return [Statement(self.word(), None) for _ in range(self.rng.choice([1, 2, 3]))]

    def body_of(self, said):
        """Some statements as sentences or as clauses of one, at times with one of them said twice."""
        texts = [each.text for each in [*said, *self.rng.sample(said, self.rng.choice([0, 0, 1]))]]
        return self.rng.choice([". ", " and ", ", but "]).join(texts) + "."

    def note_message(self, said, message):
        for each in said:
            each.row, each.session = message, message.session
        self.statements += said

    def say(self):
        said = self.sentences()
        self.note_message(said, make.said(self.space, self.body_of(said), session=self.talk()))

    def import_chat(self):
        said = self.sentences()
        export = gpt_chat(self.body_of(said), key=said[0].word[::-1]) | {"title": ""}
        import_files(self.space, {"c.json": [export]})
        self.note_message(said, message := sessions.list_space_messages(self.space).latest("pk"))
        self.talks.append(message.session)

    def import_file(self):
        self.file_words.append(self.word())
        import_files(self.space, {"note.md": f"Topic {self.file_words[-1]}.".encode()})

    def remember(self):
        new = Statement(self.word(), None)
        new.row = make.memory(self.space, new.text)
        self.statements.append(new)

    def remember_several(self):
        parts = [Statement(self.word(), None, is_part=True) for _ in range(3)]
        memory = make.memory(self.space, ". ".join(each.text for each in parts) + ".", "Notes")
        for each in parts:
            each.row = memory
        self.statements += parts

    def remember_message(self):
        """A memory says one fact of a message, and quotes all of it."""
        new = Statement(self.word(), None)
        quote = make.quote(self.repeat(new, new.word))
        new.row = memories.write(self.space, Wording(new.text, new.text, "concept"), quote, confirm=True)[0]
        self.staying |= words_in(quote.text)
        self.statements.append(new)

    def repeat(self, original, word):
        """Say a word of a statement's line again, among other facts."""
        said = [copy := Statement(word, None, original=original), *self.sentences()]
        original.copies.append(copy)
        self.rng.shuffle(said)
        self.note_message(said, message := make.said(self.space, self.body_of(said), session=self.talk()))
        return message

    def summarise(self):
        if said := self.pick(is_message):
            new = Statement(self.word(), None, said.session)
            note = make.said(self.space, "Note that.", session=sessions.get_session(self.space, said.session.uuid))
            new.row = make.summary(note, new.text).items.get()
            self.statements.append(new)

    def save(self):
        if said := self.pick(lambda each: each.session):
            self.staying |= words_in(save_as_source(sessions.get_session(self.space, said.session.uuid)).body)

    def reply(self):
        """As a model might, the answer repeats something that it was given."""
        question = make.said(self.space, "Topic?", session=self.talk(again=True))
        job = jobs.create(self.space, "reply", thread=question.session.thread, status="done", options=make.HOSTED_MODEL)
        reply = Reply.objects.create(job=job, question=question)
        given = Reference.objects.bulk_create(context.gather_context(reply))
        self.check_prompt(prompt.build("", given))
        echo = self.rng.choice([each.text for each in given if each.section != "R"] or ["Nothing."])
        replies.keep(reply, echo)
        self.staying |= words_in(echo)

    def change(self, target=None, confirm=True):
        # Mostly where it matters most: again on the same statement, or on one that an answer or a source repeats.
        likely = self.rng.random() < 0.7 and self.pick(lambda each: each.line or each.word in self.staying)
        if not (target := target or likely or self.pick()):
            return None
        if confirm and self.rng.random() < 0.6:
            self.repeat(target, target.line[-1][1] if target.line else target.word)
        word, kind = self.word(), self.rng.choice(["change", "correction"])
        passage = target.text if is_message(target) or target.is_part else None
        row = make.change(target.row, f"Topic is {word}", kind, confirm=False, passage=passage)
        if confirm:
            self.confirm(row)
        target.line.append((row, word))
        self.staying.add(word)  # Its explanation outlives any message that repeats it.
        return row

    def change_thrice(self):
        if target := self.pick():
            for _turn in range(3):
                self.change(target)

    def confirm(self, change):
        doors.confirm(self.owner, change, self.rng.choice(doors.DOORS))

    def lift(self):
        if target := self.pick(lambda each: each.line):
            changes.archive(target.line.pop(self.rng.randrange(len(target.line)))[0])

    def merge(self):
        """The target is merged into its twin while its change waits."""
        if target := self.pick(lambda each: isinstance(each.row, Memory) and not (each.line or each.is_part)):
            twin = make.memory(self.space, target.text, f"Twin {next(self.numbers)}")
            change = self.change(target, confirm=False)
            target.row = memories.merge(target.row, twin)
            self.confirm(change)

    def propose_again(self):
        if target := self.pick(lambda each: each.line):
            word = self.rng.choice([target.word, *(word for _row, word in target.line[:-1])])
            source = make.source(self.space, text := f"Topic is {word}", f"Anew {next(self.numbers)}")
            evidence = [{"sourceId": make.id_of(source), "quote": text}]
            made = make.call(
                self.space, "memory_propose", title=source.title, body=text, kind="concept", evidence=evidence
            )
            assert target.line[-1][1] in words_in(made["changes"])
            assert (
                decisions.decide(self.space, {made["id"]: None}, "accepted", outright=True, in_bulk=True).decided == []
            )
            deletion.delete_memory(memories.get_memory(self.space, made["id"]))
            sources.delete_source(source)

    def delete_conversation(self):
        if self.talks:
            sessions.delete_session(session := self.talks.pop(self.rng.randrange(len(self.talks))))
            self.note_deleted([each for each in self.statements if each.session and each.session.pk == session.pk])

    def delete_memory(self):
        if target := self.pick(lambda each: isinstance(each.row, Memory)):
            kept = list(deletion.preview(memories.reload_memory(target.row)).kept_sources)
            deletion.delete_memory(target.row)
            parts = [each for each in self.statements if each.row is target.row]
            if self.rng.random() < 0.5:
                self.staying |= {each.word for each in parts}
            else:
                for source in kept:
                    sources.delete_source(Source.objects.of(self.space).get(pk=source.pk))
            self.note_deleted(parts)

    def delete_file(self):
        if source := documents.find_current_source(self.space, "note.md"):
            sources.delete_source(source)
            self.space.imported.filter(record=None, thread=None).delete()  # So that the file can come again.
            gone, self.file_words = set(self.file_words), []
            self.check_gone(gone)

    def note_deleted(self, statements):
        for each in statements:
            each.is_deleted = True
        alive = {each.word for each in self.statements if not each.is_deleted}
        self.check_gone({each.word for each in statements} - alive - self.staying)

    def check_gone(self, words):
        self.deleted |= words
        assert not words or tables_holding(*words) == []

    def retired(self):
        """Each retired word, with the word of the change that must be beside it."""
        lines = [each for each in self.statements if each.line]
        return {
            word: each.line[-1][1] for each in lines for word in [each.word, *(word for _row, word in each.line[:-1])]
        }

    def rests(self):
        """The words that still hold of memories with a changed part. They come with its change."""
        changed = [each.row for each in self.statements if each.is_part and each.line and not each.is_deleted]
        return {each.word for each in self.statements if each.row in changed and not each.line}

    def check(self):
        retired, found = self.retired(), self.rests()
        for tool, key in RECALLS.items():
            result = make.call(self.space, tool, query="topic", limit=50)
            assert not words_in(result) & self.deleted
            assert not words_in(result["changes"]) & retired.keys()
            for item in result[key]:
                beside = words_in(item.pop("changes", []))
                assert {retired[word] for word in words_in(item) & retired.keys()} <= beside, item
                assert tool == "source_search" or not words_in(item.get("body"), item.get("quote")) & retired.keys()
                found |= words_in(item.get("body"), item.get("quote")) if tool != "source_search" else set()
        titles = make.call(self.space, "session_list")
        assert not words_in(titles) & (retired.keys() | self.deleted)
        assert words_in(make.in_force(self.space, "topic", limit=50)) == {*retired.values(), *self.rests()}
        for each in self.statements:
            if not each.is_deleted and not each.is_retired and each.word not in found:
                assert each.word in words_in(make.quotes(self.space, each.word)), "A true statement was lost."
        self.check_search_page(retired)
        self.check_one_recall(retired)

    def check_one_recall(self, retired):
        result = make.call(self.space, "recall", query=self.rng.choice(["topic", *sorted(retired)]), budget=30_000)
        # The query is the agent's own text, which stays in the log whatever is deleted.
        recall_log.save_if_free()
        self.space.agent_recalls.filter(tool="recall").exclude(task="topic").delete()
        changes = {change["ref"]: words_in(change["body"]) for change in result["changes"]}
        assert not words_in(result) & self.deleted
        assert not words_in(result["changes"]) & retired.keys()
        for item in result["items"]:
            beside = set().union(*(changes[ref] for ref in item.get("changes", ())))
            assert {retired[word] for word in words_in(item) & retired.keys()} <= beside, item

    def check_search_page(self, retired):
        query = self.rng.choice(["topic", *sorted(retired)])
        page = self.owner.get(make.url("search", self.space), {"q": query}, headers={"HX-Target": "found"}).text
        shown = re.sub(r'</?mark>|<s>.*?</s>|(?:href|data-query)="[^"]*"', "", page, flags=re.DOTALL)
        assert not words_in(shown) & self.deleted
        for row in shown.split("<li")[1:]:
            assert {retired[word] for word in words_in(row) & retired.keys()} <= words_in(row), row

    def check_prompt(self, turns):
        retired, recalled = self.retired(), json.loads(turns[1]["content"])["recalled"]
        assert not words_in(turns) & self.deleted
        for change in recalled["changes"]:
            del change["old"]
        changes = {change["label"]: words_in(change["text"]) for change in recalled["changes"]}
        for passage in recalled.pop("passages"):
            beside = set().union(*(changes[label] for label in passage.get("changes", ())))
            assert {retired[word] for word in words_in(passage) & retired.keys()} <= beside, passage
        assert not words_in(recalled) & retired.keys()
        for turn in turns[3:]:
            for part in turn["content"].split("\n\n"):
                unmarked = re.sub("⟦No longer stands.*?⟧|⟦Written before.*", "", part, flags=re.DOTALL)
                assert not words_in(unmarked) & retired.keys(), part


def run(seeds, steps, owner):
    """Each history is rolled back, so that the next starts from nothing."""
    for seed in seeds:
        with transaction.atomic():
            History(seed, owner).run(steps)
            transaction.set_rollback(True)
