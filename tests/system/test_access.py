import asyncio

import pytest
from asgiref.testing import ApplicationCommunicator
from django.conf import settings

from mcpbridge.transport import keys
from spaces.lib import auth
from tests.support.world import every_url, furnish
from xingxi.asgi import application

HOST = "127.0.0.1:4180"


async def status_of(kind, path, headers, method="GET"):
    """Through the whole ASGI application, as daphne calls it."""
    encoded = [(name.encode(), value.encode()) for name, value in ({"host": HOST} | headers).items()]
    scope = {"type": kind, "path": path, "method": method, "headers": encoded, "query_string": b""}
    link = ApplicationCommunicator(application, scope)
    await link.send_input({"type": "http.request" if kind == "http" else "websocket.connect"})
    answer = await link.receive_output(20)
    await link.send_input({"type": f"{kind}.disconnect", "code": 1000})
    await link.wait(5)
    return answer.get("status", answer["type"])


@pytest.mark.django_db(transaction=True)
def test_every_door_refuses_strangers_other_keys_and_other_origins(space, outsider):
    ids = furnish(space)
    paths = [url for url, _names in every_url(ids)]
    socket = "/ws/s/{space_id}/chat/{session_id}/".format_map(ids)
    cookie = {"cookie": f"{settings.OWNER_COOKIE_NAME}={auth.cookie_value()}"}
    own_key, their_key = ({"authorization": f"Bearer {keys.create_key(each)[1]}"} for each in (space, outsider))
    elsewhere = [{"origin": "http://127.0.0.1:4181"}, {"origin": "http://other.test"}, {"host": "other.test:4180"}]
    assert len(paths) > 65

    async def walk():
        assert await status_of("websocket", socket, cookie | {"origin": f"http://{HOST}"}) == "websocket.accept"
        for headers in [{}, own_key, their_key, *(cookie | each for each in elsewhere)]:
            assert await status_of("websocket", socket, headers) == "websocket.close"
        for path in [*paths, "/mcp"]:
            is_for_agents = path in ("/mcp", "/hooks") or path.startswith("/memory/")
            for method in ("GET", "POST"):
                for headers in [{}, cookie] if is_for_agents else [{}, own_key, their_key]:
                    assert await status_of("http", path, headers, method) == 401, path
            for headers in elsewhere:
                assert await status_of("http", path, cookie | own_key | headers, "POST") == 403, path

    asyncio.run(walk())


def test_a_key_reaches_no_other_space(stranger, space, outsider):
    furnish(space)
    headers = {"authorization": f"Bearer {keys.create_key(outsider)[1]}"}

    def post(action, **arguments):
        return stranger.post(f"/memory/{action}", arguments, "application/json", headers=headers).json()

    assert post("recall", task="marker", knowledgeTypes=["concept"])["data"]["items"] == []
    assert post("recall", task="marker", spaceId=space.name)["code"] == 404
    assert (
        post("graph-explore", centerId=1)["code"]
        == post("feedback", knowledgeId=1, feedbackType="wrong")["code"]
        == 404
    )


def test_no_page_of_one_space_shows_or_touches_another(owner, space, outsider):
    ids = furnish(space) | {"space_id": outsider.uuid}
    for url, names in every_url(ids):
        if "space_id" in names:
            assert b"marker" not in owner.get(url, {"q": "marke"}).getvalue() + owner.get(url).getvalue(), url
            if set(names) - {"space_id", "batch"}:
                assert {owner.get(url).status_code, owner.post(url).status_code} <= {400, 404, 405}, url
