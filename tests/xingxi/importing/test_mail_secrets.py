"""No part of a thread repeats a secret of another."""

import pytest

from tests.support import make
from tests.xingxi.importing.exports import pdf, zipped
from tests.xingxi.importing.helpers import import_files
from tests.xingxi.importing.mails import answer, count_sources_saying, mail, mbox

ORDERS = {"together": [(1, 0)], "parent first": [(0,), (1,)], "reply first": [(1,), (0,)]}


def import_in_order(space, order, *mails):
    for number, places in enumerate(ORDERS[order]):
        import_files(space, {f"{number}.mbox": mbox(*(mails[place] for place in places))})


@pytest.mark.parametrize("encoding", ["7bit", "base64"])
@pytest.mark.parametrize(
    "quoting",
    [
        "> The driver has epilepsy.\n\nSorry to hear.",
        "> The driver has epilepsy.\n> </private>\n\nSorry to hear.",
        "My answers are below.\n\nBo wrote:\n> The driver has epilepsy.\n\nSorry to hear.",
        "Sorry to hear.\n\n---------- Forwarded message ---------\nFrom: Bo\n\nThe driver has epilepsy.",
    ],
)
@pytest.mark.parametrize("order", ORDERS)
def test_a_quote_of_a_private_part_stays_private_without_its_tags(space, quoting, encoding, order):
    first = mail("")
    first.set_content("<private>\nThe driver has epilepsy.\n</private>", cte=encoding)
    reply = answer(2, "")
    reply.set_content(quoting)
    import_in_order(space, order, first, reply)
    found = str(make.call(space, "recall", query="sorry to hear")["items"])
    assert "Sorry to hear" in found and "epilepsy" not in found


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize(
    "first",
    [
        mail("The password is Xk29qa77."),
        mail("<p><b>Password:</b> Xk29qa77</p><p>Bo</p>", subtype="html"),
        mail("\n".join(f"Site {number} password: Xk29qa{number}" for number in range(77, 140))),
    ],
)
def test_a_reply_that_repeats_a_password_with_no_label_is_masked(space, first, order):
    reply = answer(2, "")
    reply.set_content("Sadly Xk29qa77 is refused by the booking page.")
    import_in_order(space, order, first, reply)
    for source in space.sources.all():
        assert "Xk29qa77" not in str(make.call(space, "source_read", sourceId=str(source.record.uuid)))
    assert "is refused by the booking page" in str(make.call(space, "recall", query="booking page")["items"])
    assert count_sources_saying(space, "Xk29qa77") == 2


@pytest.mark.parametrize("order", ORDERS)
def test_a_sentence_that_was_enclosed_makes_no_more_of_its_thread_private(space, order):
    first = mail("<private>The driver has epilepsy.</private>")
    reply, later = answer(2, ""), answer(3, "")
    reply.set_content("Should we cancel the picnic, given the epilepsy?")
    later.set_content("The picnic goes ahead.")
    import_in_order(space, order, first, reply)
    texts = space.sources.count()
    import_in_order(space, order, first, reply)
    import_files(space, {"later.eml": bytes(later)})
    assert space.sources.count() == texts + 1
    assert "The picnic goes ahead" in str(make.call(space, "recall", query="picnic")["items"])


@pytest.mark.parametrize("order", [*ORDERS, "own"])
def test_an_attachment_repeats_no_secret_of_its_thread(space, order):
    first = mail("The password is Xk29qa77. <private>The driver has epilepsy.</private>")
    holder = first if order == "own" else answer(2, "")
    pages = pdf("Log in with Xk29qa77 today.", "He has epilepsy.", "The barge leaves at noon.")
    holder.add_attachment(pages, "application", "pdf", filename="trip.pdf")
    holder.add_attachment(zipped({"note.txt": "Use Xk29qa77 for the barge."}), "application", "zip", filename="a.zip")
    import_in_order(space, order if order in ORDERS else "together", first, holder)
    read = [make.call(space, "source_read", sourceId=make.id_of(each)) for each in space.sources.all()]
    assert ("Log in with" in str(read), "Xk29qa77" in str(read), "epilepsy" in str(read)) == (True, False, False)
    version = space.sources.get(origin__endswith="trip.pdf", record__is_live=True).record.current
    assert version.body[version.sections[2]["start"] :].strip() == "The barge leaves at noon."


