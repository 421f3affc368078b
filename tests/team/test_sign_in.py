import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest
from asgiref.sync import sync_to_async
from asgiref.testing import ApplicationCommunicator
from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.db import connection
from django.utils import timezone

from spaces.accounts import members
from spaces.lib import auth
from spaces.lib.acting import person
from spaces.lib.folder import data_folder
from spaces.models import FailedSignIn
from spaces.services import create_space
from tests.support import make
from tests.support.team import PASSWORD, account, acting, grant, headers_of, signed_in, visitor
from tests.support.world import every_url, furnish
from xingxi.accounts import adoption, services, throttle
from xingxi.asgi import application


@pytest.fixture
def ann(team_server):
    set_password(visitor(), services.add("Ann").link)
    return User.objects.get(username="Ann")


def set_password(client, link, password=PASSWORD, again=None):
    return client.post(link, {"new_password1": password, "new_password2": again or password})


def sign_in(name="Ann", password=PASSWORD, *, client=None, address="198.51.100.1", **fields):
    form = {"username": name, "password": password, **fields}
    return (client or visitor()).post("/sign-in/", form, headers={"x-forwarded-for": address})


def is_signed_in(client):
    return client.get("/password/").status_code == 200


def test_a_stranger_gets_the_form_and_the_owners_token_opens_nothing(team_server, team):
    with acting(team.owner):
        paths = [url for url, _names in every_url(furnish(team.space))]
    token, client = data_folder().access_token(), visitor()
    client.cookies[settings.OWNER_COOKIE_NAME] = auth.cookie_value()
    others = {}
    for path in [*paths, f"/?token={token}"]:
        answer = client.get(path, headers={"authorization": f"Bearer {token}"})
        assert token not in answer.text
        if answer.status_code != 401:
            others[path] = answer.status_code
    assert others == {"/sign-in/": 200, "/password/1/spent/": 404}
    assert 'type="password"' in client.get("/admin/").text


@pytest.mark.parametrize(("onward", "reached"), [("/password/?a=1", "/password/?a=1"), ("//other.test/", "/")])
def test_signing_in_leads_on_within_the_site(ann, onward, reached):
    assert sign_in(" aNN ", client=(client := visitor()), next=onward).url == reached
    assert is_signed_in(client)


def test_every_refusal_reads_alike(ann):
    services.add("new")
    wrong, unknown, unset = sign_in("Ann", "wrong"), sign_in("nobody"), sign_in("new")
    services.disable("Ann")
    answers = {(each.status_code, each.context["problem"]) for each in (wrong, unknown, unset, sign_in())}
    assert answers == {(401, "The name or the password is wrong.")}
    assert sign_in("A\0nn").status_code == sign_in("").status_code == 400


def test_signing_out_ends_the_session_on_the_server(ann):
    client, copy = signed_in(ann), visitor()
    copy.cookies.load({name: cookie.value for name, cookie in client.cookies.items()})
    assert is_signed_in(copy)
    assert client.post("/sign-out/").url == "/sign-in/"
    assert not is_signed_in(copy)
    assert copy.get("/password/", headers={"hx-request": "true", "hx-boosted": "true"})["HX-Redirect"] == "/password/"
    assert "HX-Redirect" not in copy.post("/password/", headers={"hx-request": "true", "hx-boosted": "true"})


def test_a_session_lasts_thirty_days(ann, time_machine):
    client = signed_in(ann)
    time_machine.move_to(timezone.now() + timedelta(days=29))
    assert is_signed_in(client)
    time_machine.shift(timedelta(days=2))
    assert not is_signed_in(client)
    sign_in()
    assert Session.objects.count() == 1


def test_disabling_ends_sessions_and_links_for_good(ann):
    client, other, link = signed_in(ann), signed_in(account("bob")), services.make_link("ann").link
    services.disable("ann")
    services.enable("ann")
    assert (is_signed_in(client), is_signed_in(other), visitor().get(link).status_code) == (False, True, 404)
    assert sign_in().status_code == 302


def test_a_new_password_needs_the_old_and_signs_other_browsers_out(ann):
    here, there = signed_in(ann), signed_in(ann)
    form = {"new_password1": "another good one", "new_password2": "another good one"}
    assert here.post("/password/", form | {"old_password": "wrong"}).status_code == 400
    assert here.post("/password/", form | {"old_password": PASSWORD}).status_code == 302
    assert (is_signed_in(here), is_signed_in(there)) == (True, False)
    assert (sign_in().status_code, sign_in(password="another good one").status_code) == (401, 302)


