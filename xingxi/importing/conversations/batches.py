"""Gathers conversations into batches: large enough to index quickly, small enough to let other writers in."""

from collections.abc import Iterator
from dataclasses import replace

from django.utils.translation import gettext as _

from chat.capture import imports, withheld
from chat.capture.mending import Mend
from chat.turns import Conversation, Turn
from knowledge.sources.documents import Document
from spaces.lib import credentials, limits
from spaces.lib.batches import ROW, BatchMeter
from spaces.lib.credentials.echoes import Echoes
from spaces.models import Space
from xingxi.importing.conversations.attachments import Attachments
from xingxi.importing.inputs.known_secrets import KnownSecrets
from xingxi.importing.report import Options, Report


class ConversationBatches:
    def __init__(self, space: Space, options: Options, report: Report) -> None:
        self.space = space
        self.options = options
        self.report = report
        self.waiting: dict[str, tuple[str, Conversation]] = {}  # by identity, each with its place in the report
        self.meter = BatchMeter()
        self.attachments = Attachments(space, options, report)
        self.explained: set[str] = set()  # the conversations of which the report already says what is withheld
        # The ids of the turns, by conversation, since a preview saves nothing by which to know a second export of one.
        self.previewed: dict[str, set[str]] = {}
        self.previewed_sessions: set[str] = set()

    def add(self, path: str, conversation: Conversation) -> None:
        place = f"{path} ({conversation.identity})"
        if conversation.is_host_log:
            conversation = self._without_withheld(place, conversation)
        turns = [turn for turn in withheld.enclose_echoes(conversation.turns) if len(turn.text) <= limits.MESSAGE]
        if len(turns) < len(conversation.turns):
            self.report.refuse(place, _("A message over the limit of 200,000 characters was left out."))
        if self.options.dry_run and turns:
            seen = self.previewed.setdefault(conversation.identity, set())
            turns = [turn for turn in turns if turn.id not in seen]
            if not turns:
                self.report.unchanged += 1
                return
            seen.update(turn.id for turn in turns)
        first_words = next((turn.text for turn in turns if turn.role == "user"), "")
        secrets = _read_secrets(conversation)
        title = secrets.protect_title(self._mask(conversation.title).strip(), limits.SESSION_TITLE)
        title = title or limits.derive_title(first_words)
        conversation = replace(conversation, attachments=list(map(secrets.protect, conversation.attachments)))
        turns = list(_mask_turns(turns)) if self.options.mask_credentials else turns
        if conversation.identity in self.waiting:
            self.flush()
        self.waiting[conversation.identity] = (place, replace(conversation, title=title, turns=turns))
        self.meter.add(ROW + sum(len(turn.text) + ROW for turn in turns))
        self.meter.add(sum(len(each.body) for each in conversation.attachments))
        if self.meter.is_full:
            self.flush()

    def add_attachment(self, document: Document, identity: str) -> None:
        if identity in self.waiting:
            self.flush()
        self.attachments.add(document, identity)

    def flush(self) -> None:
        # A little over the size that set this off, so that the last conversation does not get a batch of its own.
        size = round(1.1 * self.meter.limit)
        waiting = self.waiting
        self.waiting = {}
        self.meter.start_next()
        conversations = [conversation for _place, conversation in waiting.values()]
        restore = self.options.restore_deleted
        planned = imports.plan(self.space, conversations, restore_deleted=restore)
        self._report_skips(planned, waiting)
        saved = imports.save(self.space, conversations, planned, size, restore_deleted=restore)
        for part in [planned] if self.options.dry_run else saved:
            self._count_additions(part)
            for mend in part.mends:
                self._count_mend(waiting[mend.conversation.identity][0], mend)
        for identity, (place, conversation) in waiting.items():
            for document in conversation.attachments:
                with self.report.skipping_on_error(place):
                    self.attachments.add(document, identity)

    def _without_withheld(self, place: str, conversation: Conversation) -> Conversation:
        storable = withheld.select_storable_turns(conversation.turns, list(self.space.pauses.all()))
        if storable == conversation.turns:
            return conversation
        self.report.skip(place, _("Private text, or turns made while hooks were paused, were left out."))
        self.explained.add(conversation.identity)
        gone = {turn.id for turn in conversation.turns} - {turn.id for turn in storable}
        # The title and the changed files go too, since they may tell of them.
        return replace(conversation, title="", changed_files=(), turns=storable, left_out=conversation.left_out | gone)

    def _mask(self, text: str) -> str:
        return credentials.mask(text)[0] if self.options.mask_credentials else text

    def _report_skips(self, planned: imports.Plan, waiting: dict[str, tuple[str, Conversation]]) -> None:
        self.report.unchanged += planned.unchanged
        for identity in planned.deleted:
            place, _conversation = waiting[identity]
            self.report.skip(place, _("You deleted this, so it is not brought back unless you ask for that."))
        for identity in planned.empty:
            place, conversation = waiting[identity]
            if identity not in self.explained and not conversation.attachments:
                self.report.skip(place, _("It holds no chat messages."))

    def _count_additions(self, part: imports.Plan) -> None:
        self.report.sessions += len(part.new_sessions.keys() - self.previewed_sessions)
        if self.options.dry_run:
            self.previewed_sessions.update(part.new_sessions)
        self.report.messages += part.turn_count
        for _session, turns in part.additions:
            self.report.masked += sum(turn.text.count(credentials.MASK) for turn in turns)

    def _count_mend(self, place: str, mend: Mend) -> None:
        rewritten = [repair for repair in mend.repairs if repair.new]
        self.report.mended += len(rewritten) + (mend.title is not None)
        self.report.erased += len(mend.repairs) - len(rewritten)
        for _pk, old, new in rewritten:
            self.report.masked += max(new.count(credentials.MASK) - old.count(credentials.MASK), 0)
        for message_id in mend.held:
            reason = _("This turn now reads differently, but stays as it was, since something cites or covers it.")
            self.report.skip(f"{place} {message_id}", reason)


def _read_secrets(conversation: Conversation) -> KnownSecrets:
    prompts = [turn.text for turn in conversation.turns if turn.role == "user"]
    if conversation.attachments:
        return KnownSecrets.read(*prompts)
    return KnownSecrets.read_for_title(conversation.title, *prompts)


def _mask_turns(turns: list[Turn]) -> Iterator[Turn]:
    echoes = Echoes()
    for turn in turns:
        text = echoes.mask(turn.text)
        yield turn if text == turn.text else replace(turn, text=text)
