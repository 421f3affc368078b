"""Mails and mailboxes to import."""

from email.message import EmailMessage

EARLIER = "The kiln is booked."


def mail(text, subject="Kiln", charset="utf-8", subtype="plain"):
    message = EmailMessage()
    message["From"] = "张伟 <wei@example.org>"
    message["Date"] = "Wed, 04 Mar 2026 09:30:00 +0800"
    message["Subject"] = subject
    message["Message-ID"] = "<1@example.org>"
    message.set_content(text, subtype, charset)
    return message


def mbox(*mails):
    return b"".join(b"From a@example.org Wed Mar  4 09:30:00 2026\n" + bytes(each) + b"\n" for each in mails)


def answer(number, text):
    """The next mail of a thread, which quotes an earlier one."""
    reply = mail(f"Answer {number}.\n\nBo wrote:\n> {text}", "Re: Kiln")
    reply.replace_header("Message-ID", f"<{number}@example.org>")
    reply["In-Reply-To"] = f"<{number - 1}@example.org>"
    return reply


def count_sources_saying(space, words):
    return space.sources.filter(record__is_live=True, record__current__body__contains=words).count()
