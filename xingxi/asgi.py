from typing import Any

from channels.routing import ProtocolTypeRouter, URLRouter
from channels.security.websocket import WebsocketDenier
from channels.sessions import CookieMiddleware
from django.core.asgi import get_asgi_application
from django.urls import path, re_path

pages = get_asgi_application()

# Models need the set-up above.
from chat.views.consumers import SessionConsumer  # noqa: E402
from mcpbridge.transport import streamable  # noqa: E402


async def _http(scope: Any, receive: Any, send: Any) -> None:
    await (streamable.application if scope["path"].rstrip("/") == "/mcp" else pages)(scope, receive, send)


sockets = URLRouter(
    [
        path("ws/s/<uuid:space_id>/chat/<uuid:session_id>/", SessionConsumer.as_asgi()),
        re_path("", WebsocketDenier.as_asgi()),
    ]
)
application = ProtocolTypeRouter({"http": _http, "websocket": CookieMiddleware(sockets)})
