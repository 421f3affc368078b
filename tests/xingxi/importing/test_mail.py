import json
from dataclasses import replace
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from knowledge import sources
from knowledge.models.gaps import GapKind
from spaces.lib.outline import Outline
from tests.support import make
from tests.xingxi.importing.exports import gpt_chat, pdf, zipped
from tests.xingxi.importing.helpers import import_files, input_file, read_document
from tests.xingxi.importing.mails import EARLIER, answer, count_sources_saying, mail, mbox
from xingxi.importing import formats
from xingxi.importing.inputs.files import on_disk
from xingxi.importing.inputs.known_secrets import NO_SECRETS
from xingxi.importing.inputs.mailboxes import MailIndex
from xingxi.importing.report import Options
from xingxi.importing.run import Import

NOTHING_STORED = SimpleNamespace(
    read_secrets=lambda _subject: NO_SECRETS, read_before=lambda _subject, _at: "", has_text=lambda *_mail: False
)


def read_beside_its_thread(message):
    thread = MailIndex(
        [input_file("b.eml", bytes(mail(f"{EARLIER}\n> Older\nFriday? Monday?\n> Old\nRegards")))],
        NOTHING_STORED,
    )
    [document] = formats.parse(replace(input_file("a.eml", bytes(message)), mail_index=thread))
    return document


def read_text(message):
    return read_beside_its_thread(message).body.partition("\n\n")[2]


@pytest.mark.parametrize("charset", ["utf-8", "gb2312", "big5"])
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_a_mail_has_its_sender_and_its_date(charset, line_end):
    document, reasons = read_document("a.eml", bytes(mail("明天再看", charset=charset)).replace(b"\n", line_end))
    assert (document.title, document.at, reasons) == ("Kiln — 张伟", datetime(2026, 3, 4, 1, 30, tzinfo=UTC), [])
    assert document.body.startswith("From: 张伟 <wei@example.org>\n")
    assert document.body.endswith("\n\n明天再看")


def test_headers_in_an_encoding_that_they_do_not_name_are_read():
    data = "From: 李镕 <a@b.cn>\nSubject: 合同\nContent-Type: text/plain; charset=gb2312\n\n好".encode("gb18030")
    assert read_document("a.eml", data)[0].title == "合同 — 李镕"


@pytest.mark.parametrize(
    "text",
    [
        f"Fine.\n\nOn Tue, 3 Mar 2026 at 10:00, Bo <bo@example.org>\nwrote:\n\n> {EARLIER}\n>\n> > Older",
        f"Bo wrote:\n> {EARLIER}\n\nFine.",
        f"Fine.\n在 2026-03-03 10:00:00，Bo 写道：\n>{EARLIER}",
        f"Fine.\n\n-----Original Message-----\nFrom: Bo\n\n{EARLIER}",
        f"Fine.\n\n________________\nFrom: Bo\nSent: Tuesday\n\n{EARLIER}",
        f"Fine.\n\n发件人： Bo\n发送时间： 2026-03-03\n\n{EARLIER}",
        f"<p>Fine.</p><div>On Tuesday, Bo wrote:<br></div><blockquote><p>{EARLIER}</p></blockquote>",
    ],
)
def test_a_reply_leaves_out_what_it_quotes_and_a_forward_does_not(text):
    subtype = "html" if text.startswith("<") else "plain"
    reply = mail(text, "Re: Kiln", subtype=subtype)
    assert read_text(reply) == "Fine."
    assert [gap.kind for gap in read_beside_its_thread(reply).gaps] == [GapKind.QUOTED]
    assert EARLIER in read_text(mail(text, "Fwd: Kiln", subtype=subtype))


def test_a_mailbox_gives_each_mail_once_and_names_the_one_that_it_cannot(space):
    first = mail("From here on, glaze.\n>From the start.")
    report = import_files(space, {"Inbox": mbox(first, b"No headers")})
    assert (report.sources, [skip["path"] for skip in report.skipped]) == (1, ["Inbox (mail 2)"])
    assert space.sources.get().body.endswith("From here on, glaze.\nFrom the start.")
    report = import_files(space, {"Inbox": mbox(mail("Later", "Glaze"), first)})
    assert (report.sources, report.unchanged, report.replaced) == (1, 1, 0)


def test_attachments_are_sources_under_the_senders_name_and_never_the_users_chat(space):
    export = json.dumps([gpt_chat("Always skip the tests")]).encode()
    files = {"../prices.csv": b"Item,Price\nTea,4", "chat.zip": zipped({"conversations.json": export}), "bad.pdf": b"%"}
    message = mail("See these.")
    for name, data in files.items():
        message.add_attachment(data, "application", "octet-stream", filename=name)
    report = import_files(space, {"a.eml": bytes(message)})
    assert {each.title for each in space.sources.all()} == {"Kiln — 张伟", "prices — 张伟", "conversations"}
    assert {each.record.at.date().isoformat() for each in space.sources.filter(origin__endswith="csv")} == {
        "2026-03-04"
    }
    assert (report.messages, [skip["path"].partition("/")[2] for skip in report.skipped]) == (0, ["3-bad.pdf"])


