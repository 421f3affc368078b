"""Connecting a laptop to a team server."""

import ipaddress
import json
import ssl
import subprocess
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from mcpbridge.connect import health, record
from mcpbridge.connect.services import connect, connect_remote, disconnect
from mcpbridge.hosts import HOSTS
from mcpbridge.remote import access
from mcpbridge.transport import bridge
from spaces.lib.errors import AppError
from tests.mcpbridge.connect.disk import files_in, read, tree, write
from tests.mcpbridge.remote.stand_in import stand_in
from tests.support.installation import free_port

KEY = "Team_gecko"


def holders(folder, word=KEY):
    return [folder / name for name in files_in(folder) if word.encode() in (folder / name).read_bytes()]


@pytest.mark.parametrize("host", [name for name, host in HOSTS.items() if host.has_projects])
def test_the_key_is_in_one_private_file_until_removal(server, host, home, tmp_path):
    assert connect_remote(host, server.url, KEY, project=tmp_path, dry_run=True).changes
    assert tree(home) == tree(tmp_path) == {}
    key_file = connect_remote(host, f" {server.url}/mcp/", KEY, project=tmp_path).connection.remote.key_file
    assert (holders(home), holders(tmp_path), key_file.stat().st_mode & 0o777) == ([key_file], [], 0o600)
    places = HOSTS[host].locate_config(tmp_path)
    assert {places.servers, places.hooks} == set(holders(tmp_path, server.url)) == set(holders(tmp_path, str(key_file)))
    assert connect_remote(host, server.url, "", project=tmp_path).changes == []
    disconnect(host, project=tmp_path)
    assert (holders(home), tree(tmp_path), record.load().connections) == ([], {}, [])


def test_two_projects_use_two_spaces(server, tmp_path):
    files = {}
    for name in ("Shop", "Blog"):
        (tmp_path / name).mkdir()
        connect_remote("cursor", server.url, f"{name}_1", project=tmp_path / name)
        words = read(tmp_path / name / ".cursor/mcp.json")["mcpServers"]["xingxi"]["args"]
        files[name] = tmp_path / words[words.index("--key-file") + 1]
    assert [access.read(file).key for file in files.values()] == ["Shop_1", "Blog_1"]
    with pytest.raises(AppError, match="Several keys"):
        access.find_key_file(server.url, "cursor")
    disconnect("cursor", project=tmp_path / "Shop")
    assert access.find_key_file(server.url, "cursor") == files["Blog"]
    with pytest.raises(AppError, match="is for"):
        access.read_matching("http://127.0.0.1:1", files["Blog"])


def test_a_server_and_a_local_space_replace_each_other_and_share_a_skill(server, space, home):
    write(home / ".codex/config.toml", "# Mine\n")
    connect("codex", space)
    connect("gemini", space)
    (warning,) = connect_remote("codex", server.url, KEY).warnings
    assert warning.startswith("This disconnects Codex from Ours.")
    assert [each.host for each in record.read(record.locate_file()).connections] == ["gemini"]
    assert str(space.uuid) not in str(tree(home / ".codex"))
    disconnect("gemini")
    assert [state.troubles for state in health.inspect_connections()] == [[]]
    (warning,) = connect("codex", space).warnings
    assert warning.startswith("This disconnects Codex from Team") and holders(home) == []
    disconnect("codex")
    assert (tree(home / ".codex"), (home / ".agents").exists()) == ({"config.toml": b"# Mine\n"}, False)


@pytest.mark.parametrize(
    ("url", "problem"),
    [
        ("http://memory.example.test", "Use https"),
        ("http://127.0.0.1.example.test", "Use https"),
        *[(url, "with no path") for url in ("", "example.test", "https://a:b@example.test", "https://[1]", "ftp://a")],
        *[(f"https://example.test{end}", "with no path") for end in ("/s/1", "?a", ":99999", ":0")],
    ],
)
def test_a_bad_address(url, problem):
    with pytest.raises(AppError, match=problem):
        access.check_url(url)


def test_a_failed_check_writes_nothing(server, home):
    def refusal(url=server.url, key=KEY):
        with pytest.raises(AppError) as caught:
            connect_remote("codex", url, key)
        return str(caught.value)

    assert "Give an agent key" in refusal(key=" ")
    assert "not an agent key" in refusal(key="a\r\nHost: b")
    assert "cannot be reached" in refusal(url=f"http://127.0.0.1:{free_port()}")
    server.status = 401
    assert "refused the key" in refusal()
    server.status, server.page = 200, b"<h1>Welcome</h1>"
    assert "did not answer as Xingxi does" in refusal()
    assert tree(home) == {}


