"""Decides what of an event may leave this computer."""

from dataclasses import asdict, replace
from typing import Any
from uuid import uuid4

from mcpbridge.hooks.reports import Kind, Report
from spaces.lib import limits
from spaces.lib.masking import mask


def serialise_report(report: Report) -> dict[str, Any]:
    """The report as it is spooled and sent."""
    text = mask(report.text[: limits.MESSAGE])
    if report.is_too_long:  # It will not be stored, and a recall reads no more.
        text = text[: limits.QUERY]
    turn_id = "" if report.kind == Kind.START else uuid4().hex
    return asdict(replace(report, text=text, id=turn_id)) | {"at": report.at.isoformat()}
