"""Gathers conversations into batches: large enough to index quickly, small enough to let other writers in."""

from dataclasses import replace

from django.utils.translation import gettext as _

from chat.capture import imports
from chat.capture.mending import Mend
from chat.replies import withheld
from chat.turns import Conversation
from knowledge.sources.documents import Document
from spaces.lib import credentials, limits
from spaces.lib.batches import ROW, batch_size
from spaces.models import Space
from xingxi.importing.conversations.attachments import Attachments
from xingxi.importing.report import Options, Report

EXPECTED_GROWTH = 4


class Batches:
    def __init__(self, space: Space, options: Options, report: Report) -> None:
        self.space, self.options, self.report = space, options, report
        self.waiting: dict[str, tuple[str, Conversation]] = {}
        self.waiting_size = self.saved_size = 0
        self.attachments = Attachments(space, options, report)
        self.explained: set[str] = set()  # the conversations of which the report already says what is withheld
        # The ids of the turns, by conversation, since a preview saves nothing by which to know a second export of one.
        self.previewed: dict[str, set[str]] = {}
        self.previewed_sessions: set[str] = set()

    def add(self, path: str, conversation: Conversation) -> None:
        place = f"{path} ({conversation.identity})"
        if conversation.is_host_log:
            storable = withheld.storable_turns(conversation.turns, list(self.space.pauses.all()))
            if storable != conversation.turns:
                self.report.skip(place, _("Private text, or turns made while hooks were paused, were left out."))
                gone = {turn.id for turn in conversation.turns} - {turn.id for turn in storable}
                # The title may tell of them.
                conversation = replace(conversation, title="", turns=storable, left_out=conversation.left_out | gone)
                self.explained.add(conversation.identity)
        turns = [turn for turn in conversation.turns if len(turn.text) <= limits.MESSAGE]
        if len(turns) < len(conversation.turns):
            self.report.refuse(place, _("A message over the limit of 200,000 characters was left out."))
        if self.options.dry_run and turns:
            seen = self.previewed.setdefault(conversation.identity, set())
            if not (turns := [turn for turn in turns if turn.id not in seen]):
                self.report.unchanged += 1
                return
            seen.update(turn.id for turn in turns)
        first_words = next((turn.text for turn in turns if turn.role == "user"), "")
        title = self.masked(conversation.title).strip() or limits.title_from(first_words)
        title = limits.shorten(title, limits.SESSION_TITLE)
        turns = [turn if (text := self.masked(turn.text)) == turn.text else replace(turn, text=text) for turn in turns]
        if conversation.identity in self.waiting:
            self.flush()
        self.waiting[conversation.identity] = (place, replace(conversation, title=title, turns=turns))
        self.waiting_size += ROW + sum(len(turn.text) + ROW for turn in turns)
        self.waiting_size += sum(len(each.body) for each in conversation.attachments)
        if self.waiting_size >= self.next_size():
            self.flush()

    def next_size(self) -> int:
        """The size of the next batch.

        The whole work is not known in advance, so it is guessed from how much there has been.
        """
        return batch_size(self.waiting_size + EXPECTED_GROWTH * self.saved_size)

    def masked(self, text: str) -> str:
        return credentials.mask(text)[0] if self.options.mask_credentials else text

    def flush(self) -> None:
        # A little over the size that set this off, so that the last conversation does not get a batch of its own.
        size, waiting = round(1.1 * self.next_size()), self.waiting
        self.waiting, self.waiting_size, self.saved_size = {}, 0, self.saved_size + self.waiting_size
        conversations, restore = (
            [conversation for _place, conversation in waiting.values()],
            self.options.restore_deleted,
        )
        planned = imports.plan(self.space, conversations, restore_deleted=restore)
        self.report.unchanged += planned.unchanged
        for identity in planned.deleted:
            reason = _("You deleted this, so it is not brought back unless you ask for that.")
            self.report.skip(waiting[identity][0], reason)
        for identity in planned.empty:
            if identity not in self.explained and not waiting[identity][1].attachments:
                self.report.skip(waiting[identity][0], _("It holds no chat messages."))
        saved = imports.save(self.space, conversations, planned, size, restore_deleted=restore)
        for part in [planned] if self.options.dry_run else saved:
            self.report.sessions += len(part.new_sessions.keys() - self.previewed_sessions)
            self.previewed_sessions.update(part.new_sessions if self.options.dry_run else ())
            self.report.messages += part.turn_count
            self.report.masked += sum(
                turn.text.count(credentials.MASK) for _session, turns in part.additions for turn in turns
            )
            for mend in part.mends:
                self.count(waiting[mend.conversation.identity][0], mend)
        for identity, (place, conversation) in waiting.items():
            for document in conversation.attachments:
                self.attach(place, document, identity)

    def attach(self, place: str, document: Document, identity: str) -> None:
        with self.report.skipping_on_error(place):
            self.attachments.add(document, identity)

    def add_attachment(self, document: Document, identity: str) -> None:
        if identity in self.waiting:
            self.flush()
        self.attachments.add(document, identity)

    def count(self, place: str, mend: Mend) -> None:
        rewritten = [repair for repair in mend.repairs if repair.new]
        self.report.mended += len(rewritten) + (mend.title is not None)
        self.report.erased += len(mend.repairs) - len(rewritten)
        for _pk, old, new in rewritten:
            self.report.masked += max(new.count(credentials.MASK) - old.count(credentials.MASK), 0)
        for message_id in mend.held:
            reason = _("This turn now reads differently, but stays as it was, since something cites or covers it.")
            self.report.skip(f"{place} {message_id}", reason)
