"""Who spoke a passage of a source, from where the agent stands: its own user, or another member."""

from knowledge.models import Source
from spaces.lib import acting
from spaces.models import Citation, Event, Version


def find_speaker(version: Version, start: int, end: int) -> str | None:
    speaker = version.speaker_at(start, end)
    return "member" if speaker == "user" and not _is_the_users(version.record.source) else speaker


def _is_the_users(source: Source) -> bool:
    """An excerpt whose conversation is deleted cannot be traced, so it is left to its title to name the member."""
    if source.channel == Source.Channel.EXCERPT:
        return Citation.objects.filter(owner=source.pk, version__record__private_to=acting.person_id()).exists()
    if not acting.person():
        return True
    additions = Event.objects.filter(version__record=source.pk, action=Event.Action.ADDED)
    return not additions.exclude(user_name__in=["", acting.person_name()]).exists()
