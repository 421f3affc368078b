"""A connector's sign-in, step by step. tests/browser/test_connectors.py has the whole of it, with a real client."""

import base64
import hashlib
from datetime import timedelta
from urllib.parse import parse_qsl, urlsplit

import httpx
import pytest
import time_machine
from django.utils import timezone
from oauth2_provider import cimd
from oauth2_provider.models import AccessToken, Application

from mcpbridge.oauth import registration
from mcpbridge.transport import keys
from spaces.accounts import members
from spaces.models import AuditEntry
from tests.support import make
from tests.support.team import PUBLIC_URL, acting, signed_in, visitor
from tests.support.traces import contents_of_tables

pytestmark = pytest.mark.usefixtures("team_server")

BACK = "https://assistant.example.test/callback"
VERIFIER = "v" * 50
CHALLENGE = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).rstrip(b"=").decode()
CLIENT = {"client_name": "Assistant", "redirect_uris": [BACK], "token_endpoint_auth_method": "none"}


def register(**fields):
    return visitor().post("/oauth/register/", CLIENT | fields, "application/json")


def read_query(response):
    return dict(parse_qsl(urlsplit(response["Location"]).query))


class Connector:
    def __init__(self, team, client_id=None):
        self.team, self.browser = team, signed_in(team.contributor)
        self.client_id = client_id or register().json()["client_id"]

    def ask(self, **changed):
        query = {"client_id": self.client_id, "redirect_uri": BACK, "response_type": "code", "state": "s"}
        query |= {"code_challenge": CHALLENGE, "code_challenge_method": "S256", "resource": f"{PUBLIC_URL}/mcp"}
        return self.browser.get("/oauth/authorize/", {name: each for name, each in (query | changed).items() if each})

    def consent(self, page=None, **changed):
        fields = {name: value or "" for name, value in (page or self.ask()).context["form"].initial.items()}
        return self.browser.post("/oauth/authorize/", fields | {"space": self.team.space.uuid, "allow": "1"} | changed)

    def exchange(self, code, **changed):
        fields = {"grant_type": "authorization_code", "code": code, "redirect_uri": BACK, "code_verifier": VERIFIER}
        return self.post("token", **fields | changed).json()

    def refresh(self, tokens):
        return self.post("token", grant_type="refresh_token", refresh_token=tokens["refresh_token"]).json()

    def post(self, route, **fields):
        return visitor().post(f"/oauth/{route}/", {"client_id": self.client_id, **fields})

    def sign_in(self):
        return self.exchange(read_query(self.consent())["code"])


@pytest.fixture
def connector(team):
    return Connector(team)


def find_key(tokens):
    try:
        return keys.authenticate({"authorization": f"Bearer {tokens['access_token']}"}, takes_tokens=True)
    except keys.UnauthorisedError:
        return None


def test_discovery_offers_the_code_flow_with_s256_alone(db):
    challenge = keys.build_refusal_headers(keys.UnauthorisedError())["WWW-Authenticate"]
    resource = visitor().get(challenge.split('resource_metadata="')[1].rstrip('"')).json()
    assert (resource["resource"], resource["authorization_servers"]) == (f"{PUBLIC_URL}/mcp", [PUBLIC_URL])
    server = visitor().get("/.well-known/oauth-authorization-server").json()
    wanted = {
        "issuer": PUBLIC_URL,
        "registration_endpoint": f"{PUBLIC_URL}/oauth/register/",
        "grant_types_supported": ["authorization_code", "refresh_token"],
        "code_challenge_methods_supported": ["S256"],
        "client_id_metadata_document_supported": True,
        "authorization_response_iss_parameter_supported": True,
    }
    assert (server | wanted, "none" in server["token_endpoint_auth_methods_supported"]) == (server, True)


def test_a_token_is_a_key_of_the_members_and_is_not_stored(team, connector):
    answer = read_query(connector.consent())
    tokens = connector.exchange(answer["code"])
    key = find_key(tokens)
    assert (answer["iss"], answer["state"]) == (PUBLIC_URL, "s")
    assert (key.space, key.private_to, key.name) == (team.space, team.contributor, "Assistant")
    assert AuditEntry.objects.filter(action="key_made", item=key.uuid).exists()
    assert "Connector" in connector.browser.get(make.url("agent_setup", team.space)).text
    assert not any(tokens[name] in str(contents_of_tables()) for name in ("access_token", "refresh_token"))
    headers = {"authorization": f"Bearer {tokens['access_token']}"}
    assert visitor().post("/hooks", {}, "application/json", headers=headers).status_code == 401


@pytest.mark.parametrize("resource", ["", f"{PUBLIC_URL}/", f"{PUBLIC_URL}/mcp/"])
def test_the_server_may_be_named_in_other_ways(connector, resource):
    code = read_query(connector.consent(connector.ask(resource=resource)))["code"]
    assert find_key(connector.exchange(code, resource=resource))


