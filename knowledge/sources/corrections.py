"""What changes need from knowledge: an explanation saved as a source, and a memory's quote as evidence."""

from django.utils.translation import gettext as _

from changes.services import Statement
from knowledge.models import Source
from knowledge.sources.services import add_source
from spaces.lib import limits, validation
from spaces.lib.errors import AppError
from spaces.models import Record, Space
from spaces.models.actor import OWNER, Actor
from spaces.quotes import Quote


def save_explanation(
    space: Space, statement: Statement, *, actor: Actor = OWNER, private_to: int | None = None
) -> Quote:
    """Save the owner's own words as a source, to be a change's evidence. The source outlives the change."""
    validation.check_text(statement.body, _("The new statement"), limits.CHANGE_TEXT)
    source, _is_new = add_source(
        space, statement.title, statement.body, Source.Channel.EXPLANATION, actor=actor, private_to=private_to
    )
    return Quote(source.record.current, 0, len(source.body))


def find_change_evidence(memory: Record) -> Quote:
    """The first of a memory's quotes that a change may rest on."""
    for citation in memory.citations.select_related("version"):
        if citation.speaker != "assistant" and len(citation.quote) <= limits.CHANGE_TEXT:
            return Quote(citation.version, citation.start, citation.end)
    raise AppError(_("A change needs a quote of at most 1,000 characters that is not the assistant's."))