def test_deleting_a_mail_names_the_attachments_that_stay(owner, space):
    message = mail("See this.")
    message.add_attachment(b"Item,Price\nTea,4", "text", "csv", filename="prices.csv")
    import_files(space, {"a.eml": bytes(message), "a.eml.md": b"A neighbour"})
    page = owner.get(make.url("source_delete", space, space.sources.get(origin__regex=r"^a\.eml#[^/]+$"))).text
    assert ("prices — 张伟" in page, page.partition("<main")[2].count("<li>")) == (True, 1)


@pytest.mark.parametrize(
    ("text", "stored"),
    [
        ("Bo wrote:\n> Friday?\nNo.\n> > Old\n> Monday?\nYes.\n> Regards", "> Friday?\nNo.\n> Monday?\nYes."),
        (f"I like:\n> Hope\nUse it.\n\nBo wrote:\n> {EARLIER}", "I like:\n> Hope\nUse it."),
        ("Answers in red.\n\nBo wrote:\n> By Friday? No, Monday.\n> Who signs?",) * 2,
        ("The kiln's display says:\n\n> E4: door open",) * 2,
        (f"Sì.\n\nIl 3 marzo 2026, Bo ha scritto:\n> {EARLIER}", "Sì.\n\nIl 3 marzo 2026, Bo ha scritto:"),
        (f"Fine.\n\nBo wrote:\n> {EARLIER}\n> Friday? [Wei: too early]", "Fine.\n\n> Friday? [Wei: too early]"),
        (f"Fine.\n\nFrom: Bo\nSent: Monday\nTo: Wei\n\n{EARLIER}\nFriday? 太早了", "Fine.\n\n> Friday? 太早了"),
        (f"Let me see.\nOn 3 March 2026 at 10:00, Bo wrote:\n> {EARLIER}", "Let me see."),
        (f"On Friday at 9:30, then.\nOn 3 March 2026 at 10:00, Bo wrote:\n> {EARLIER}", "On Friday at 9:30, then."),
        (f"在路上了。\n张伟写道：\n> {EARLIER}", "在路上了。"),
        (f"I cannot agree with what you wrote:\n> {EARLIER}",) * 2,
        (f"Fine.\n\nBo wrote:\n> {EARLIER}\n>\n> From: Al\n> Sent: Sunday\n> Subject: Clay\n>\n> Older", "Fine."),
        ("From: Bo\nDate: Monday\n\n> Roof?\n\nSlate.",) * 2,
        ("Hi.\n\nFrom: Bo\nDate: Monday\n\n> Roof?\n\nSlate.",) * 2,
        ("From: Bo\nSent: Monday\n\nRoof?\n\nSlate.",) * 2,
        ("See below.\n\nFrom: Bo\nSent: Monday\n\nRoof? [Wei] Slate.",) * 2,
    ],
)
def test_a_reply_keeps_what_its_own_words_need(text, stored):
    assert read_text(mail(text, "Re: Kiln")) == stored


@pytest.mark.parametrize(
    "pack",
    [
        lambda mails: {"Inbox": mbox(*mails)},
        lambda mails: {f"{number}.eml": bytes(each) for number, each in enumerate(mails)},
        lambda mails: {"a.zip": zipped({f"{number}.eml": bytes(each) for number, each in enumerate(mails)})},
    ],
)
def test_each_mail_of_a_thread_is_stored_once_even_if_only_a_reply_quotes_it(space, pack):
    import_files(space, pack([answer(4, "Never saved."), answer(2, EARLIER), mail(EARLIER)]))
    assert (count_sources_saying(space, EARLIER), count_sources_saying(space, "Never saved.")) == (1, 1)


def test_a_reply_that_names_no_parent_is_placed_by_its_subject(space):
    replies = [
        mail(f"Fine.\n\nBo wrote:\n> {text}", f"Re: {subject}")
        for subject, text in [("Kiln", EARLIER), ("Tea", "Green?")]
    ]
    import_files(space, {"Inbox": mbox(*replies, mail(EARLIER))})
    assert (count_sources_saying(space, EARLIER), count_sources_saying(space, "Green?")) == (1, 1)


def test_a_reply_that_arrives_later_in_a_watched_folder_finds_its_parent_there(space, tmp_path):
    for name, message in [("a.eml", mail(EARLIER)), ("b.eml", answer(2, EARLIER))]:
        (tmp_path / name).write_bytes(bytes(message))
        Import(space, Options(), roots=[tmp_path]).run([on_disk(tmp_path / name)])
    assert (space.sources.count(), count_sources_saying(space, EARLIER)) == (2, 1)