@pytest.mark.parametrize(
    "changed",
    [{"code_verifier": "w" * 50}, {"code_verifier": ""}, {"redirect_uri": f"{BACK}/2"}, {"resource": "https://b.test"}],
)
def test_an_exchange_that_differs_from_the_request_gives_nothing(connector, changed):
    assert "error" in connector.exchange(read_query(connector.consent())["code"], **changed)
    assert not keys.list_usable()


def test_a_code_is_good_once_and_for_its_own_client(team, connector):
    code = read_query(connector.consent())["code"]
    assert Connector(team).exchange(code)["error"] == "invalid_grant"
    assert find_key(connector.exchange(code))
    assert (connector.exchange(code)["error"], keys.list_usable().count()) == ("invalid_grant", 1)


def test_a_token_for_another_resource_is_neither_given_nor_taken(connector):
    assert read_query(connector.ask(resource="https://b.test/mcp"))["error"] == "invalid_target"
    tokens = connector.sign_in()
    for resources in (["https://b.test/mcp"], []):
        AccessToken.objects.update(resource=resources)
        assert not find_key(tokens)


def test_a_request_without_s256_or_to_another_address_gets_no_code(team, connector):
    assert "error" in read_query(connector.ask(code_challenge=""))
    assert "error=" in connector.ask(response_type="token")["Location"]
    assert "error" in read_query(connector.consent(code_challenge_method="plain"))
    assert "cannot sign in" in connector.ask(redirect_uri="https://b.test/").text
    in_the_clear = Connector(team, register(redirect_uris=["http://b.test/"]).json()["client_id"])
    assert [in_the_clear.ask(redirect_uri=each).status_code for each in ("http://b.test/", "")] == [400, 400]


@pytest.mark.parametrize("grant", ["password", "client_credentials", "urn:ietf:params:oauth:grant-type:device_code"])
def test_no_other_grant_is_taken(connector, grant):
    assert connector.post("token", grant_type=grant).status_code == 400


def test_only_a_member_consents_and_only_for_a_space_of_theirs(team, connector):
    refusal = read_query(connector.consent(allow=""))
    assert (refusal["error"], refusal["iss"]) == ("access_denied", read_query(connector.consent())["iss"])
    connector.sign_in()
    assert "approval_prompt" not in read_query(asked := connector.ask(approval_prompt="auto"))
    assert asked["Location"].startswith("/oauth/authorize/")
    connector.browser = signed_in(team.administrator)
    assert connector.consent().status_code == 400
    connector.browser = visitor()
    assert connector.ask().status_code == 401


def test_a_refresh_keeps_the_key_and_one_that_is_replayed_ends_the_sign_in(connector):
    first = connector.sign_in()
    key = find_key(first)
    with time_machine.travel(timezone.now() + timedelta(hours=2)):
        assert not find_key(first)
        second = connector.refresh(first)
        assert find_key(second) == key
        assert (connector.refresh(first)["error"], find_key(second)) == ("invalid_grant", None)


@pytest.mark.parametrize("ending", ["revoked", "removed", "disabled", "given back"])
def test_the_tokens_end_with_the_key(team, connector, ending):
    tokens = connector.sign_in()
    code = read_query(connector.consent())["code"]
    if ending == "revoked":
        connector.browser.post(make.url("key_revoke", team.space, find_key(tokens)))
    elif ending == "given back":
        connector.post("revoke", token=tokens["refresh_token"])
    elif ending == "removed":
        with acting(team.owner):
            members.remove(team.space, team.contributor)
    else:
        team.contributor.is_active = False
        team.contributor.save()
    assert (find_key(tokens), connector.refresh(tokens)["error"], list(keys.list_usable())) == (
        None,
        "invalid_grant",
        [],
    )
    assert ("error" in connector.exchange(code)) == (ending in ("removed", "disabled"))


def test_a_clients_metadata_is_fetched_only_from_an_allowed_host(team, monkeypatch):
    fetched = []

    def fetch(_fetcher, client_id):
        fetched.append(client_id)
        return CLIENT | {"client_id": client_id}, 3600

    monkeypatch.setattr(cimd.SafeMetadataFetcher, "fetch", fetch)
    assert Connector(team, "https://b.test/client.json").ask().status_code == 400
    assert find_key(Connector(team, "https://claude.ai/client.json").sign_in())
    assert fetched == ["https://claude.ai/client.json"]


def test_strangers_cannot_fill_the_database_with_clients(connector, monkeypatch):
    connector.sign_in()
    monkeypatch.setattr(registration, "MOST_UNUSED", 2)
    assert register(client_name="x" * 20_000).status_code == 401
    assert [register().status_code for _ in range(3)] == [201, 201, 401]
    with time_machine.travel(timezone.now() + timedelta(hours=2)):
        assert (register().status_code, Application.objects.count()) == (201, 2)


def test_a_personal_server_has_none_of_it(installation):
    with installation.serve() as server:
        for path in ("/.well-known/oauth-authorization-server", "/oauth/authorize/", "/oauth/register/"):
            assert httpx.get(server.url + path, trust_env=False).status_code == 404
        assert "metadata" not in httpx.post(f"{server.url}/mcp", trust_env=False).headers["WWW-Authenticate"]