@pytest.mark.parametrize("order", ORDERS)
def test_a_reply_repeats_no_secret_of_its_parents_attachment(space, order):
    first, reply = mail("See the file."), answer(2, "")
    first.add_attachment(pdf("Password: Xk29qa77"), "application", "pdf", filename="trip.pdf")
    reply.set_content("Sadly Xk29qa77 is refused by the booking page.")
    for _twice in range(2):
        import_in_order(space, order, first, reply)
        found = str(make.call(space, "recall", query="booking page")["items"])
        assert ("is refused" in found, "Xk29qa77" in found) == (True, False)
    assert space.sources.filter(record__is_live=True).count() == 3


def read_everything(space):
    ids = [make.id_of(each) for each in space.sources.all()]
    calls = [("source_read", {"sourceId": each}) for each in ids] + [("read", {"ref": each}) for each in ids]
    calls += [("recall", {"query": "barge"}), ("source_search", {"query": "barge"}), ("compile_next", {})]
    return str([make.call(space, name, **arguments) for name, arguments in calls]).lower()


@pytest.mark.parametrize("is_attached", [False, True])
@pytest.mark.parametrize(
    ("secret", "word"), [("<private>He has epilepsy.</private>", "epilepsy"), ("Password: xk29qa77", "xk29qa77")]
)
def test_a_mails_subject_and_file_names_repeat_none_of_its_secrets(space, secret, word, is_attached):
    message = mail(f"The barge leaves at noon.\n{secret}", subject := f"关于{word}, again")
    for name in (word, "plan") if is_attached else ():
        message.add_attachment("The barge is blue.", filename=f"{name}.txt")
    for _twice in range(2):
        import_files(space, {f"{subject}.eml": bytes(message)})
    assert ("leaves at noon" in (read := read_everything(space)), word in read) == (True, False)
    assert space.sources.count() == 1 + 2 * is_attached


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("subject", ["Kiln", "Epilepsy"])
def test_a_replys_headers_repeat_no_secret_of_its_thread(space, subject, order):
    first, reply = mail("<private>The driver has epilepsy.</private>", subject), answer(2, "")
    reply.set_content("Then the driver rests. The barge leaves at noon.")
    reply.replace_header("Subject", f"Re: {subject}")
    reply.add_attachment("The barge is blue.", filename="epilepsy.txt")
    import_in_order(space, order, first, reply)
    read = read_everything(space)
    assert ("leaves at noon" in read, "epilepsy" in read, "driver" in read) == (True, False, False)


def test_a_title_does_not_repeat_a_password_of_its_note(space):
    import_files(space, {"a.md": b"---\ntitle: Barge xk29qa77\n---\nThe barge's password is xk29qa77."})
    assert "xk29qa77" not in read_everything(space)


@pytest.mark.parametrize("kind", ["txt", "pdf"])
def test_a_mail_repeats_no_secret_of_its_own_attachment(space, kind):
    message = mail("The barge leaves at noon. Log in with Xk29qa77. He has epilepsy.")
    lines = "Password: Xk29qa77", "<private>He has epilepsy.</private>"
    data = pdf(*lines) if kind == "pdf" else "\n".join(lines).encode()
    message.add_attachment(data, "application", "octet-stream", filename=f"epilepsy.{kind}")
    for _twice in range(2):
        import_files(space, {"a.eml": bytes(message)})
        read = read_everything(space)
        assert ("leaves at noon" in read, "xk29qa77" in read, "epilepsy" in read) == (True, False, False)


def test_a_password_is_known_along_a_thread_whose_subject_changes(space):
    last = answer(3, "")
    last.set_content("Try Xk29qa77 on the barge.")
    last.replace_header("Subject", "Something else")
    import_files(space, {"a.mbox": mbox(mail("The password is Xk29qa77."), answer(2, "Hello"), last)})
    assert ("on the barge" in (read := read_everything(space)), "xk29qa77" in read) == (True, False)
