"""Stored summaries: saving, reviewing and editing them."""

from chat.summaries.services import Point, check_body, edit, edit_and_accept, get_summary, list_items, save, set_status

__all__ = ["Point", "check_body", "edit", "edit_and_accept", "get_summary", "list_items", "save", "set_status"]
