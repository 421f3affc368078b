"""Generates replies. Each is a job, so it outlives the page that asked, and a session has one at a time."""

from chat.replies.services import ask, keep, list_replies, retry, say, say_first, stop, wait_for

__all__ = ["ask", "keep", "list_replies", "retry", "say", "say_first", "stop", "wait_for"]