def test_a_link_works_once_and_looking_does_not_use_it(team_server):
    link, client = services.add("heronwatcher").link, visitor()
    assert client.get(link).status_code == visitor().get(link).status_code == 200
    for weak in ("too short", "password123", "83749201837465", "heronwatcher1"):
        assert set_password(client, link, weak).status_code == 400
    assert "differ" in set_password(client, link, again="something else").text
    assert set_password(client, link).status_code == 302
    assert is_signed_in(client)
    assert set_password(visitor(), link, "someone else's now").status_code == 404


def test_a_link_expires_and_yields_to_a_newer_one(ann, time_machine):
    client, older, newer = signed_in(ann), services.make_link("ann").link, services.make_link("ann").link
    of_another = newer.replace(f"/{ann.pk}/", f"/{services.add('bob').link.split('/')[-3]}/")
    assert [visitor().get(link).status_code for link in (older, of_another, newer)] == [404, 404, 200]
    assert visitor().get(f"/password/{10**30}/x/").status_code == 404
    assert is_signed_in(client)
    time_machine.move_to(timezone.now() + timedelta(days=3, minutes=1))
    assert visitor().get(newer).status_code == 404
    set_password(visitor(), services.make_link("ann").link, "a mended password")
    assert not is_signed_in(client)


def test_guesses_wait_longer_and_longer_but_never_long(ann, time_machine):
    time_machine.move_to(timezone.now(), tick=False)
    assert {sign_in("ann", "wrong").status_code for _ in range(5)} == {401}
    waits = []
    for _ in range(12):
        refusal = sign_in()  # with the right password
        assert refusal.status_code == 429
        waits.append(int(refusal["Retry-After"]))
        time_machine.shift(waits[-1])
        assert sign_in("ANN", "wrong").status_code == 401
    assert waits == [5, 10, 20, 40] + [60] * 8
    assert sign_in(address="198.51.100.2").status_code == 302
    time_machine.shift(throttle.WINDOW + timedelta(seconds=1))
    assert sign_in().status_code == 302
    assert not FailedSignIn.objects.exists()


def test_guesses_from_many_places_are_slowed_but_spare_a_known_browser(ann, time_machine):
    time_machine.move_to(timezone.now(), tick=False)
    sign_in(client=(known := visitor()))
    set_password(bobs := visitor(), services.add("bob").link)
    for number in range(throttle.FREE_IN_ALL):
        assert sign_in("ann", "wrong", address=f"203.0.113.{number}").status_code == 401
    assert sign_in().status_code == sign_in(client=bobs).status_code == 429
    assert sign_in(client=known).status_code == 302


@pytest.mark.parametrize("address", ["192.0.2.{}, 203.0.113.9", "2001:db8::{}"])
def test_guesses_at_many_names_are_slowed_by_address(ann, time_machine, address):
    time_machine.move_to(timezone.now(), tick=False)
    for number in range(throttle.FREE_IN_ALL):
        assert sign_in(f"name{number}", address=address.format(number)).status_code == 401
    assert (sign_in(address=address.format(99)).status_code, sign_in().status_code) == (429, 302)


def test_the_admin_is_for_administrators_and_shows_no_credential(team_server, team):
    assert signed_in(team.owner).get("/admin/").status_code == 403
    client = signed_in(team.administrator)
    assert client.get("/admin/spaces/membership/").status_code == 200
    for path in ("auth/user/", f"auth/user/{team.owner.pk}/change/", "sessions/session/", "login/"):
        assert client.get(f"/admin/{path}").status_code == 404
    assert client.get("/admin/spaces/membership/?user__password__startswith=m").status_code == 400


def test_without_an_address_the_token_is_the_first_administrator(owner, space):
    make.said(space, "Said before accounts.")
    first, second = account("first", is_superuser=True), account("second", is_superuser=True)
    adoption.adopt_remaining()
    with acting(second):
        theirs = create_space("Theirs")
    assert "Said before" in owner.get(make.url("search", space), {"q": "accounts"}).text
    assert owner.get(make.url("library", theirs)).status_code == 404
    assert person() is None
    services.disable(first.username)
    refusal = owner.get("/")
    assert "disabled" in refusal.text
    assert refusal.status_code == 403


