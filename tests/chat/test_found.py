"""What a conversation shows with no model."""

from chat import sessions
from chat.replies.found import list_matches
from chat.views.display import render_matches
from tests.support import make


def texts(message):
    return {item.hit.text for item in list_matches(message).items}


def test_a_message_finds_every_kind_but_not_itself_or_an_earlier_asking(space, outsider):
    make.memory(space, "The ferry leaves at nine.")
    make.source(space, "The ferry leaves from pier two.")
    make.source(outsider, "Their ferry leaves at ten.")
    make.talk(space, "When does the ferry leave?", "Hourly in summer.")
    question = make.said(space, "When does the ferry leave?")
    assert texts(question) == {"The ferry leaves at nine.", "The ferry leaves from pier two.", "Hourly in summer."}


def test_a_long_message_does_not_find_its_own_passages(space):
    assert texts(make.said(space, "The ferry leaves at nine. " * 400)) == set()


def test_a_change_stands_in_for_what_it_retired_and_hidden_words_stay_out(owner, space):
    make.change(make.said(space, "The ferry leaves at nine."), "The ferry leaves at ten.")
    sessions.update_session(make.said(space, "The ferry leaves at noon.").session, title="", recall_enabled=False)
    sending = {"body": "When does the ferry leave?", "client_id": "1"}
    shown = owner.post(make.url("chat_start", space), sending, follow=True).context["found_html"]
    assert [word in shown for word in ("at ten", "nine", "noon")] == [True, False, False]


def test_a_change_that_matches_comes_first_and_one_that_shares_a_word_comes_last(space):
    make.said(space, "我妈妈住在绍兴")
    make.change(make.memory(space, "我住在杭州"), "我搬到了成都，现在住在玉林", "change")
    shown = render_matches(make.said(space, "我住在哪里？"))
    assert shown.index("成都") < shown.index("绍兴")
    make.memory(space, "The night ferry to Harwich leaves from pier two.")
    make.change(make.memory(space, "The ferry is blue."), "It is green.")
    shown = render_matches(make.said(space, "Which pier does the night ferry to Harwich leave from?"))
    assert shown.index("two") < shown.index("green")


def test_nothing_is_listed_after_an_answer_or_once_a_model_is_ready(owner, space, request):
    question, _answer = make.talk(space, "When does the ferry leave?", "At nine.")
    url = make.url("session", space, question.session)
    assert "data-found" not in owner.get(url).text
    make.said(space, "And on Sundays?", session=question.session)
    assert "Nothing matches closely" in owner.get(url).text
    request.getfixturevalue("model")
    assert "data-found" not in owner.get(url).text


def test_with_no_model_nothing_speaks_of_sending_notes_to_one(owner, space):
    page = owner.get(make.url("chat", space)).text
    assert ("No model is set" in page, "Answer from sources" in page) == (True, False)
