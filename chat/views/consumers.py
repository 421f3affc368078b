"""Keeps an open chat page current. It reads the database, since the writer may be another process."""

import asyncio
from contextlib import suppress
from functools import lru_cache
from typing import Any

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncJsonWebsocketConsumer
from django.conf import settings
from django.db import OperationalError
from django.http import QueryDict
from django.template.loader import render_to_string
from django.utils import translation

from chat import sessions
from chat.topics import check_ins
from chat.views import display
from spaces.accounts import visitors
from spaces.lib import auth
from spaces.lib.acting import Person, acting_as
from spaces.lib.errors import AppError, ForbiddenError, NotFoundError
from spaces.lib.lookup import find
from spaces.models import Space

BUSY_SECONDS = 0.08
IDLE_SECONDS = 0.4


class SessionConsumer(AsyncJsonWebsocketConsumer):  # type: ignore[misc]
    following: "asyncio.Task[None] | None" = None
    is_watched = False

    async def connect(self) -> None:
        if not await database_sync_to_async(self.is_welcome)():
            await self.close()
            return
        query = QueryDict(self.scope["query_string"])
        self.after = int(after) if (after := query.get("after", "")[:18]).isdecimal() else 0
        self.language = query["language"] if query.get("language") in dict(settings.LANGUAGES) else "en"
        self.nudged = asyncio.Event()
        # One recall for a message, not one for each look.
        self.found_html = lru_cache(maxsize=1)(display.render_matches)
        await self.accept()
        self.following = asyncio.create_task(self.follow())

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        """Look for news at once. The page sends a frame when it has just written, or gains or loses the focus."""
        self.is_watched = text_data != "away"
        self.nudged.set()

    async def disconnect(self, code: int) -> None:
        if self.following:
            self.following.cancel()

    async def follow(self) -> None:
        last_live = None
        try:
            while True:
                update = await database_sync_to_async(self.look)()
                if update["messages"] or update["read"] or update["live"] != last_live:
                    await self.send_json(update)
                last_live = update["live"]
                with suppress(TimeoutError):
                    await asyncio.wait_for(self.nudged.wait(), BUSY_SECONDS if update["busy"] else IDLE_SECONDS)
                self.nudged.clear()
        except (NotFoundError, ForbiddenError, visitors.SignedOutError):
            await self.send_json({"gone": True})
        except OperationalError:
            pass  # The page connects again.
        await self.close()

    def visitor(self) -> Person | None:
        return visitors.identify(auth.read_headers(self.scope), self.scope["cookies"])

    def is_welcome(self) -> bool:
        if not auth.is_same_origin(auth.read_headers(self.scope)):
            return False
        try:
            self.visitor()
        except (AppError, OperationalError):
            return False
        return True

    def look(self) -> dict[str, Any]:
        """The visitor is identified each time, so that signing out, or being disabled or removed, ends the socket."""
        with acting_as(self.visitor()):
            return self.news()

    def news(self) -> dict[str, Any]:
        route = self.scope["url_route"]["kwargs"]
        space = find(Space.objects.all(), route["space_id"])
        session = sessions.get_session(space, route["session_id"])
        with translation.override(str(self.language)):
            # The state first: a reply that ends between the two reads is then shown twice for a moment, not never.
            live = display.build_live_context(session)
            new = list(display.list_shown_messages(session).filter(record__position__gt=self.after)[: display.PAGE])
            self.after = new[-1].position if new else self.after
            context = {"space": space, "bubbles": display.build_bubbles(session, new, {}), **live}
            return {
                "messages": render_to_string("chat/parts/messages.html", context) if new else "",
                "after": self.after,
                "read": self.is_watched and check_ins.mark_read(session),
                "live": render_to_string("chat/parts/live.html", context) + self.found_html(live["unanswered"]),
                "busy": bool(live["reply"] and live["reply"].job.is_active),
                "title": str(session),
            }