def connect(kind, path, headers):
    encoded = [(name.encode(), value.encode()) for name, value in headers.items()]
    scope = {"type": kind, "path": path, "method": "GET", "headers": encoded, "query_string": b""}
    return ApplicationCommunicator(application, scope)


@pytest.mark.django_db(transaction=True)
def test_requests_at_once_are_each_rendered_as_their_own_person(team_server):
    browsers = {}
    for name in ("ann", "bob"):
        with acting(user := grant(account(name))):
            create_space(f"Of {name}")
        browsers[name] = headers_of(signed_in(user))
    browsers["nobody"] = headers_of(visitor())

    async def names_shown(headers):
        link = connect("http", "/spaces/new/", headers)
        await link.send_input({"type": "http.request"})
        await link.receive_output(20)
        page = (await link.receive_output(20))["body"].decode()
        await link.wait(5)
        return [name for name in browsers if f"Of {name}" in page]

    async def all_at_once():
        return await asyncio.gather(*map(names_shown, [*browsers.values()] * 4))

    assert asyncio.run(all_at_once()) == [["ann"], ["bob"], []] * 4


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("ending", ["sign out", "disable", "remove"])
def test_a_socket_ends_with_its_persons_access(team_server, team, ending):
    with acting(team.reader):
        session = make.said(team.space, "Mine alone.").session
    path, client = f"/ws/s/{team.space.uuid}/chat/{make.id_of(session)}/", signed_in(team.reader)
    own, owners = headers_of(client), headers_of(signed_in(team.owner))
    by_token = headers_of(visitor()) | {"authorization": f"Bearer {data_folder().access_token()}"}

    def end():
        if ending == "sign out":
            client.post("/sign-out/")
        elif ending == "disable":
            services.disable("reader")
        else:
            with acting(team.owner):
                members.remove(team.space, team.reader)

    async def heard(headers, after_first_news=None):
        link, frames = connect("websocket", path, headers), []
        await link.send_input({"type": "websocket.connect"})
        while (frame := await link.receive_output(20))["type"] != "websocket.close":
            frames.append(frame.get("text", "accepted"))
            if "Mine alone." in frames[-1]:
                await sync_to_async(after_first_news)()
        await link.send_input({"type": "websocket.disconnect", "code": 1000})
        await link.wait(5)
        return frames

    assert asyncio.run(heard(by_token)) == asyncio.run(heard(own | {"origin": "https://other.test"})) == []
    assert asyncio.run(heard(owners)) == ["accepted", '{"gone": true}']
    _accepted, news, last = asyncio.run(heard(own, end))
    assert ("Mine alone." in news, last) == (True, '{"gone": true}')


@pytest.mark.django_db(transaction=True)
def test_guesses_and_uses_of_a_link_that_come_at_once_take_turns(ann, time_machine):
    time_machine.move_to(timezone.now(), tick=False)
    link = services.add("bob").link

    def statuses(request):
        def send(_number):
            with closing(connection):
                return request().status_code

        with ThreadPoolExecutor(8) as threads:
            return sorted(threads.map(send, range(8)))

    assert statuses(lambda: sign_in("ann", "wrong")) == [401] * 5 + [429] * 3
    assert statuses(lambda: set_password(visitor(), link)) == [302] + [404] * 7


def test_a_second_sign_in_tab_leads_on_or_asks_again(ann):
    def submit(page, name="ann"):
        token = str(page.context["csrf_token"])
        return sign_in(name, client=client, next="/password/", csrfmiddlewaretoken=token)

    client = visitor(enforce_csrf_checks=True)
    set_password(visitor(), services.add("bob").link)
    first, second = client.get("/sign-in/"), client.get("/sign-in/")
    assert submit(first).url == submit(second).url == "/password/"

    asked = submit(second, "bob")
    assert (asked.status_code, "signed in as “Ann”" in asked.text, 'value="bob"' in asked.text) == (403, True, True)
    assert client.get("/password/").context["name"] == "Ann"
    assert submit(asked, "bob").url == "/password/"

    client.cookies.pop(settings.SESSION_COOKIE_NAME)
    asked = submit(second)
    assert (asked.status_code, "expired" in asked.text, is_signed_in(client)) == (403, False, False)
    assert submit(asked).url == "/password/"
