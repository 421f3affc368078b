"""Doubts about confirmed memories."""

from django.utils import timezone

from knowledge.models import Flag, Memory


def raise_flag(memory: Memory, reason: Flag.Reason, note: str = "") -> None:
    fields = {
        "space_id": memory.space_id,
        "reason": reason,
        "note": note,
        "is_open": True,
        "created_at": timezone.now(),
    }
    Flag.objects.update_or_create(memory=memory, defaults=fields)


def set_open(memory: Memory, is_open: bool) -> None:
    Flag.objects.filter(memory=memory).update(is_open=is_open)