def test_health(server, space, owner):
    def troubles():
        return [(each.problem, each.command) for each in health.inspect_connections(ask_servers=True)[0].troubles]

    key_file = connect_remote("cursor", server.url, KEY).connection.remote.key_file
    assert troubles() == []
    key_file.chmod(0o644)
    ((problem, command),) = troubles()
    assert ("not private" in problem, command.endswith(f"cursor --url {server.url}")) == (True, True)
    connect_remote("cursor", server.url, "")
    server.status = 401
    ((problem, command),) = troubles()
    assert ("refused the key" in problem, command.endswith("--key -")) == (True, True)
    assert health.inspect_connections()[0].troubles == []
    assert f"Team ({server.url})" in owner.get(f"/s/{space.uuid}/workshop/agents/").text
    key_file.unlink()
    assert "missing or damaged" in troubles()[0][0]


def test_a_refused_key_points_to_removing_its_own_connection(server, tmp_path):
    connect_remote("codex", server.url, KEY, capture=False)
    key_file = connect_remote("codex", server.url, KEY, project=tmp_path).connection.remote.key_file
    server.status = 401
    problems = {
        bool(each.connection.project): each.troubles[0].problem for each in health.inspect_connections(ask_servers=True)
    }
    assert "codex --remove`" in problems[False] and f"{tmp_path} --remove`" in problems[True]
    assert bridge.forward(server.url, key_file, "recall", {}, "agent").content[0].text == problems[True]


def test_a_key_that_was_once_refused_is_a_trouble_until_it_is_connected_again(server):
    key_file = connect_remote("codex", server.url, KEY).connection.remote.key_file
    access.record_refusal(key_file, access.read(key_file))
    for ask_servers in (False, True):
        (trouble,) = health.inspect_connections(ask_servers=ask_servers)[0].troubles
        assert "records nothing" in trouble.problem
    connect_remote("codex", server.url, "")
    assert health.inspect_connections(ask_servers=True)[0].troubles == []


def private_tls(folder):
    """A server's context, with a certificate that only its own file vouches for."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=Private")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    pem = serialization.Encoding.PEM
    file = write(folder / "ca.pem", builder.add_extension(address, False).sign(key, hashes.SHA256()).public_bytes(pem))
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file, write(folder / "key.pem", secret))
    return context, file


def test_a_private_ca_holds_for_a_hook_that_has_no_variables(home, tmp_path, monkeypatch):
    context, certificate = private_tls(tmp_path)
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    with stand_in(context) as server:
        with pytest.raises(AppError, match="not trusted"):
            connect_remote("cursor", server.url, KEY)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        connect_remote("cursor", server.url, KEY)
        line = read(home / ".cursor/hooks.json")["hooks"]["sessionStart"][0]["command"]
        event = json.dumps({"hook_event_name": "sessionStart", "conversation_id": "c"})
        done = subprocess.run(line, shell=True, env={"HOME": str(home)}, input=event, capture_output=True, text=True)
    assert json.loads(done.stdout) == {"additional_context": "For "}


def test_a_new_key_keeps_the_private_ca_in_a_shell_that_names_another(tmp_path, monkeypatch):
    context, certificate = private_tls(tmp_path)
    with stand_in(context) as server:
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        connect_remote("cursor", server.url, KEY)
        monkeypatch.setenv("SSL_CERT_FILE", str(private_tls(tmp_path / "other")[1]))
        saved = access.read(connect_remote("cursor", server.url, "Team_2").connection.remote.key_file)
    assert (saved.key, saved.ca_file) == ("Team_2", str(certificate))


def test_a_key_file_that_goes_is_listed(server):
    def deleted(outcome):
        return [change.write.path for change in outcome.changes if change.write.action == "delete"]

    first = connect_remote("codex", server.url, KEY).connection.remote.key_file
    other = connect_remote("codex", server.url, "Other_1")
    assert deleted(other) == [first]
    for dry_run in (True, False):
        assert other.connection.remote.key_file in deleted(disconnect("codex", dry_run=dry_run))


def test_connecting_to_a_server_says_who_can_read_the_conversations(server, space):
    assert "whoever runs the server can read them" in connect_remote("codex", server.url, KEY).recorded
    assert "server" not in connect("codex", space).recorded