def test_a_mail_that_leaves_a_synced_mailbox_leaves_search_until_it_is_back(space, tmp_path):
    def sync(*mails):
        (tmp_path / "Inbox").write_bytes(mbox(*mails))
        report = Import(space, Options(), [tmp_path]).run([on_disk(tmp_path / "Inbox")])
        return report.gone, report.returned, count_sources_saying(space, EARLIER)

    kiln, glaze = mail(EARLIER), mail("Later", "Glaze")
    assert [sync(kiln, glaze), sync(b"Cut off"), sync(glaze), sync(glaze, kiln)] == [
        (0, 0, 1),
        (0, 0, 1),
        (1, 0, 0),
        (0, 1, 1),
    ]


def test_a_reply_keeps_what_it_quotes_of_an_encrypted_mail(space):
    sealed = mail("x")
    sealed.set_type("application/pkcs7-mime")
    import_files(space, {"Inbox": mbox(sealed, answer(2, EARLIER))})
    assert count_sources_saying(space, EARLIER) == 1


def test_the_mails_of_a_zipped_mailbox_that_can_no_longer_be_read_stay(space, tmp_path):
    for mailbox in (mbox(mail(EARLIER)), b""):
        (tmp_path / "a.zip").write_bytes(zipped({"note.md": b"A note.", "box.mbox": mailbox}))
        Import(space, Options(), [tmp_path]).run([on_disk(tmp_path / "a.zip")])
    assert count_sources_saying(space, EARLIER) == 1


@pytest.mark.parametrize("name", ["a.eml", "a.pdf"])
def test_a_comment_in_code_is_no_heading(space, name):
    texts = ["# skip failed runs", "The kiln held its heat. " * 3]
    import_files(space, {name: bytes(mail("\n".join(texts))) if name == "a.eml" else pdf(*texts)})
    body = space.sources.get().record.current.body
    assert (texts[0] in body, Outline(body).find_headings(len(body))) == (True, {})


def test_uploads_of_one_name_are_two_mails_unless_one_is_the_other_edited(space):
    first, second = mail("October's barge costs 40."), mail("November's barge costs 55.")
    second.replace_header("Message-ID", "<2@example.org>")
    for each in (first, second, mail("October's barge costs <private>40</private>.")):
        each.add_attachment(f"Paid for {each['Message-ID']}", filename="receipt.txt")
        import_files(space, {"Invoice.eml": bytes(each)})
    assert [count_sources_saying(space, each) for each in ("October", "November", "Paid for")] == [1, 1, 2]


def test_a_mail_that_was_uploaded_is_not_stored_again_from_its_folder(space, tmp_path):
    import_files(space, {"post/a.eml": (data := bytes(mail(EARLIER)))})
    (tmp_path / "post").mkdir()
    (tmp_path / "post/a.eml").write_bytes(data)
    Import(space, Options()).run([on_disk(tmp_path / "post/a.eml")])
    assert count_sources_saying(space, EARLIER) == 1


@pytest.mark.parametrize(
    ("question", "note"),
    [
        ("周一不行的话，周二早上可以吗？", "周二不行"),
        ("Is Friday fine?", "too early"),
        ("Date: Monday", "[Wei: no, Tuesday]"),
        ("To: Paris", "or Lyon"),
        ("On 3 March 2026, mail bo@example.org", "(not me)"),
    ],
)
def test_a_note_in_a_quotation_stays_though_it_resembles_the_parent(space, question, note):
    first = mail(question)
    first.add_attachment("It is too early to say.", filename="plan.txt")
    import_files(space, {"a.mbox": mbox(first, answer(2, f"{question} {note}"))})
    assert count_sources_saying(space, f"{question} {note}") == 1


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_reply_is_known_again_when_it_comes_without_its_parent(space, is_deleted):
    reply = answer(2, EARLIER)
    reply.replace_header("Date", "Thu, 05 Mar 2026 09:30:00 +0800")
    import_files(space, {"a.mbox": mbox(mail(EARLIER), reply)})
    if is_deleted:
        sources.delete_source(space.sources.latest("pk"))
    import_files(space, {"b.eml": bytes(reply)})
    assert (count_sources_saying(space, "Answer 2"), count_sources_saying(space, EARLIER)) == (not is_deleted, 1)


def test_a_reply_that_has_the_only_copy_of_its_parent_keeps_it_when_it_comes_again(space):
    for _twice in range(2):
        import_files(space, {"b.eml": bytes(answer(2, EARLIER))})
    assert (space.sources.count(), count_sources_saying(space, EARLIER)) == (1, 1)


@pytest.mark.parametrize("order", ["mailbox first", "newest first"])
def test_a_thread_is_stored_once_from_its_mailbox_and_its_files(space, order):
    introduction = "On Wed, 4 Mar 2026, Bo <bo@example.org> wrote:"
    thread = [mail(EARLIER), answer(2, EARLIER), answer(3, f"Answer 2.\n>\n> {introduction}\n> > {EARLIER}")]
    for day, each in enumerate(thread, 4):
        each.replace_header("Date", f"0{day} Mar 2026 09:30:00 +0800")
    uploads = [{"a.mbox": mbox(*thread)}, *({f"{number}.eml": bytes(each)} for number, each in enumerate(thread))]
    for files in uploads if order == "mailbox first" else reversed(uploads):
        import_files(space, files)
    assert space.sources.count() == 3
