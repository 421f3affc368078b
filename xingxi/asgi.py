from channels.routing import ProtocolTypeRouter, URLRouter
from channels.security.websocket import WebsocketDenier
from channels.sessions import CookieMiddleware
from django.core.asgi import get_asgi_application
from django.urls import path, re_path

pages = get_asgi_application()

from chat.consumers import SessionConsumer  # noqa: E402 (models need the set-up above)

sockets = URLRouter(
    [
        path("ws/s/<uuid:space_id>/chat/<uuid:session_id>/", SessionConsumer.as_asgi()),
        re_path("", WebsocketDenier.as_asgi()),
    ]
)
application = ProtocolTypeRouter({"http": pages, "websocket": CookieMiddleware(sockets)})
